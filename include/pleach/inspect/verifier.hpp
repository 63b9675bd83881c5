#pragma once

#include <pleach/node/match.hpp>
#include <pleach/node/path.hpp>
#include <pleach/node/views.hpp>

#include <functional>

namespace pleach {

/// Something wrong with a graph, and where.
struct Problem {
  Path path;            ///< From the root to the node.
  std::string message;  ///< What is wrong there.

  friend bool operator==(const Problem&, const Problem&) = default;

  /// Writes one line, without its end: `at body.rhs: division by zero`.
  friend std::ostream& operator<<(std::ostream& out, const Problem& problem) {
    return out << "at " << (problem.path.empty() ? "the root" : printable(problem.path.text()))
               << ": " << printable(problem.message);
  }
};

/// Finds what is wrong with graphs: unbound variables, and whatever its checks object to.
class Verifier {
 public:
  /// Adds a check for the nodes that its one parameter takes: a node type's `const T&`, or any
  /// handle type. It returns a message as a `std::string` or a `std::optional` of one, empty if all
  /// is well; or a `std::vector<Problem>`, whose paths start at the node.
  template <class Check>
  Verifier& add(Check check) {
    using Subject = detail::Parameter<Check>;
    constexpr bool typed = !std::is_same_v<Subject, detail::Generic>;
    static_assert(typed,
                  "pleach: a check takes one parameter, and not auto; write const T& for a node "
                  "type, or const pleach::Ref<>& for any node");
    if constexpr (typed) {
      checks_.emplace_back([check = std::move(check)](const Ref<>& node) mutable {
        const auto subject = pleach::as<Subject>(node);
        if (!subject) {
          return std::vector<Problem>{};
        }
        if constexpr (detail::is_ref<Subject>) {
          return problems_in(check(subject));
        } else {
          return problems_in(check(*subject));
        }
      });
    }
    return *this;
  }

  /// Lets a variable of this node type and name be free. Throws `Error` if it is not a variable.
  Verifier& allow_free(const Ref<>& variable) {
    if (!detail::node_of(variable).is_variable()) {
      throw Error{"cannot allow " + to_text(variable) +
                  " to be free; pass a node whose type lists variable(name)"};
    }
    allowed_.push_back(variable);
    return *this;
  }

  /// Lets every variable be free, so that only the checks run.
  Verifier& allow_all_free() {
    allows_all_ = true;
    return *this;
  }

  /// Every problem under `root`. Those of the checks come first: each distinct node is checked
  /// once, after its children, and reported at its first place. Then comes each unbound variable,
  /// at the first place where it is unbound. Costs the checks, about as much as `free_variables`,
  /// and the length of the report. Throws `Error` on a null handle, and what a check throws.
  PLEACH_DETAIL_DECLARE std::vector<Problem> operator()(const Ref<>& root) const;

  /// The same search, but throws `Error` if it finds any problems, with their number and the first
  /// hundred, one to a line.
  PLEACH_DETAIL_DECLARE void require(const Ref<>& root) const;

 private:
  template <class = void>
  class Findings;

  template <class Result>
  static std::vector<Problem> problems_in(Result result) {
    if constexpr (std::is_same_v<Result, std::vector<Problem>>) {
      return result;
    } else if constexpr (std::is_same_v<Result, std::optional<std::string>>) {
      return problems_in(std::move(result).value_or(""));
    } else {
      static_assert(std::is_same_v<Result, std::string>,
                    "pleach: a check returns std::string, std::optional<std::string> or "
                    "std::vector<pleach::Problem>; give it one, as in -> std::string");
      if constexpr (std::is_same_v<Result, std::string>) {
        if (!result.empty()) {
          return {Problem{{}, std::move(result)}};
        }
      }
      return {};
    }
  }

  std::vector<std::function<std::vector<Problem>(const Ref<>&)>> checks_;
  std::vector<Ref<>> allowed_;
  bool allows_all_ = false;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/inspect/detail/compiled/verifier.hpp>
#endif

// Passes, and the registry in which an engine finds them.
#pragma once

#include <pleach/query/input.hpp>
#include <pleach/query/query.hpp>

namespace pleach {

/// A named step from one program to another. An analysis is a pass that checks its program, or
/// warms the queries about it, and returns it unchanged.
struct Pass {
  std::string name;  ///< What pipelines and other passes call it.
  /// A pipeline at this optimisation level or above runs it.
  int level = 0;
  /// The names of the passes and analyses that run before it.
  std::vector<std::string> requirements = {};
  /// A query. It is incremental as far as it is made of others, such as `rewrite<rule>`.
  Ref<> (*run)(Query&, const Ref<>& program) = nullptr;
  /// Raise it whenever the pass's results change, so that stored results can be told apart.
  std::uint32_t version = 1;

  friend bool operator==(const Pass&, const Pass&) = default;
};

namespace detail {
template <class Result, class Program>
std::remove_cvref_t<Program> program_of(Result (*)(Query&, Program));
}

/// A `Pass::run` for a function `F` that takes and returns narrower handles, such as a whole
/// function of the language. Throws `Error` if it is given another kind of program.
template <auto F>
Ref<> typed_pass(Query& q, const Ref<>& program) {
  using Program = decltype(detail::program_of(F));
  if (!pleach::is<Program>(program)) {
    throw Error{"the program must be " + detail::HandleTraits<Program>::accepted() + ", not " +
                to_text(program)};
  }
  return F(q, pleach::cast<Program>(program));
}

/// Passes by name.
class Passes {
 public:
  Passes() = default;
  /// These passes, each as if by `add`.
  Passes(std::initializer_list<Pass> passes) {
    for (const Pass& pass : passes) {
      add(pass);
    }
  }

  /// Adds a pass, in place of any of that name. Throws `Error` if it has no function.
  Passes& add(Pass pass) {
    if (pass.run == nullptr) {
      throw Error{"the pass " + to_text(pass.name) + " has no function; set its `run`"};
    }
    const std::string name = pass.name;
    by_name_.insert_or_assign(name, std::move(pass));
    return *this;
  }

  /// The pass with this name, or null.
  const Pass* find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? &found->second : nullptr;
  }

  /// In alphabetical order.
  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const auto& entry : by_name_) {
      names.push_back(entry.first);
    }
    return names;
  }

  friend bool operator==(const Passes&, const Passes&) = default;

 private:
  std::map<std::string, Pass, std::less<>> by_name_;
};

/// The passes that an engine's pipelines can use: `engine.set<PassRegistry>(passes)`. Setting it
/// again recomputes only what used an entry that has changed.
struct PassRegistry : Input<Passes()> {};

}  // namespace pleach

#pragma once

#include <pleach/inspect/verifier.hpp>
// What the definitions need.
#include <pleach/inspect/detail/graph.hpp>
#include <pleach/inspect/detail/unbound.hpp>

#include <limits>
#include <sstream>

namespace pleach {

// One search: how many problems there are, and the first `most_listed` of them.
template <class>
class Verifier::Findings {
 public:
  Findings(const Verifier& verifier, Ref<> root, std::size_t most_listed)
      : root_{std::move(root)}, most_listed_{most_listed} {
    run_checks(verifier);
    if (!verifier.allows_all_) {
      find_unbound(verifier);
    }
  }

  std::size_t count = 0;
  std::vector<Problem> problems;

 private:
  void run_checks(const Verifier& verifier) {
    for (const Ref<>& node : post_order(root_)) {
      for (const auto& check : verifier.checks_) {
        for (Problem& problem : check(node)) {
          if (++count > most_listed_) {
            continue;
          }
          problem.path = graph().first_path(vertex(detail::node_of(node))) / problem.path;
          problems.push_back(std::move(problem));
        }
      }
    }
  }

  void find_unbound(const Verifier& verifier) {
    using Route = std::vector<detail::UnboundSearch<>::Step>;
    detail::UnboundSearch<> search{[&](const detail::Node& variable, const Route& route) {
      if (++count > most_listed_) {
        return;
      }
      std::string path;
      for (const auto& [node, child] : route) {
        detail::append_steps(path, graph().children(vertex(*node))[child].field);
      }
      problems.push_back(
          {Path{std::move(path)}, "unbound variable " + to_text(detail::handle_of(variable))});
    }};
    for (const Ref<>& variable : verifier.allowed_) {
      search.allow(detail::node_of(variable));
    }
    search(detail::node_of(root_));
  }

  // Only paths need the index, so a sound graph never pays for it.
  const detail::Graph& graph() { return index_ ? *index_ : index_.emplace(root_); }
  detail::Id vertex(const detail::Node& node) { return *graph().find(&node); }

  Ref<> root_;
  std::size_t most_listed_;
  std::optional<detail::Graph> index_;
};

PLEACH_DETAIL_DEFINE std::vector<Problem> Verifier::operator()(const Ref<>& root) const {
  return Findings<>{*this, root, std::numeric_limits<std::size_t>::max()}.problems;
}

PLEACH_DETAIL_DEFINE void Verifier::require(const Ref<>& root) const {
  const Findings<> findings{*this, root, 100};
  if (findings.count == 0) {
    return;
  }
  std::ostringstream text;
  text << "the graph has " << findings.count << (findings.count == 1 ? " problem:" : " problems:");
  for (const Problem& problem : findings.problems) {
    text << "\n  " << problem;
  }
  throw Error{text.str()};
}

}  // namespace pleach

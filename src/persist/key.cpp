#include <pleach/persist/key.hpp>
#include <pleach/structure/detail/nesting.hpp>

#include "persist/digests.hpp"

#include <set>

namespace pleach {

PLEACH_FIELDS(CacheKey::Input, variable, type);

namespace detail {

// The cheap parts are listed first, so that a difference in one is found without a walk.
struct KeyRoot {
  std::string version;
  std::string target;
  std::map<std::string, std::string> options;
  std::vector<CacheKey::Input> inputs;
  Ref<> graph;
};
PLEACH_FIELDS(KeyRoot, version, target, options, bind(inputs), graph);
PLEACH_NAME(KeyRoot, "pleach.CacheKey");

// The inputs may be of any node type, so `check_inputs` makes sure of this at run time.
template <>
inline constexpr bool only_variables<Within<std::vector<CacheKey::Input>>> = true;

namespace {

void check_inputs(const std::vector<CacheKey::Input>& inputs) {
  std::set<std::pair<const Kind*, std::string_view>> seen;
  for (const CacheKey::Input& input : inputs) {
    const std::string place = "input " + std::to_string(seen.size()) + " of the cache key, ";
    const Node* const node = Access::node(input.variable);
    if (node == nullptr || !node->is_variable()) {
      throw Error{place + to_text(input.variable) +
                  ", is no variable; pass a node whose type lists variable(name)"};
    }
    if (!seen.emplace(node->kind, name_of(*node)).second) {
      throw Error{place + to_text(input.variable) + ", is listed twice"};
    }
  }
}

bool is_tangled(const Ref<>& root) { return nesting(node_of(root), true).is_tangled; }

Ref<> root_for(CacheKey::Parts parts) {
  if (!parts.graph) throw Error{"a cache key needs a graph"};
  check_inputs(parts.inputs);
  Factory& nodes = parts.graph.factory();
  return nodes.make(KeyRoot{std::move(parts.version), std::move(parts.target),
                            std::move(parts.options), std::move(parts.inputs),
                            std::move(parts.graph)});
}

}  // namespace
}  // namespace detail

CacheKey::CacheKey(Parts parts)
    : has_version_{!parts.version.empty()},
      root_{detail::root_for(std::move(parts))},
      digest_{pleach::digest(root_, {}, {.version = detail::is_tangled(root_) ? 2 : 1})} {}

std::optional<Digest> CacheKey::former_digest() const {
  if (!detail::is_tangled(root_)) return std::nullopt;
  try {
    return detail::first_digest(detail::node_of(root_), {}, DigestFormat{}.max_steps);
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

std::optional<Difference> first_difference(const CacheKey& a, const CacheKey& b) {
  return a == b ? std::nullopt : first_difference(a.root_, b.root_);
}

}  // namespace pleach

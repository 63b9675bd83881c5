// Equality, hashing and differences that look through ignored fields and the names of bound
// variables. The three always agree. They work across factories and from many threads, use no
// recursion, and throw `Error` on a null handle.
#pragma once

#include <pleach/node/path.hpp>
#include <pleach/structure/detail/hasher.hpp>
#include <pleach/structure/detail/matcher.hpp>
#include <pleach/structure/options.hpp>

namespace pleach {

/// A hash that is equal for graphs that `structural_equal` finds equal under the same options. It
/// is for tables in one process, not for storing. With default options and only ordinary fields and
/// variables below `root` it costs O(1). Otherwise the first call visits a node once for each way
/// that its variables are bound, and the same call again is O(1). After an edit it visits the new
/// nodes, and the statements in the outermost scope around them. Where those ways could be
/// exponentially many, it costs at most the edges times the variables.
template <class = void>
std::size_t structural_hash(const Ref<>& root, const Compare& options = {}) {
  using namespace detail;
  const Node& node = node_of(root);
  if (options == Compare{} && !node.has(trait::inexact)) {
    return hash_value(root);
  }
  const int key = topic(options.map_free_variables ? Topic::mapped_root_hash : Topic::root_hash,
                        options.variable_fields);
  if (const std::size_t* const known = Notes{node}.find<std::size_t>(key)) {
    return *known;
  }
  const auto hash = static_cast<std::size_t>(Hasher{options}(node));
  add_note(node, key, hash);
  return hash;
}

/// Whether two graphs are the same but for ignored fields, the names of bound variables, and a
/// one-to-one pairing of identities. It is exact, and linear in the nodes that it must visit: O(1)
/// within one factory under the conditions of `structural_hash`.
template <class = void>
bool structural_equal(const Ref<>& a, const Ref<>& b, const Compare& options = {}) {
  using namespace detail;
  const Node& x = node_of(a);
  const Node& y = node_of(b);
  if (options == Compare{} && !(x.has(trait::inexact) && y.has(trait::inexact)) &&
      (x.kind->store == y.kind->store || x.hash != y.hash)) {
    return a == b;
  }
  return a == b || Matcher{options}(x, y);
}

/// Where two graphs first differ.
struct Difference {
  Path path;      ///< To a node or a field. It can be followed in either graph.
  std::string a;  ///< What the first graph has there, as short text.
  std::string b;  ///< What the second has.

  friend bool operator==(const Difference&, const Difference&) = default;

  /// Writes the path and both sides, on three lines. A long path loses its middle.
  friend std::ostream& operator<<(std::ostream& out, const Difference& difference) {
    constexpr std::size_t end = 80;
    const std::string_view steps = difference.path.text();
    out << "at ";
    if (steps.size() <= 3 * end) {
      out << (steps.empty() ? "the root" : steps);
    } else {
      out << printable(steps.substr(0, end)) << " ... "
          << printable(steps.substr(steps.size() - end));
    }
    return out << ":\n  a: " << difference.a << "\n  b: " << difference.b;
  }
};

/// The first difference in visiting order, or nothing if `structural_equal` is true. It costs the
/// walk up to that point.
template <class = void>
std::optional<Difference> first_difference(const Ref<>& a, const Ref<>& b,
                                           const Compare& options = {}) {
  detail::Matcher matcher{options};
  if (&detail::node_of(a) == &detail::node_of(b) ||
      matcher(detail::node_of(a), detail::node_of(b))) {
    return std::nullopt;
  }
  detail::Mismatch found = matcher.explain();
  return Difference{Path{std::move(found.path)}, std::move(found.a), std::move(found.b)};
}

/// With `StructuralEqual`, keys a standard or Boost map by structure. Give both the same options.
struct StructuralHash {
  Compare options{};
  template <class = void>
  std::size_t operator()(const Ref<>& root) const {
    return structural_hash(root, options);
  }
};

/// `structural_equal` as a function object.
struct StructuralEqual {
  Compare options{};
  template <class = void>
  bool operator()(const Ref<>& a, const Ref<>& b) const {
    return structural_equal(a, b, options);
  }
};

}  // namespace pleach

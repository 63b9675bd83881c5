// Equality, hashing and differences that look through ignored fields and the names of bound
// variables. The three always agree. They work across factories and from many threads, use no
// recursion, and throw `Error` on a null handle.
#pragma once

#include <pleach/node/path.hpp>
#include <pleach/structure/options.hpp>

namespace pleach {

/// A hash that is equal for graphs that `structural_equal` finds equal under the same options. It
/// is for tables in one process, not for storing. With default options and only ordinary fields and
/// variables below `root` it costs O(1). Otherwise the first call visits a node once for each way
/// that its variables are bound, and the same call again is O(1). After an edit it visits the new
/// nodes, and the statements in the outermost scope around them. Where those ways could be
/// exponentially many, it costs at most the edges times the variables.
PLEACH_DETAIL_DECLARE std::size_t structural_hash(const Ref<>& root, const Compare& options = {});

/// Whether two graphs are the same but for ignored fields, the names of bound variables, and a
/// one-to-one pairing of identities. It is exact, and linear in the nodes that it must visit: O(1)
/// within one factory under the conditions of `structural_hash`.
PLEACH_DETAIL_DECLARE bool structural_equal(const Ref<>& a, const Ref<>& b,
                                            const Compare& options = {});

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
PLEACH_DETAIL_DECLARE std::optional<Difference> first_difference(const Ref<>& a, const Ref<>& b,
                                                                 const Compare& options = {});

/// With `StructuralEqual`, keys a standard or Boost map by structure. Give both the same options.
struct StructuralHash {
  Compare options{};  ///< What the hash may overlook.
  /// `structural_hash(root, options)`.
  PLEACH_DETAIL_DECLARE std::size_t operator()(const Ref<>& root) const;
};

/// `structural_equal` as a function object.
struct StructuralEqual {
  Compare options{};  ///< What the comparison may overlook.
  /// `structural_equal(a, b, options)`.
  PLEACH_DETAIL_DECLARE bool operator()(const Ref<>& a, const Ref<>& b) const;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/structure/detail/compiled/compare.hpp>
#endif

#pragma once

#include <pleach/node/factory.hpp>
#include <pleach/persist/linkage.hpp>
#include <pleach/structure/options.hpp>

namespace pleach {

/// A SHA-256 value. It is a field type, and so can be a query's key.
struct Digest {
  std::array<std::uint8_t, 32> bytes{};  ///< In the order that SHA-256 gives them.

  /// Sixty-four lower-case digits.
  std::string hex() const;

  friend auto operator<=>(const Digest&, const Digest&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Digest& digest) {
    return out << digest.hex();
  }
};
PLEACH_FIELDS(Digest, bytes);

/// Which digest to make. The two versions give different values, so compare only those of one.
struct DigestFormat {
  /// Version 1 visits a node once for each way that its variables are bound, which is quickest for
  /// nearly all graphs. Version 2 visits each once, and at most costs the edges times the
  /// variables.
  int version = 1;
  /// When version 1 gives up on a graph whose shared parts would, written out as a tree, open
  /// 2^24 scopes or more. A step is a visit or a lookup of a variable, beyond 64 for each node.
  std::uint64_t max_steps = 3'000'000;
};

/// The structural hash to store: equal just when `structural_equal` is under the same options, on
/// any compiler, Boost version and machine. Results are cached on nodes, so after an edit it costs
/// about the new nodes and their children, but for the parts that docs/saving.md lists.
/// Throws `LimitError` past `max_steps`, and `Error` on a null handle, for a type without a name,
/// or for a leaf without bytes.
Digest digest(const Ref<>& root, const Compare& options = {}, const DigestFormat& format = {});

}  // namespace pleach

template <>
struct std::hash<pleach::Digest> : pleach::Hash {};

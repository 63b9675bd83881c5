#pragma once

#include <pleach/persist/digest.hpp>
#include <pleach/structure/compare.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pleach {

/// All that decides what a compiler makes of a graph. Keys are equal when their parts are, as
/// `structural_equal` sees them with the inputs bound by position: over the inputs (x, y), `x - y`
/// has the key of `a - b` over (a, b), and not that of `y - x`. A key is a field type, is cheap to
/// copy, and keeps its graph alive.
class CacheKey {
 public:
  /// A variable of the graph. Its own fields count; `type` is for whatever they do not say.
  struct Input {
    Input() = default;
    /// A variable, with any text that stands for its type.
    template <class... Ts>
    Input(Ref<Ts...> input, std::string input_type = {})
        : variable{std::move(input)}, type{std::move(input_type)} {}

    Ref<> variable;    ///< A node whose type lists `variable(name)`.
    std::string type;  ///< Compared as text.
  };

  /// What a key is made of.
  struct Parts {
    /// It is taken as the body of a function of the inputs, so what it defines is local. Other free
    /// variables count by name.
    Ref<> graph;
    std::vector<Input> inputs = {};  ///< The parameters of that function, in order.
    /// What the artifact is for, such as a processor.
    std::string target = {};
    /// Any other settings that change the artifact.
    std::map<std::string, std::string> options = {};
    /// The compiler's own version. Without one, a store that outlives the process would serve what
    /// an older compiler made, so a cache that has such a store warns once.
    std::string version = {};
  };

  /// Costs one `digest`. Throws as that does, and `Error` for an input that is no variable, is
  /// listed twice, or is from another factory than the graph.
  explicit CacheKey(Parts parts);

  /// What stores file the key under. O(1).
  const Digest& digest() const noexcept { return digest_; }

  /// O(1), across factories.
  friend bool operator==(const CacheKey& a, const CacheKey& b) { return a.digest_ == b.digest_; }
  friend std::size_t hash_value(const CacheKey& key) { return Hash{}(key.digest_); }
  friend std::ostream& operator<<(std::ostream& out, const CacheKey& key) {
    return out << key.digest_;
  }

  friend std::optional<Difference> first_difference(const CacheKey& a, const CacheKey& b);

 private:
  friend class CompileCache;

  // For a key whose digest is of version 2, that of version 1, if it can be had quickly.
  std::optional<Digest> former_digest() const;

  bool has_version_;
  Ref<> root_;
  Digest digest_;
};

/// Why one key misses the other's entry, or nothing if they are equal. The path starts with the
/// part, as in `version`, `options["unroll"]`, `inputs[1].type` or `graph.body.lhs`. It costs the
/// walk up to that point.
std::optional<Difference> first_difference(const CacheKey& a, const CacheKey& b);

}  // namespace pleach

template <>
struct std::hash<pleach::CacheKey> {
  std::size_t operator()(const pleach::CacheKey& key) const { return hash_value(key); }
};

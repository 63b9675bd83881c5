// Places in a graph. A shared node has many, so a place is the way to it from a root.
#pragma once

#include <pleach/node/detail/places.hpp>

#include <compare>

namespace pleach {

/// The way from a root to a place in its graph, such as `body.statements[2].value`. An optional, a
/// variant or a pointer adds no step. A path is a field type, and so can be a query's key or value.
class Path {
 public:
  /// The root's own place.
  Path() = default;

  /// The path that prints as `text`. It is checked only when it is followed.
  explicit Path(std::string text) : text_{std::move(text)} {}

  ///@{
  /// This path and one step more: to a field; to an element of a sequence or tuple, or the entry of
  /// a map with that integer key; or to the entry with that string key. Each copies the path.
  Path field(std::string_view name) const { return *this / Path{std::string{name}}; }
  Path index(std::integral auto index) const {
    Path longer = *this;
    detail::append_index(longer.text_, +index);
    return longer;
  }
  Path key(std::string_view key) const {
    Path longer = *this;
    detail::append_key(longer.text_, key);
    return longer;
  }
  ///@}

  /// `head`, and then `tail` from where it leads.
  friend Path operator/(Path head, const Path& tail) {
    detail::append_steps(head.text_, tail.text_);
    return head;
  }

  /// Whether it leads to the root itself.
  bool empty() const { return text_.empty(); }

  /// The whole path as text, however long.
  const std::string& text() const { return text_; }

  friend bool operator==(const Path&, const Path&) = default;
  friend std::strong_ordering operator<=>(const Path& a, const Path& b) {
    return a.text_.compare(b.text_) <=> 0;  // libc++ 14 has no `<=>` for strings.
  }
  friend std::size_t hash_value(const Path& path) { return boost::hash_value(path.text_); }
  friend std::ostream& operator<<(std::ostream& out, const Path& path) { return out << path.text_; }

 private:
  std::string text_;
};

/// The node that `path` leads to from `root`, or the one that holds the field where it ends. Throws
/// `Error` if there is no such place. Each step costs O(1), or a map's size to enter one.
PLEACH_DETAIL_DECLARE Ref<> at(const Ref<>& root, const Path& path);

namespace detail {
PLEACH_DETAIL_DECLARE Ref<> replaced_at(const Ref<>& root, const Path& path, const Ref<>& node);
}

/// The graph with `node` at the end of `path`. Only the nodes on the way there are made again, at
/// the cost of their own fields, so a shared one stays as it is in its other places. It knows
/// nothing of scopes. Throws `Error` if the path does not lead to the root or a child, or if `node`
/// is null, is from another factory, or does not fit its field or the root's handle.
template <class... Ts>
Ref<Ts...> replace_at(const Ref<Ts...>& root, const Path& path, const Ref<>& node) {
  return pleach::cast<Ref<Ts...>>(detail::replaced_at(root, path, node));
}

template <>
struct detail::StandardLeaf<Path> {
  static const std::string& to_bytes(const Path& path) { return path.text(); }
  static Path from_bytes(std::string_view bytes) { return Path{std::string{bytes}}; }
};

}  // namespace pleach

template <>
struct std::hash<pleach::Path> {
  std::size_t operator()(const pleach::Path& path) const { return hash_value(path); }
};

#if !defined(PLEACH_COMPILED)
#include <pleach/node/detail/compiled/path.hpp>
#endif

// Traversals, as views that work with range-v3 and the standard ranges.
#pragma once

#include <pleach/detail/callback.hpp>
#include <pleach/node/ref.hpp>

#include <range/v3/range_fwd.hpp>

namespace pleach {
namespace detail {

// The first of some handles that lie side by side, and are kept alive by it.
struct Listing {
  std::shared_ptr<const Ref<>> first;
  std::size_t size = 0;
};

PLEACH_DETAIL_DECLARE Listing list_children(const Ref<>& ref);
PLEACH_DETAIL_DECLARE Listing list_post_order(const Ref<>& root);
PLEACH_DETAIL_DECLARE std::vector<Ref<>> list_entered(const std::vector<Ref<>>& roots,
                                                      Callback<bool, const Node&> enter);

}  // namespace detail

/// A contiguous view of `const Ref<>`, which keeps its nodes alive and is cheap to copy.
class NodeView : public ranges::view_base {
 public:
  NodeView() = default;

  ///@{
  /// As in `std::span`.
  const Ref<>* begin() const { return list_.first.get(); }
  const Ref<>* end() const { return begin() + size(); }
  std::size_t size() const { return begin() != nullptr ? list_.size : 0; }
  bool empty() const { return size() == 0; }
  const Ref<>* data() const { return begin(); }
  const Ref<>& operator[](std::size_t index) const { return begin()[index]; }
  const Ref<>& front() const { return *begin(); }
  const Ref<>& back() const { return end()[-1]; }
  ///@}

 private:
  friend NodeView children(const Ref<>&);
  friend NodeView post_order(const Ref<>&);
  explicit NodeView(detail::Listing list) : list_{std::move(list)} {}

  detail::Listing list_;
};

/// The children of a node, in the order that its fields are listed, a repeated one each time.
/// Handles in ignored fields are not children. Throws `Error` on a null handle.
inline NodeView children(const Ref<>& ref) { return NodeView{detail::list_children(ref)}; }

/// Each distinct node under `root` once, after its children, ending with `root`. The walk is done
/// at once, in time linear in the nodes and edges, at any depth. Throws `Error` on a null handle.
inline NodeView post_order(const Ref<>& root) { return NodeView{detail::list_post_order(root)}; }

/// The same from each of `roots` in turn, but only through the nodes that `enter` accepts. It is
/// asked once about each node that is reached. So the cost is that of the part which is entered.
template <std::predicate<const Ref<>&> Enter>
std::vector<Ref<>> post_order(const std::vector<Ref<>>& roots, Enter&& enter) {
  return detail::list_entered(roots, [&enter](const detail::Node& node) {
    return static_cast<bool>(enter(detail::handle_of(node)));
  });
}

}  // namespace pleach

template <>
inline constexpr bool std::ranges::enable_view<pleach::NodeView> = true;

#if !defined(PLEACH_COMPILED)
#include <pleach/node/detail/compiled/views.hpp>
#endif

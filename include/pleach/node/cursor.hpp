#pragma once

#include <pleach/node/path.hpp>

namespace pleach {

/// A node together with its place under a root. A cursor moves among places, so it meets a shared
/// node once for each way to it: use `skip` to pass over one already seen, or `post_order` where
/// the place does not matter. Entering a node costs its number of children; other moves are
/// amortised O(1).
class Cursor {
 public:
  /// Starts at `root`, and keeps it alive. Throws `Error` if it is null.
  explicit Cursor(Ref<> root) : root_{std::move(root)} { detail::node_of(root_); }

  /// The node at this place.
  Ref<> node() const { return detail::Access::share<Ref<>>(current()); }

  /// The way here from the root, in time linear in its length.
  Path path() const {
    std::string text;
    for (const Level& level : levels_) {
      detail::append_steps(text, level.places[level.index].path);
    }
    return Path{std::move(text)};
  }

  /// How many nodes lie above this one.
  std::size_t depth() const { return levels_.size(); }

  /// Each move returns whether there was somewhere to go, and otherwise stays put.
  /// This one goes to the child at `index`, counted as in `children`.
  PLEACH_DETAIL_DECLARE bool down(std::size_t index = 0);

  /// To the parent.
  bool up() {
    if (levels_.empty()) {
      return false;
    }
    levels_.pop_back();
    return true;
  }

  /// To the next place in pre-order.
  PLEACH_DETAIL_DECLARE bool next();

  /// To the next place in pre-order that is not below this one.
  PLEACH_DETAIL_DECLARE bool skip();

 private:
  struct Level {
    std::vector<detail::ChildPlace> places;
    std::size_t index;
  };

  detail::Node* current() const {
    return levels_.empty() ? detail::Access::node(root_)
                           : levels_.back().places[levels_.back().index].node;
  }

  Ref<> root_;
  std::vector<Level> levels_;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/node/detail/compiled/cursor.hpp>
#endif

// The leaves of a tree, which hold its elements, and the way along them.
#pragma once

#include <pleach/collections/detail/branches.hpp>

#include <iterator>

namespace pleach::detail::chunks {

// A `std::vector<bool>` has no element that a reference could refer to.
struct Flag {
  Flag(bool given = false) : value{given} {}
  operator const bool&() const { return value; }

  bool value;
};
PLEACH_FIELDS(Flag, value);

template <class T>
using Item = std::conditional_t<std::is_same_v<T, bool>, Flag, T>;

template <class T>
struct Elements {
  using IsPleachChunk = void;
  static const LeafOperations operations;

  std::vector<Item<T>> items;
};

template <class T>
constexpr auto pleach_fields(std::type_identity<Elements<T>>) {
  return pleach::describe(pleach::field("items", &Elements<T>::items));
}

template <class T>
std::span<const Item<T>> items_of(const Node& leaf) {
  return value_of<Elements<T>>(leaf).items;
}

template <class T>
std::size_t size_of(const Node* root) {
  const Branch* const branch = root != nullptr ? as_branch(*root) : nullptr;
  return branch != nullptr ? branch->entries.back().end
         : root != nullptr ? items_of<T>(*root).size()
                           : 0;
}

// A step forward is O(1) on average. Any other move is a descent from the root.
template <class T>
class Iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = const T*;
  using reference = const T&;

  Iterator() = default;
  Iterator(const Node* root, std::size_t index) : root_{root}, end_index_{index} { seek(index); }

  const T& operator*() const { return *at_; }
  const T* operator->() const { return std::addressof(**this); }
  const T& operator[](difference_type step) const { return *(*this + step); }

  Iterator& operator++() {
    if (++at_ == leaf_end_) [[unlikely]] {
      *this = next_leaf(*this);  // A copy, so that the members can stay in registers.
    }
    return *this;
  }
  Iterator& operator--() { return *this -= 1; }
  Iterator operator++(int) { return std::exchange(*this, ++Iterator{*this}); }
  Iterator operator--(int) { return std::exchange(*this, *this - 1); }
  Iterator& operator+=(difference_type step) { return *this = *this + step; }
  Iterator& operator-=(difference_type step) { return *this = *this - step; }

  friend Iterator operator+(const Iterator& from, difference_type step) {
    return {from.root_, from.index() + static_cast<std::size_t>(step)};
  }
  friend Iterator operator+(difference_type step, const Iterator& from) { return from + step; }
  friend Iterator operator-(const Iterator& from, difference_type step) { return from + -step; }
  friend difference_type operator-(const Iterator& a, const Iterator& b) {
    return static_cast<difference_type>(a.index() - b.index());
  }
  friend bool operator==(const Iterator& a, const Iterator& b) {
    return a.at_ == b.at_ && a.end_index_ == b.end_index_;
  }
  friend auto operator<=>(const Iterator& a, const Iterator& b) { return a.index() <=> b.index(); }

 private:
  [[gnu::noinline]] static Iterator next_leaf(Iterator at) {
    if (at.again_ != 0) {
      --at.again_;
    } else if (at.entry_ != at.last_entry_) {
      at.again_ = (++at.entry_)->repeat - 1;
    } else {
      return {at.root_, at.end_index_};
    }
    at.enter(*Access::node(at.entry_->chunk), 0);
    return at;
  }

  std::size_t index() const { return end_index_ - static_cast<std::size_t>(leaf_end_ - at_); }

  void seek(std::size_t index) {
    if (index >= size_of<T>(root_)) {
      return;
    }
    const Node* chunk = root_;
    auto position = static_cast<Count>(index);
    for (const Branch* branch = as_branch(*root_); branch != nullptr;) {
      const Descent down{*branch, position};
      entry_ = down.entry;
      last_entry_ = &branch->entries.back();
      again_ = down.run.repeat - down.before - 1;
      chunk = down.run.chunk;
      position = down.offset;
      branch = down.branch();
    }
    enter(*chunk, position);
  }

  void enter(const Node& leaf, std::size_t offset) {
    const std::span<const Item<T>> items = items_of<T>(leaf);
    at_ = items.data() + offset;
    leaf_end_ = items.data() + items.size();
    end_index_ += items.size() - offset;
  }

  const Node* root_ = nullptr;
  std::size_t end_index_ = 0;  // of the leaf; at the end, where there is none, the size
  const Item<T>*at_ = nullptr, *leaf_end_ = nullptr;
  const Entry *entry_ = nullptr, *last_entry_ = nullptr;  // in the branch above the leaf
  Count again_ = 0;                                       // how often the leaf comes again there
};

}  // namespace pleach::detail::chunks

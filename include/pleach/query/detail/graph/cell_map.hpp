// What a few cells have beside them, so that the rest pay nothing for it. Each item has a block of
// its own, so that all such maps compile to one kind of vector.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/query/detail/graph/room.hpp>

namespace pleach::detail {

template <class T>
class CellMap {
 public:
  CellMap() = default;
  CellMap(const CellMap&) = delete;
  CellMap& operator=(const CellMap&) = delete;

  ~CellMap() {
    for (std::size_t place = size_; place != 0; --place) {
      delete &at(place);
    }
  }

  bool empty() const { return size_ == 0; }
  Id size() const { return size_; }
  Id id_at(Id place) const { return at(place).id; }
  Id last() const { return id_at(size_); }

  // From 1, in the order added, until one is erased. It is 0 for a cell that is not here.
  Id place(Id id) const { return places_.find(id); }

  T* find(Id id) const {
    const Id found = place(id);
    return found == 0 ? nullptr : &at(found).value;
  }

  // Adds a default value if there is none. If it throws, it has changed nothing.
  T& operator[](Id id) {
    if (T* const found = find(id)) {
      return *found;
    }
    places_.make_room(id);
    detail::make_room(items_);
    items_.push_back(new Item{id});
    places_.insert(id, ++size_);
    return at(size_).value;
  }

  // The last item takes its place, under the entry that it has just left.
  void erase(Id id) noexcept {
    if (const Id gap = place(id); gap != 0) {
      const Item* const erased = &at(gap);
      places_.erase(id, gap);
      if (gap != size_) {
        places_.erase(last(), size_);
        places_.insert(last(), gap);
        items_[gap - 1] = &at(size_);
      }
      items_.pop_back();
      --size_;
      delete erased;
    }
  }

  void shrink() {
    places_.shrink();
    detail::give_back_room(items_);
  }

 private:
  struct Item {
    Id id;
    T value{};
  };

  Item& at(std::size_t place) const { return *static_cast<Item*>(items_[place - 1]); }

  IdMap places_;
  std::vector<void*> items_;  // owned
  Id size_ = 0;
};

}  // namespace pleach::detail

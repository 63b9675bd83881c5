// What a few cells have beside them, so that the rest pay nothing for it.
#pragma once

#include <pleach/detail/buffer.hpp>
#include <pleach/detail/id_map.hpp>

namespace pleach::detail {

template <class T>
class CellMap {
 public:
  struct Item {
    Id id;
    T value;
  };

  bool empty() const { return items_.empty(); }
  const Item& back() const { return items_.back(); }

  T* find(Id id) const {
    const Id place = places_.find(id);
    return place == 0 ? nullptr : &items_[place - 1].value;
  }

  // It cannot fail for a cell that is here. If it throws, it has changed nothing.
  void set(Id id, const T& value) {
    if (T* const found = find(id)) {
      *found = value;
      return;
    }
    places_.make_room(id);
    items_.push_back({id, value});
    places_.insert(id, static_cast<Id>(items_.size()));
  }

  // The last item takes its place, under the entry that it has just left.
  void erase(Id id) noexcept {
    if (const Id place = places_.find(id); place != 0) {
      const Item& last = items_.back();
      places_.erase(id, place);
      if (last.id != id) {
        places_.erase(last.id, static_cast<Id>(items_.size()));
        places_.insert(last.id, place);
        items_[place - 1] = last;
      }
      items_.pop_back();
    }
  }

  void shrink() {
    places_.shrink();
    items_.shrink();
  }

 private:
  IdMap places_;  // in `items_`, from 1
  Buffer<Item> items_;
};

}  // namespace pleach::detail

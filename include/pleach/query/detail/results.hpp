// What `get_all` gives a query.
#pragma once

#include <pleach/query/detail/cell.hpp>

#include <compare>
#include <iterator>
#include <vector>

namespace pleach::detail {

template <class Entry>
class Results {
 public:
  class iterator {
   public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = typename Entry::Value;
    using difference_type = std::ptrdiff_t;
    using pointer = const value_type*;
    using reference = const value_type&;

    iterator() = default;
    explicit iterator(const Place* place) : place_{place} {}

    reference operator*() const { return static_cast<const Entry*>(place_->cell)->value; }
    pointer operator->() const { return std::addressof(**this); }
    reference operator[](difference_type offset) const { return *(*this + offset); }

    iterator& operator+=(difference_type offset) { return place_ += offset, *this; }
    iterator& operator-=(difference_type offset) { return *this += -offset; }
    iterator& operator++() { return *this += 1; }
    iterator& operator--() { return *this -= 1; }
    iterator operator++(int) { return iterator{place_++}; }
    iterator operator--(int) { return iterator{place_--}; }

    friend iterator operator+(iterator at, difference_type offset) { return at += offset; }
    friend iterator operator+(difference_type offset, iterator at) { return at += offset; }
    friend iterator operator-(iterator at, difference_type offset) { return at -= offset; }
    friend difference_type operator-(iterator a, iterator b) { return a.place_ - b.place_; }
    friend auto operator<=>(const iterator&, const iterator&) = default;

   private:
    const Place* place_ = nullptr;
  };

  explicit Results(std::vector<Place>&& places) : places_{std::move(places)} {}

  iterator begin() const { return iterator{places_.data()}; }
  iterator end() const { return iterator{places_.data() + places_.size()}; }
  std::size_t size() const { return places_.size(); }
  bool empty() const { return places_.empty(); }
  const typename Entry::Value& front() const { return *begin(); }
  const typename Entry::Value& back() const { return *--end(); }
  const typename Entry::Value& operator[](std::size_t index) const {
    return *iterator{&places_[index]};
  }

 private:
  std::vector<Place> places_;
};

}  // namespace pleach::detail

#pragma once

#include <pleach/collections/detail/collection.hpp>

namespace pleach {

/// An immutable sequence, one pointer wide, that means what a `std::vector<T>` does as a field. An
/// edit returns a new one in O(log n) time and memory. Each function throws `Error` for an index
/// out of range, for a null handle, and for a node or a collection from another factory. It also
/// has `size`, `empty`, `begin`, `end`, `factory`, `==` and `<<`.
template <class T>
class Seq : public detail::Collection<Seq<T>, T> {
 public:
  /// An empty one that cannot be edited. In a node, it becomes that factory's empty one.
  Seq() = default;

  /// These elements, in `nodes`, in linear time.
  Seq(Factory& nodes, const std::vector<T>& elements = {}) { this->assign(nodes, elements); }

  /// The same for any range.
  template <std::ranges::input_range Range>
  requires(!std::is_same_v<std::remove_cvref_t<Range>, std::vector<T>>)
      Seq(Factory& nodes, Range&& elements) {
    std::vector<T> listed;
    for (auto&& element : elements) {
      listed.push_back(std::forward<decltype(element)>(element));
    }
    this->assign(nodes, listed);
  }

  /// The element at `index`, in O(log n).
  const T& operator[](std::size_t index) const {
    require_index(index, 0);
    return Seq::element_of(*this, index);
  }

  ///@{
  /// The first element, and the last.
  const T& front() const { return (*this)[0]; }
  const T& back() const { return (*this)[this->empty() ? 0 : this->size() - 1]; }
  ///@}

  /// With `element` in place of the one at `index`.
  [[nodiscard]] Seq set(std::size_t index, T element) const {
    require_index(index, 0);
    return this->replaced(index, index + 1, {std::move(element)});
  }

  /// With `element` before the one at `index`, or at the end.
  [[nodiscard]] Seq insert(std::size_t index, T element) const {
    require_index(index, 1);
    return this->replaced(index, index, {std::move(element)});
  }

  /// Without the element at `index`.
  [[nodiscard]] Seq erase(std::size_t index) const {
    require_index(index, 0);
    return this->replaced(index, index + 1, {});
  }

  /// With `element` at the end.
  [[nodiscard]] Seq push_back(T element) const { return insert(this->size(), std::move(element)); }

  /// The elements from `from` up to, and without, `to`.
  [[nodiscard]] Seq slice(std::size_t from, std::size_t to) const {
    require_index(to, 1);
    if (from > to) {
      throw Error{"a slice of a Seq cannot start at " + std::to_string(from) + " and end at " +
                  std::to_string(to)};
    }
    const Seq start = to != this->size() ? this->replaced(to, this->size(), {}) : *this;
    return from != 0 ? start.replaced(0, from, {}) : start;
  }

  /// Throws `LimitError` past 2^32 - 1 elements.
  friend Seq operator+(const Seq& a, const Seq& b) { return a.followed_by(b); }

 private:
  Seq followed_by(const Seq& next) const {
    Seq::require_one_factory(*this, next, "join a Seq with one");
    return !this->root()
               ? next
               : Seq::with_root(detail::chunks::splice<T>(
                     this->factory(), {this->root(), this->size()}, {}, {next.root(), 0}));
  }

  void require_index(std::size_t index, std::size_t spare) const {
    if (index >= this->size() + spare) {
      throw Error{"the index " + std::to_string(index) + " is out of range for a Seq of " +
                  std::to_string(this->size())};
    }
  }
};

template <class T>
struct detail::Known<Seq<T>> : Made<Shape::sequence, T> {};

}  // namespace pleach

template <class T>
struct std::hash<pleach::Seq<T>> {
  std::size_t operator()(const pleach::Seq<T>& all) const { return hash_value(all); }
};

// A growing array, for the engine's own lists. Every file that uses an engine compiles over a dozen
// kinds of them, which as `std::vector`s would be most of its time. Unlike a `Stack`, it holds any
// type, and allocates with `operator new`, as the rest of the engine does.
#pragma once

#include <pleach/detail/config.hpp>

#include <cstddef>
#include <new>

namespace pleach::detail {

// Moving a `T` must not throw.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    truncate(0);
    ::operator delete(first_);
  }

  T* begin() const { return first_; }
  T* end() const { return end_; }
  T& back() const { return end_[-1]; }
  T& operator[](std::size_t index) const { return first_[index]; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - first_); }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - first_); }
  bool empty() const { return end_ == first_; }
  bool is_full() const { return end_ == limit_; }

  // After this, one `push_back` cannot fail.
  void make_room() {
    if (end_ == limit_) [[unlikely]] {
      set_capacity(2 * size() + 16);
    }
  }

  void push_back(T item) {
    make_room();
    new (end_++) T(static_cast<T&&>(item));
  }

  void pop_back() noexcept { (--end_)->~T(); }

  // Keeps the first `count`.
  void truncate(std::size_t count) noexcept {
    for (T* const kept = first_ + count; end_ != kept;) {
      (--end_)->~T();
    }
  }

  // Gives back the memory that is not in use.
  void shrink() {
    if (end_ != limit_) {
      set_capacity(size());
    }
  }

  // `count` is at least the size. If it throws, it has changed nothing.
  [[gnu::noinline]] void set_capacity(std::size_t count) {
    T* const moved = count == 0 ? nullptr : static_cast<T*>(::operator new(count * sizeof(T)));
    const std::size_t used = size();
    for (std::size_t i = 0; i != used; ++i) {
      new (moved + i) T(static_cast<T&&>(first_[i]));
      first_[i].~T();
    }
    ::operator delete(first_);
    first_ = moved;
    end_ = moved + used;
    limit_ = moved + count;
  }

  void swap(Buffer& other) noexcept {
    const auto trade = [](T*& a, T*& b) {
      T* const old = a;
      a = b;
      b = old;
    };
    trade(first_, other.first_);
    trade(end_, other.end_);
    trade(limit_, other.limit_);
  }

 private:
  T* first_ = nullptr;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

}  // namespace pleach::detail

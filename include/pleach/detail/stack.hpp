// The stack behind walks. It differs from std::vector in two measured ways: a push is always
// inlined, and it grows by realloc, which remaps a large block where a vector would copy it to
// fresh pages.
#pragma once

#include <pleach/detail/config.hpp>

#include <cstdlib>
#include <new>
#include <type_traits>

namespace pleach::detail {

template <class T>
class Stack {
 public:
  using value_type = T;

  Stack() = default;
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack() { std::free(begin_); }

  T* data() const { return begin_; }
  T* begin() const { return begin_; }
  T* end() const { return end_; }
  T& back() const { return end_[-1]; }
  T& operator[](std::size_t index) const { return begin_[index]; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  bool empty() const { return end_ == begin_; }

  [[gnu::always_inline]] void push(T element) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (end_ == limit_) [[unlikely]] {
      grow();
    }
    new (end_++) T(element);
  }

  T pop() { return *--end_; }
  void truncate(std::size_t size) { end_ = begin_ + size; }
  void clear() { end_ = begin_; }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t count = size();
    const std::size_t capacity = 2 * count + 16;
    void* const memory = std::realloc(static_cast<void*>(begin_), capacity * sizeof(T));
    if (memory == nullptr) {
      throw std::bad_alloc{};
    }
    begin_ = static_cast<T*>(memory);
    end_ = begin_ + count;
    limit_ = begin_ + capacity;
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

}  // namespace pleach::detail

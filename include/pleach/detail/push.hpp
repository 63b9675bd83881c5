// `push_back`, for a small struct in an inner loop. That would build the struct and then copy it in
// a call, which stalls the processor; this writes the members in place.
#pragma once

#include <pleach/detail/config.hpp>

#include <type_traits>
#include <vector>

namespace pleach::detail {

template <class T>
[[gnu::noinline]] void grow(std::vector<T>& stack) {
  stack.reserve(2 * stack.size() + 16);
}

// Told that there is room, a compiler leaves so little of this that it inlines it.
template <class T>
[[gnu::flatten]] inline T& extend_within_capacity(std::vector<T>& stack) {
  if (stack.size() == stack.capacity()) {
    __builtin_unreachable();
  }
  return stack.emplace_back();
}

template <class T>
[[gnu::always_inline]] inline void push(std::vector<T>& stack, std::type_identity_t<T> element) {
  if (stack.size() == stack.capacity()) [[unlikely]] {
    detail::grow(stack);
  }
  detail::extend_within_capacity(stack) = element;
}

}  // namespace pleach::detail

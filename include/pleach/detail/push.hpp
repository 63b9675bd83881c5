#pragma once

#include <pleach/detail/config.hpp>

#include <type_traits>
#include <vector>

namespace pleach::detail {

template <class T>
[[gnu::noinline]] void grow(std::vector<T>& stack) {
  stack.reserve(2 * stack.size() + 16);
}

// `push_back`, for a small struct in an inner loop. Told that there is room, a compiler writes the
// members in place; otherwise it builds the struct and then copies it, which stalls the processor.
template <class T>
[[gnu::always_inline]] inline void push(std::vector<T>& stack, std::type_identity_t<T> element) {
  if (stack.size() == stack.capacity()) [[unlikely]] {
    detail::grow(stack);
  }
  if (stack.size() == stack.capacity()) {
    __builtin_unreachable();
  }
  stack.push_back(element);
}

}  // namespace pleach::detail

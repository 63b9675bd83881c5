// The two ways in which the engine manages a vector's capacity.
#pragma once

#include <pleach/detail/config.hpp>

#include <vector>

namespace pleach::detail {

// After this, one `push_back` cannot fail.
template <class T>
void make_room(std::vector<T>& list) {
  if (list.size() == list.capacity()) [[unlikely]] {
    list.reserve(2 * list.size() + 16);
  }
}

// Unlike `shrink_to_fit`, it always does so, or else throws and changes nothing.
template <class T>
void give_back_room(std::vector<T>& list) {
  if (list.size() != list.capacity()) {
    std::vector<T>(list).swap(list);
  }
}

}  // namespace pleach::detail

// One diagnostic, with its type erased.
#pragma once

#include <pleach/detail/type_name.hpp>

#include <utility>

namespace pleach::detail {

// The last of a run's stands for all of them. Such a list never changes, so a scenario can share
// it.
struct Emitted {
  explicit Emitted(const TypeId& own_type) : type{own_type} {}
  Emitted(const Emitted&) = delete;
  Emitted& operator=(const Emitted&) = delete;
  virtual ~Emitted() = default;

  const TypeId& type;
  const Emitted* earlier = nullptr;  // of the same run; this is one of its owners
  mutable std::size_t owners = 1;

  // While its query runs: the depth of that, and the last that any query below it has emitted.
  std::size_t depth = 0;
  const Emitted* below = nullptr;
};

inline void intrusive_ptr_add_ref(const Emitted* last) noexcept { ++last->owners; }

// Once it is inlined, g++ takes two releases of one count for a use after free.
[[gnu::noinline]] inline void intrusive_ptr_release(const Emitted* last) noexcept {
  while (last != nullptr && --last->owners == 0) {
    const Emitted* const earlier = last->earlier;
    delete last;
    last = earlier;
  }
}

// The last of one type in a list, or null.
inline const Emitted* last_of_type(const Emitted* last, const TypeId& type) {
  while (last != nullptr && last->type != type) {
    last = last->earlier;
  }
  return last;
}

template <class T>
struct EmittedValue final : Emitted {
  explicit EmittedValue(T& given) : Emitted{type_id<T>()}, value(std::move(given)) {}

  T value;
};

template <class Diagnostic>
const Diagnostic& emitted_as(const Emitted& emitted) {
  return static_cast<const EmittedValue<Diagnostic>&>(emitted).value;
}

}  // namespace pleach::detail

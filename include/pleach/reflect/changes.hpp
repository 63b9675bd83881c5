// How a struct differs from its older selves, so that what they saved still loads. Each macro
// follows the struct, in its namespace and its header. A struct takes up to 128 of them.
#pragma once

#include <pleach/detail/config.hpp>

#include <array>
#include <span>
#include <string_view>
#include <type_traits>

/// Files may lack this field. It then keeps the value that it has in `T{}`.
#define PLEACH_ADDED(T, field) PLEACH_DETAIL_CHANGE(T, #field, "")

/// Files may have this field under the name `old`, a string. Say so once for each former name.
#define PLEACH_RENAMED(T, field, old) PLEACH_DETAIL_CHANGE(T, #field, old)

/// Files may have a field named `old`, a string, whose value is passed over.
#define PLEACH_REMOVED(T, old) PLEACH_DETAIL_CHANGE(T, "", old)

// Each declares one more overload, which returns the list of the one before with a change added.
#define PLEACH_DETAIL_CHANGE(T, field, old)                                                     \
  [[maybe_unused]] constexpr auto pleach_changes(                                               \
      ::std::type_identity<T>,                                                                  \
      ::pleach::detail::UpTo<PLEACH_DETAIL_CHANGES(T).size() + 1> pleach_up_to) {               \
    return ::pleach::detail::with_change(                                                       \
        pleach_changes(::std::type_identity<T>{}, pleach_up_to.fewer()), {field, old});         \
  }                                                                                             \
  static_assert(::pleach::detail::finds_changes<T, PLEACH_DETAIL_CHANGES(T).size()>,            \
                "pleach: put PLEACH_ADDED, PLEACH_RENAMED and PLEACH_REMOVED in the namespace " \
                "that declares the struct")
#define PLEACH_DETAIL_CHANGES(T)            \
  pleach_changes(::std::type_identity<T>{}, \
                 ::pleach::detail::UpTo<::pleach::detail::most_changes>{})

namespace pleach::detail {

struct Change {
  std::string_view field;     // empty if it was removed
  std::string_view old_name;  // empty if it was added
};

inline constexpr std::size_t most_changes = 128;

// As an argument, it chooses the overload with the most changes, up to `N`.
template <std::size_t N>
struct UpTo : UpTo<N - 1> {
  static constexpr UpTo<N - 1> fewer() { return {}; }
};
template <>
struct UpTo<0> {};

template <class T>
constexpr std::array<Change, 0> pleach_changes(std::type_identity<T>, UpTo<0>) {
  return {};
}

template <std::size_t N>
constexpr std::array<Change, N + 1> with_change(const std::array<Change, N>& before, Change last) {
  static_assert(N < most_changes, "pleach: a struct takes at most 128 changes; drop the oldest");
  std::array<Change, N + 1> all{};
  for (std::size_t i = 0; i != N + 1; ++i) {
    all[i] = i != N ? before[i] : last;
  }
  return all;
}

template <class T, std::size_t N>
inline constexpr bool finds_changes =
    std::is_same_v<decltype(pleach_changes(std::type_identity<T>{}, UpTo<N>{})),
                   std::array<Change, N>>;

template <class T, std::size_t N = most_changes>
inline constexpr auto changes_of = pleach_changes(std::type_identity<T>{}, UpTo<N>{});

constexpr bool was_added(std::span<const Change> changes, std::string_view field) {
  for (const Change& change : changes) {
    if (change.field == field && change.old_name.empty()) {
      return true;
    }
  }
  return false;
}

// What became of the field that had this name, or null if nothing is said of it.
constexpr const Change* find_change(std::span<const Change> changes, std::string_view old_name) {
  for (const Change& change : changes) {
    if (change.old_name == old_name && !old_name.empty()) {
      return &change;
    }
  }
  return nullptr;
}

}  // namespace pleach::detail

// Enums whose values go by name.
#pragma once

#include <pleach/detail/numbers.hpp>

#include <array>
#include <span>

/// Names the enumerators of `T`, after it and in its namespace. They are then printed, parsed,
/// saved and digested by name, so their numbers may change. Of two names for one value, the first
/// is written and both are read. A value with no name goes by its number.
#define PLEACH_ENUM(T, ...)                                                     \
  [[maybe_unused]] constexpr auto pleach_enumerators(::std::type_identity<T>) { \
    using enum T;                                                               \
    return ::pleach::detail::name_enumerators<T>(#__VA_ARGS__, {__VA_ARGS__});  \
  }                                                                             \
  static_assert(::pleach::detail::NamedEnum<T>,                                 \
                "pleach: put PLEACH_ENUM in the namespace that declares the enum, before any use")

namespace pleach::detail {

struct Enumerator {
  std::string_view name;
  WidestUnsigned bits = 0;
};

// `names` is the text of the list of `values`.
template <class T, std::size_t N>
constexpr std::array<Enumerator, N> name_enumerators(std::string_view names, const T (&values)[N]) {
  std::array<Enumerator, N> named{};
  for (std::size_t i = 0; i != N; ++i) {
    names.remove_prefix(names.find_first_not_of(", "));
    named[i] = {names.substr(0, names.find_first_of(", ")), detail::stored_bits(values[i])};
    names.remove_prefix(named[i].name.size());
  }
  return named;
}

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires {
  pleach_enumerators(std::type_identity<T>{});
};

template <NamedEnum T>
inline constexpr auto enumerators_of = pleach_enumerators(std::type_identity<T>{});

// Empty if the value has none.
constexpr std::string_view enumerator_name(std::span<const Enumerator> all, WidestUnsigned bits) {
  for (const Enumerator& each : all) {
    if (each.bits == bits) {
      return each.name;
    }
  }
  return {};
}

constexpr const Enumerator* find_enumerator(std::span<const Enumerator> all,
                                            std::string_view name) {
  for (const Enumerator& each : all) {
    if (each.name == name) {
      return &each;
    }
  }
  return nullptr;
}

}  // namespace pleach::detail

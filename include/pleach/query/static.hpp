#pragma once

#include <pleach/reflect/equal.hpp>
#include <pleach/reflect/hash.hpp>
#include <pleach/reflect/text.hpp>

namespace pleach {

/// A view or pointer, or a struct that holds some, with the promise that what it refers to lasts as
/// long as any copy of it and never changes, as a string literal does. An engine takes it without a
/// warning, and compares it as it would any value: `Static<std::string_view>` by its text.
template <class T>
struct Static {
  Static() = default;

  /// Wraps whatever converts to a `T`.
  template <class Given = T>
  requires(!std::is_same_v<std::remove_cvref_t<Given>, Static> &&
           std::is_convertible_v<Given, T>) constexpr Static(Given&& given)
      : value(std::forward<Given>(given)) {}

  /// Passes for its value.
  constexpr operator const T&() const { return value; }

  friend bool operator==(const Static& a, const Static& b) {
    if constexpr (detail::shape_of<T> == detail::Shape::borrowed && std::equality_comparable<T>) {
      return a.value == b.value;
    } else {
      return detail::equal_values(a.value, b.value);
    }
  }

  T value{};  ///< What it wraps.
};

/// Makes a `Static` a field type, and so a key.
template <class T>
struct Leaf<Static<T>> {
  /// The hash of its value.
  static std::size_t hash(const Static<T>& given) requires detail::LeafWithHash<T> {
    return detail::leaf_hash(given.value);
  }

  /// The text of its value.
  static std::string text(const Static<T>& given) {
    detail::Printer out;
    detail::print(out, given.value);
    return std::move(out).finish();
  }
};

}  // namespace pleach

#pragma once

#include <pleach/persist/linkage.hpp>
#include <pleach/reflect/error.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace pleach::tensor {

/// What a tensor holds. The numbers are those of ONNX, so they stay fixed as types are added.
enum class ElementType : std::uint8_t {
  float32 = 1,
  uint8 = 2,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  float64 = 11,
};

namespace detail {

constexpr ElementType element_type_of(std::type_identity<float>) { return ElementType::float32; }
constexpr ElementType element_type_of(std::type_identity<double>) { return ElementType::float64; }
constexpr ElementType element_type_of(std::type_identity<bool>) { return ElementType::boolean; }
constexpr ElementType element_type_of(std::type_identity<std::uint8_t>) {
  return ElementType::uint8;
}
constexpr ElementType element_type_of(std::type_identity<std::int32_t>) {
  return ElementType::int32;
}
constexpr ElementType element_type_of(std::type_identity<std::int64_t>) {
  return ElementType::int64;
}

}  // namespace detail

/// A C++ type that a tensor can hold.
template <class T>
concept Element = requires {
  detail::element_type_of(std::type_identity<T>{});
};

/// The `ElementType` that stands for `T`.
template <Element T>
inline constexpr ElementType element_type_of = detail::element_type_of(std::type_identity<T>{});

/// Returns `function(T{})` for the `T` that `type` stands for. Throws `Error` if there is none.
template <class Function>
decltype(auto) dispatch(ElementType type, Function&& function) {
  switch (type) {
    case ElementType::float32:
      return function(float{});
    case ElementType::uint8:
      return function(std::uint8_t{});
    case ElementType::int32:
      return function(std::int32_t{});
    case ElementType::int64:
      return function(std::int64_t{});
    case ElementType::boolean:
      return function(bool{});
    case ElementType::float64:
      return function(double{});
  }
  throw Error("there is no element type " + std::to_string(static_cast<int>(type)));
}

/// NumPy's name for the type, such as "float32" or "bool". Never throws.
std::string_view name_of(ElementType type) noexcept;

}  // namespace pleach::tensor

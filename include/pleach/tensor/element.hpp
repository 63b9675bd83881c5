#pragma once

#include <pleach/persist/linkage.hpp>
#include <pleach/reflect/error.hpp>
#include <pleach/tensor/half.hpp>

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
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  bfloat16 = 16,
};

namespace detail {

// clang-format off
constexpr ElementType element_type_of(std::type_identity<float>) { return ElementType::float32; }
constexpr ElementType element_type_of(std::type_identity<double>) { return ElementType::float64; }
constexpr ElementType element_type_of(std::type_identity<Float16>) { return ElementType::float16; }
constexpr ElementType element_type_of(std::type_identity<BFloat16>) { return ElementType::bfloat16; }
constexpr ElementType element_type_of(std::type_identity<bool>) { return ElementType::boolean; }
constexpr ElementType element_type_of(std::type_identity<std::int8_t>) { return ElementType::int8; }
constexpr ElementType element_type_of(std::type_identity<std::int16_t>) { return ElementType::int16; }
constexpr ElementType element_type_of(std::type_identity<std::int32_t>) { return ElementType::int32; }
constexpr ElementType element_type_of(std::type_identity<std::int64_t>) { return ElementType::int64; }
constexpr ElementType element_type_of(std::type_identity<std::uint8_t>) { return ElementType::uint8; }
constexpr ElementType element_type_of(std::type_identity<std::uint16_t>) { return ElementType::uint16; }
constexpr ElementType element_type_of(std::type_identity<std::uint32_t>) { return ElementType::uint32; }
constexpr ElementType element_type_of(std::type_identity<std::uint64_t>) { return ElementType::uint64; }
// clang-format on

}  // namespace detail

/// A C++ type that a tensor can hold.
template <class T>
concept Element = requires {
  detail::element_type_of(std::type_identity<T>{});
};

/// The `ElementType` that stands for `T`.
template <Element T>
inline constexpr ElementType element_type_of = detail::element_type_of(std::type_identity<T>{});

/// NumPy's name for the type, such as "float32" or "bool". Never throws.
std::string_view name_of(ElementType type) noexcept;

/// Returns `function(T{})` for the `T` that `type` stands for, among the six that kernels compute
/// in. Throws `Error` for any other.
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
    default:
      throw Error(name_of(type) == "unknown"
                      ? "there is no element type " + std::to_string(static_cast<int>(type))
                      : "the element type " + std::string{name_of(type)} +
                            " is not supported here");
  }
}

/// The same among all the element types.
template <class Function>
decltype(auto) dispatch_any(ElementType type, Function&& function) {
  switch (type) {
    case ElementType::float16:
      return function(Float16{});
    case ElementType::bfloat16:
      return function(BFloat16{});
    case ElementType::int8:
      return function(std::int8_t{});
    case ElementType::int16:
      return function(std::int16_t{});
    case ElementType::uint16:
      return function(std::uint16_t{});
    case ElementType::uint32:
      return function(std::uint32_t{});
    case ElementType::uint64:
      return function(std::uint64_t{});
    default:
      return dispatch(type, function);
  }
}

}  // namespace pleach::tensor

#include <pleach/tensor/element.hpp>

#include <array>

namespace pleach::tensor {

std::string_view name_of(ElementType type) noexcept {
  // By ONNX's numbers.
  constexpr std::array<std::string_view, 17> names{
      "",     "float32", "uint8",   "int8",   "uint16", "int16", "int32", "int64",   "",
      "bool", "float16", "float64", "uint32", "uint64", "",      "",      "bfloat16"};
  const auto number = static_cast<std::size_t>(type);
  return number < names.size() && !names[number].empty() ? names[number] : "unknown";
}

}  // namespace pleach::tensor

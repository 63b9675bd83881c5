#include "onnx/data.hpp"

#include "tensor/widening.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace pleach::onnx {
namespace {

using tensor::Tensor;

// By ONNX's numbers, from 1.
constexpr auto element_facts = std::to_array<ElementFacts>({
    {"float32", 32, true},   {"uint8", 8, false},         {"int8", 8, false},
    {"uint16", 16, false},   {"int16", 16, false},        {"int32", 32, false},
    {"int64", 64, false},    {"string", 0, false},        {"bool", 8, false},
    {"float16", 16, true},   {"float64", 64, true},       {"uint32", 32, false},
    {"uint64", 64, false},   {"complex64", 64, true},     {"complex128", 128, true},
    {"bfloat16", 16, true},  {"float8e4m3fn", 8, true},   {"float8e4m3fnuz", 8, true},
    {"float8e5m2", 8, true}, {"float8e5m2fnuz", 8, true}, {"uint4", 4, false},
    {"int4", 4, false},      {"float4e2m1", 4, true},     {"float8e8m0", 8, true},
    {"uint2", 2, false},     {"int2", 2, false},
});

// An index is one offset, or one coordinate for each axis.
std::int64_t offset_of(std::span<const std::int64_t> index, const tensor::Shape& sizes) {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= sizes[axis]) {
      throw Error("the index " + std::to_string(index[axis]) +
                  " of a sparse tensor is out of range");
    }
    offset = offset * sizes[axis] + index[axis];
  }
  return offset;
}

// The same bytes as other elements.
Tensor viewed(const Tensor& value, tensor::ElementType element, const tensor::Shape& shape) {
  return Tensor::from_bytes(element, shape, value.bytes(), std::make_shared<Tensor>(value));
}

Tensor densified(const Data& data, tensor::ElementType element) {
  const tensor::Shape sizes = data.indices->shape().size() == 1
                                  ? tensor::Shape{tensor::element_count(data.shape)}
                                  : data.shape;
  const std::span<const std::int64_t> indices = data.indices->elements<std::int64_t>();
  return dispatch_any(element, [&]<class T>(T) {
    const Tensor stored = viewed(data.elements, element,
                                 {std::ssize(data.elements.bytes()) / std::int64_t{sizeof(T)}});
    const std::span<const T> values = stored.elements<T>();
    if (indices.size() != values.size() * sizes.size()) {
      throw Error("a sparse tensor needs one index for each value");
    }
    return Tensor::build<T>(data.shape, [&](std::span<T> dense) {
      std::fill(dense.begin(), dense.end(), T{});
      for (std::size_t at = 0; at < values.size(); ++at) {
        dense[offset_of(indices.subspan(at * sizes.size()), sizes)] = values[at];
      }
    });
  });
}

}  // namespace

const ElementFacts* facts_of(std::int32_t element) {
  return element >= 1 && element <= std::ssize(element_facts) ? &element_facts[element - 1]
                                                              : nullptr;
}

std::string element_name(std::int32_t element) {
  if (element == 0) return "?";
  const ElementFacts* facts = facts_of(element);
  return facts != nullptr ? std::string{facts->name} : std::to_string(element);
}

std::optional<tensor::ElementType> runnable_element(std::int32_t element) {
  const auto type = static_cast<tensor::ElementType>(element);
  if (static_cast<std::int32_t>(type) != element || name_of(type) == "unknown") return std::nullopt;
  return type;
}

std::optional<tensor::ElementType> held_element(std::int32_t element) {
  const auto type = runnable_element(element);
  return type && widened(*type) == *type ? type : std::nullopt;
}

Data to_data(Tensor value) {
  const auto element = static_cast<std::int32_t>(value.element_type());
  if (held_element(element)) return {element, value.shape(), std::move(value)};
  return {element, value.shape(),
          viewed(value, tensor::ElementType::uint8, {std::ssize(value.bytes())})};
}

const Tensor* plain_tensor(const Data& data) {
  return held_element(data.element) && !data.indices ? &data.elements : nullptr;
}

const Tensor* constant_in(const Value& value) {
  const auto fixed = as<Initializer>(value);
  return fixed ? plain_tensor(fixed->data) : nullptr;
}

std::optional<tensor::Integers> list_in(const Node& node, std::string_view attribute,
                                        std::size_t input) {
  if (const auto* listed = node.find<tensor::Integers>(attribute)) return *listed;
  const Tensor* known = has_input(node, input) ? constant_in(node.inputs[input]) : nullptr;
  if (known == nullptr || known->element_type() != tensor::ElementType::int64) return std::nullopt;
  const std::span<const std::int64_t> list = known->elements<std::int64_t>();
  return tensor::Integers{list.begin(), list.end()};
}

Tensor to_tensor(const Data& data) {
  const auto element = runnable_element(data.element);
  if (!element) throw Error("the element type " + element_name(data.element) + " is not supported");
  if (data.indices) return densified(data, *element);
  return held_element(data.element) ? data.elements : viewed(data.elements, *element, data.shape);
}

}  // namespace pleach::onnx

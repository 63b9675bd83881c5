#pragma once

#include "onnx/graph.hpp"

#include <optional>
#include <string>

// Tensors and types of every element type that ONNX has.

namespace pleach::onnx {

inline constexpr std::int32_t string_element = 8;

/// What ONNX defines for an element type.
struct ElementFacts {
  std::string_view name;
  /// 0 for strings.
  int bits;
  bool is_floating;
};

/// Null for a type that is not known.
const ElementFacts* facts_of(std::int32_t element);

/// Such as "float16".
std::string element_name(std::int32_t element);

/// The element type of the tensor layer, if it has this one.
std::optional<tensor::ElementType> runnable_element(std::int32_t element);

/// The same for the six types that `Data` holds as themselves. Digests depend on which those are.
std::optional<tensor::ElementType> held_element(std::int32_t element);

Data to_data(tensor::Tensor value);

/// The tensor, if it is dense and of one of those six types; otherwise null.
const tensor::Tensor* plain_tensor(const Data& data);

/// The same for an initializer, and null for any other value.
const tensor::Tensor* constant_in(const Value& value);

/// Whether a value is an initializer that belongs in a data file.
inline bool is_external(const Value& value) {
  const auto fixed = as<Initializer>(value);
  return fixed && fixed->data.is_external;
}

/// Whether an integer attribute is there, and is not 0.
inline bool is_set(const Node& node, std::string_view attribute) {
  const auto* flag = node.find<std::int64_t>(attribute);
  return flag != nullptr && *flag != 0;
}

/// A list that is an attribute in some opsets and an input in others, if it is there and constant.
std::optional<tensor::Integers> list_in(const Node& node, std::string_view attribute,
                                        std::size_t input);

inline bool is_dense_and_runnable(const Data& data) {
  return !data.indices && runnable_element(data.element);
}

/// The tensor, made dense. Throws `Error` if Pleach does not have its type. A few bytes can claim
/// any size for a sparse one, so the caller bounds that first.
tensor::Tensor to_tensor(const Data& data);

}  // namespace pleach::onnx

#pragma once

#include <pleach/tensor/dsl.hpp>

#include "onnx/opset/opset.hpp"

#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>

// How operators were spelt in each opset. The tensor layer knows only the newest form.

namespace pleach::onnx {

/// An attribute that only some opsets have. With `last` at 0 it is Pleach's own, and none has it.
struct Lifetime {
  std::string_view op;
  std::string_view attribute;
  std::int64_t first;
  std::int64_t last;
};

/// What to do to an operator in the opsets from `first` to `last`.
struct Upgrade {
  std::string_view op;
  std::int64_t first;
  std::int64_t last;
  void (*apply)(Factory&, tensor::Operation&);
};

/// The history of a family of operators. Upgrades apply in the order listed.
struct History {
  std::span<const Lifetime> lifetimes;
  std::span<const Upgrade> upgrades;
};

History layout_history();
History math_history();

/// `consumed_inputs` allowed an operator to work in place, and never changed a result.
inline void drop_in_place_hint(Factory&, tensor::Operation& operation) {
  operation.attributes.erase("consumed_inputs");
}

inline void refuse_second_input(Factory&, tensor::Operation& operation) {
  if (operation.inputs.size() > 1) throw Error("it has only one input in this opset");
}

inline tensor::Expr list_constant(Factory& nodes, const tensor::Integers& list) {
  return constant(nodes, tensor::Tensor::of<std::int64_t>({std::ssize(list)}, list));
}

/// Makes a list attribute the last input. It never becomes the first, which is the data.
inline void move_to_input(Factory& nodes, tensor::Operation& operation,
                          const std::string& attribute) {
  if (operation.inputs.empty()) throw Error("it has no input");
  const auto entry = operation.attributes.extract(attribute);
  const auto* list = entry ? std::get_if<tensor::Integers>(&entry.mapped()) : nullptr;
  if (list == nullptr) {
    throw Error("the attribute " + attribute + ", a list of integers, is required");
  }
  operation.inputs.push_back(list_constant(nodes, *list));
}

/// For an operator with one input, whose `axes` became an optional second.
inline void move_any_axes_to_input(Factory& nodes, tensor::Operation& operation) {
  refuse_second_input(nodes, operation);
  if (operation.attributes.contains("axes")) move_to_input(nodes, operation, "axes");
}

}  // namespace pleach::onnx

#include "onnx/opset/history.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace pleach::onnx {
namespace {

using tensor::Operation;

// clang-format off
constexpr std::array lifetimes = {
    Lifetime{"Add", "axis", 1, 6},
    Lifetime{"Add", "broadcast", 1, 6},
    Lifetime{"And", "axis", 1, 6},
    Lifetime{"And", "broadcast", 1, 6},
    Lifetime{"ArgMax", "select_last_index", 12, newest_opset},
    Lifetime{"ArgMin", "select_last_index", 12, newest_opset},
    Lifetime{"AveragePool", "ceil_mode", 10, newest_opset},
    Lifetime{"AveragePool", "count_include_pad", 7, newest_opset},
    Lifetime{"AveragePool", "dilations", 19, newest_opset},
    Lifetime{"BatchNormalization", "is_test", 1, 6},
    Lifetime{"BatchNormalization", "spatial", 1, 8},
    Lifetime{"BatchNormalization", "training_mode", 14, newest_opset},
    Lifetime{"Cast", "round_mode", 24, newest_opset},
    Lifetime{"Cast", "saturate", 19, newest_opset},
    Lifetime{"Clip", "max", 1, 10},
    Lifetime{"Clip", "min", 1, 10},
    Lifetime{"Div", "axis", 1, 6},
    Lifetime{"Div", "broadcast", 1, 6},
    Lifetime{"Dropout", "is_test", 1, 6},
    Lifetime{"Dropout", "numeric_mask", 1, 0},
    Lifetime{"Dropout", "ratio", 1, 11},
    Lifetime{"Dropout", "seed", 12, newest_opset},
    Lifetime{"Equal", "axis", 1, 6},
    Lifetime{"Equal", "broadcast", 1, 6},
    Lifetime{"Gemm", "broadcast", 1, 6},
    Lifetime{"Greater", "axis", 1, 6},
    Lifetime{"Greater", "broadcast", 1, 6},
    Lifetime{"GroupNormalization", "per_group", 1, 0},
    Lifetime{"Hardmax", "flatten", 1, 0},
    Lifetime{"Less", "axis", 1, 6},
    Lifetime{"Less", "broadcast", 1, 6},
    Lifetime{"LogSoftmax", "flatten", 1, 0},
    Lifetime{"MaxPool", "ceil_mode", 10, newest_opset},
    Lifetime{"MaxPool", "dilations", 10, newest_opset},
    Lifetime{"MaxPool", "storage_order", 8, newest_opset},
    Lifetime{"Mul", "axis", 1, 6},
    Lifetime{"Mul", "broadcast", 1, 6},
    Lifetime{"Or", "axis", 1, 6},
    Lifetime{"Or", "broadcast", 1, 6},
    Lifetime{"PRelu", "per_channel", 1, 0},
    Lifetime{"Pow", "axis", 1, 6},
    Lifetime{"Pow", "broadcast", 1, 6},
    Lifetime{"ReduceL1", "axes", 1, 17},
    Lifetime{"ReduceL1", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceL2", "axes", 1, 17},
    Lifetime{"ReduceL2", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceLogSum", "axes", 1, 17},
    Lifetime{"ReduceLogSum", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceLogSumExp", "axes", 1, 17},
    Lifetime{"ReduceLogSumExp", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceMax", "axes", 1, 17},
    Lifetime{"ReduceMax", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceMean", "axes", 1, 17},
    Lifetime{"ReduceMean", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceMin", "axes", 1, 17},
    Lifetime{"ReduceMin", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceProd", "axes", 1, 17},
    Lifetime{"ReduceProd", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"ReduceSum", "axes", 1, 12},
    Lifetime{"ReduceSum", "noop_with_empty_axes", 13, newest_opset},
    Lifetime{"ReduceSumSquare", "axes", 1, 17},
    Lifetime{"ReduceSumSquare", "noop_with_empty_axes", 18, newest_opset},
    Lifetime{"Softmax", "flatten", 1, 0},
    Lifetime{"Sub", "axis", 1, 6},
    Lifetime{"Sub", "broadcast", 1, 6},
    Lifetime{"TopK", "k", 1, 9},
    Lifetime{"Xor", "axis", 1, 6},
    Lifetime{"Xor", "broadcast", 1, 6},
};
// clang-format on

// Removes an attribute and gives its value, or else `otherwise`.
template <class T>
T take(Operation& operation, const std::string& attribute, T otherwise) {
  const auto entry = operation.attributes.extract(attribute);
  if (!entry) return otherwise;
  if (const T* value = std::get_if<T>(&entry.mapped())) return *value;
  throw Error("the attribute " + attribute + " has the wrong type");
}

void default_to_no_broadcast(Factory&, Operation& operation) {
  operation.attributes.try_emplace("broadcast", 0);
}

void refuse_indices(Factory&, Operation& operation) {
  if (operation.output_count > 1) throw Error("it has only one output before opset 8");
}

void require_test_mode(Factory&, Operation& operation) {
  if (take<std::int64_t>(operation, "is_test", 0) == 0) {
    throw Error("training mode is not supported; before opset 7, is_test must be 1");
  }
}

// Before opset 7 the statistics were vectors either way, and `spatial` bore only on training.
void drop_spatial(Factory&, Operation& operation) { take<std::int64_t>(operation, "spatial", 1); }

void number_element_type(Factory&, Operation& operation) {
  using enum tensor::ElementType;
  constexpr std::array names = {std::pair{"FLOAT", float32},   std::pair{"DOUBLE", float64},
                                std::pair{"INT32", int32},     std::pair{"INT64", int64},
                                std::pair{"UINT8", uint8},     std::pair{"BOOL", boolean},
                                std::pair{"FLOAT16", float16}, std::pair{"INT8", int8}};
  const auto to = take<std::string>(operation, "to", "");
  const auto found =
      std::find_if(names.begin(), names.end(), [&](const auto& each) { return to == each.first; });
  if (found == names.end()) throw Error("a cast to " + to_text(to) + " is not supported");
  operation.attributes.emplace("to", static_cast<std::int64_t>(found->second));
}

// The defaults are the limits of float even for an input of doubles.
void default_to_float_bounds(Factory&, Operation& operation) {
  operation.attributes.try_emplace("min", std::numeric_limits<float>::lowest());
  operation.attributes.try_emplace("max", std::numeric_limits<float>::max());
}

void make_mask_numeric(Factory&, Operation& operation) {
  if (operation.output_count > 1) operation.attributes.emplace("numeric_mask", 1);
}

void move_ratio_to_input(Factory& nodes, Operation& operation) {
  refuse_second_input(nodes, operation);
  constexpr float usual = 0.5F;
  const float ratio = take(operation, "ratio", usual);
  if (ratio == usual || operation.inputs.empty()) return;
  operation.inputs.push_back(constant(nodes, tensor::Tensor::of<float>({}, {ratio})));
}

void require_addend(Factory&, Operation& operation) {
  if (operation.inputs.size() < 3) throw Error("it has 3 inputs before opset 11");
}

void lay_slopes_along_channels(Factory&, Operation& operation) {
  operation.attributes.emplace("per_channel", 1);
}

void scale_by_group(Factory&, Operation& operation) {
  operation.attributes.emplace("per_group", 1);
}

// It said whether the first output is wanted, as that output's name does.
void drop_sequence_hint(Factory&, Operation& operation) {
  operation.attributes.erase("output_sequence");
}

void move_count_to_input(Factory& nodes, Operation& operation) {
  refuse_second_input(nodes, operation);
  if (!operation.attributes.contains("k")) throw Error("the attribute k is required");
  operation.inputs.push_back(list_constant(nodes, {take<std::int64_t>(operation, "k", 0)}));
}

// From the last axis there is nothing to flatten.
void flatten_from_axis(Factory&, Operation& operation) {
  const auto axis = take<std::int64_t>(operation, "axis", 1);
  operation.attributes.emplace("axis", axis);
  if (axis != -1) operation.attributes.emplace("flatten", 1);
}

// clang-format off
constexpr std::array upgrades = {
    Upgrade{"Abs", 1, 5, drop_in_place_hint},
    Upgrade{"Add", 1, 5, drop_in_place_hint},
    Upgrade{"Add", 1, 6, default_to_no_broadcast},
    Upgrade{"And", 1, 6, default_to_no_broadcast},
    Upgrade{"BatchNormalization", 1, 5, drop_in_place_hint},
    Upgrade{"BatchNormalization", 1, 6, require_test_mode},
    Upgrade{"BatchNormalization", 1, 6, drop_spatial},
    Upgrade{"Cast", 1, 5, number_element_type},
    Upgrade{"Ceil", 1, 5, drop_in_place_hint},
    Upgrade{"Clip", 1, 5, drop_in_place_hint},
    Upgrade{"Clip", 1, 10, refuse_second_input},
    Upgrade{"Clip", 6, 10, default_to_float_bounds},
    Upgrade{"Div", 1, 5, drop_in_place_hint},
    Upgrade{"Div", 1, 6, default_to_no_broadcast},
    Upgrade{"Dropout", 1, 5, drop_in_place_hint},
    Upgrade{"Dropout", 1, 6, require_test_mode},
    Upgrade{"Dropout", 1, 9, make_mask_numeric},
    Upgrade{"Dropout", 1, 11, move_ratio_to_input},
    Upgrade{"Elu", 1, 5, drop_in_place_hint},
    Upgrade{"Equal", 1, 6, default_to_no_broadcast},
    Upgrade{"Exp", 1, 5, drop_in_place_hint},
    Upgrade{"Floor", 1, 5, drop_in_place_hint},
    Upgrade{"GRU", 1, 6, drop_sequence_hint},
    Upgrade{"Gemm", 1, 6, default_to_no_broadcast},
    Upgrade{"Gemm", 1, 10, require_addend},
    Upgrade{"Greater", 1, 6, default_to_no_broadcast},
    Upgrade{"GroupNormalization", 1, 20, scale_by_group},
    Upgrade{"HardSigmoid", 1, 5, drop_in_place_hint},
    Upgrade{"Hardmax", 1, 12, flatten_from_axis},
    Upgrade{"InstanceNormalization", 1, 5, drop_in_place_hint},
    Upgrade{"LSTM", 1, 6, drop_sequence_hint},
    Upgrade{"LeakyRelu", 1, 5, drop_in_place_hint},
    Upgrade{"Less", 1, 6, default_to_no_broadcast},
    Upgrade{"Log", 1, 5, drop_in_place_hint},
    Upgrade{"LogSoftmax", 1, 12, flatten_from_axis},
    Upgrade{"Max", 1, 5, drop_in_place_hint},
    Upgrade{"MaxPool", 1, 7, refuse_indices},
    Upgrade{"Mean", 1, 5, drop_in_place_hint},
    Upgrade{"Min", 1, 5, drop_in_place_hint},
    Upgrade{"Mul", 1, 5, drop_in_place_hint},
    Upgrade{"Mul", 1, 6, default_to_no_broadcast},
    Upgrade{"Neg", 1, 5, drop_in_place_hint},
    Upgrade{"Or", 1, 6, default_to_no_broadcast},
    Upgrade{"PRelu", 1, 5, drop_in_place_hint},
    Upgrade{"PRelu", 1, 6, lay_slopes_along_channels},
    Upgrade{"Pow", 1, 6, default_to_no_broadcast},
    Upgrade{"RNN", 1, 6, drop_sequence_hint},
    Upgrade{"Reciprocal", 1, 5, drop_in_place_hint},
    Upgrade{"ReduceL1", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceL2", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceLogSum", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceLogSumExp", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceMax", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceMean", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceMin", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceProd", 1, 17, move_any_axes_to_input},
    Upgrade{"ReduceSum", 1, 12, move_any_axes_to_input},
    Upgrade{"ReduceSumSquare", 1, 17, move_any_axes_to_input},
    Upgrade{"Relu", 1, 5, drop_in_place_hint},
    Upgrade{"Selu", 1, 5, drop_in_place_hint},
    Upgrade{"Sigmoid", 1, 5, drop_in_place_hint},
    Upgrade{"Softmax", 1, 12, flatten_from_axis},
    Upgrade{"Sqrt", 1, 5, drop_in_place_hint},
    Upgrade{"Sub", 1, 5, drop_in_place_hint},
    Upgrade{"Sub", 1, 6, default_to_no_broadcast},
    Upgrade{"Sum", 1, 5, drop_in_place_hint},
    Upgrade{"Tanh", 1, 5, drop_in_place_hint},
    Upgrade{"TopK", 1, 9, move_count_to_input},
    Upgrade{"Xor", 1, 6, default_to_no_broadcast},
};
// clang-format on

}  // namespace

History math_history() { return {lifetimes, upgrades}; }

}  // namespace pleach::onnx

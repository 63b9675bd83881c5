#include "onnx/opset/history.hpp"
#include "tensor/widening.hpp"

#include <array>
#include <cmath>

namespace pleach::onnx {
namespace {

using tensor::Operation;

constexpr std::array lifetimes = {
    Lifetime{"Pad", "paddings", 1, 1},
    Lifetime{"Pad", "pads", 2, 10},
    Lifetime{"Pad", "value", 1, 10},
    Lifetime{"Range", "stash_type", 27, newest_opset},
    Lifetime{"Reshape", "allowzero", 14, newest_opset},
    Lifetime{"Reshape", "shape", 1, 4},
    Lifetime{"Resize", "antialias", 18, newest_opset},
    Lifetime{"Resize", "axes", 18, newest_opset},
    Lifetime{"Resize", "ceil_when_shrinking", 1, 0},
    Lifetime{"Resize", "coordinate_transformation_mode", 11, newest_opset},
    Lifetime{"Resize", "cubic_coeff_a", 11, newest_opset},
    Lifetime{"Resize", "exclude_outside", 11, newest_opset},
    Lifetime{"Resize", "extrapolation_value", 11, newest_opset},
    Lifetime{"Resize", "keep_aspect_ratio_policy", 18, newest_opset},
    Lifetime{"Resize", "nearest_mode", 11, newest_opset},
    Lifetime{"Shape", "end", 15, newest_opset},
    Lifetime{"Shape", "start", 15, newest_opset},
    Lifetime{"Slice", "axes", 1, 9},
    Lifetime{"Slice", "ends", 1, 9},
    Lifetime{"Slice", "starts", 1, 9},
    Lifetime{"Split", "num_outputs", 18, newest_opset},
    Lifetime{"Split", "split", 1, 12},
    Lifetime{"Squeeze", "axes", 1, 12},
    Lifetime{"Unsqueeze", "axes", 1, 12},
};

void move_shape_to_input(Factory& nodes, Operation& operation) {
  move_to_input(nodes, operation, "shape");
}

void move_axes_to_input(Factory& nodes, Operation& operation) {
  move_to_input(nodes, operation, "axes");
}

void move_split_to_input(Factory& nodes, Operation& operation) {
  if (operation.attributes.contains("split")) move_to_input(nodes, operation, "split");
}

// In opset 1 the sizes could be an input, which had the floating-point type of the data.
void make_sizes_integers(Factory& nodes, Operation& operation) {
  const auto sizes = operation.inputs.size() == 2 ? as<tensor::Constant>(operation.inputs[1])
                                                  : Ref<tensor::Constant>{};
  if (!sizes || sizes->value.shape().size() != 1) return;
  tensor::Integers list;
  const tensor::Tensor numbers = converted(sizes->value, tensor::ElementType::float64);
  for (const double size : numbers.elements<double>()) {
    if (std::trunc(size) != size || std::abs(size) > 0x1p53) {
      throw Error("the sizes must be whole numbers");
    }
    list.push_back(static_cast<std::int64_t>(size));
  }
  operation.inputs[1] = list_constant(nodes, list);
}

void require_sizes_or_count(Factory&, Operation& operation) {
  if (operation.inputs.size() < 2 && !operation.attributes.contains("num_outputs")) {
    throw Error("it needs the sizes or num_outputs from opset 18");
  }
}

void refuse_operator(Factory&, Operation&) { throw Error("it does not exist in this opset"); }

void default_to_second_axis(Factory&, Operation& operation) {
  operation.attributes.try_emplace("axis", 1);
}

void move_bounds_to_inputs(Factory& nodes, Operation& operation) {
  move_to_input(nodes, operation, "starts");
  move_to_input(nodes, operation, "ends");
  if (operation.attributes.contains("axes")) move_axes_to_input(nodes, operation);
}

void move_paddings_to_input(Factory& nodes, Operation& operation) {
  move_to_input(nodes, operation, "paddings");
}

void move_pads_to_input(Factory& nodes, Operation& operation) {
  move_to_input(nodes, operation, "pads");
}

void refuse_padded_axes(Factory&, Operation& operation) {
  if (operation.inputs.size() > 3) throw Error("it takes no axes before opset 18");
}

bool is_set_to(const Operation& operation, std::string_view attribute, std::string_view value) {
  const auto found = operation.attributes.find(attribute);
  if (found == operation.attributes.end()) return false;
  const auto* text = std::get_if<std::string>(&found->second);
  return text != nullptr && *text == value;
}

void refuse_option(const Operation& operation, const std::string& attribute,
                   const std::string& value) {
  if (is_set_to(operation, attribute, value)) {
    throw Error("the " + attribute + ' ' + value + " does not exist in this opset");
  }
}

void refuse_wrap(Factory&, Operation& operation) { refuse_option(operation, "mode", "wrap"); }

void refuse_symmetric(Factory&, Operation& operation) {
  refuse_option(operation, "coordinate_transformation_mode", "half_pixel_symmetric");
}

void refuse_half_pixel_for_nn(Factory&, Operation& operation) {
  refuse_option(operation, "coordinate_transformation_mode", "tf_half_pixel_for_nn");
}

// Opset 10 does not say where samples lie. This is what its test cases and ONNX Runtime do.
void spell_out_first_resize(Factory& nodes, Operation& operation) {
  if (operation.inputs.size() != 2) throw Error("it has two inputs in opset 10");
  refuse_option(operation, "mode", "cubic");
  operation.inputs.insert(operation.inputs.begin() + 1, constant(nodes, tensor::Tensor{}));
  operation.attributes.emplace("coordinate_transformation_mode", "asymmetric");
  if (is_set_to(operation, "mode", "linear")) return;
  operation.attributes.emplace("nearest_mode", "floor");
  operation.attributes.emplace("ceil_when_shrinking", 1);
}

void scatter_elements(Factory&, Operation& operation) { operation.name = "ScatterElements"; }

void upsample_by_resize(Factory& nodes, Operation& operation) {
  if (const auto entry = operation.attributes.extract("scales")) {
    const auto* scales = std::get_if<std::vector<float>>(&entry.mapped());
    if (scales == nullptr) throw Error("the attribute scales must be a list of floats");
    operation.inputs.push_back(
        constant(nodes, tensor::Tensor::of<float>({std::ssize(*scales)}, *scales)));
  }
  spell_out_first_resize(nodes, operation);
  operation.name = "Resize";
}

constexpr std::array upgrades = {
    Upgrade{"Concat", 1, 3, default_to_second_axis},
    Upgrade{"ConstantOfShape", 1, 8, refuse_operator},
    Upgrade{"Expand", 1, 7, refuse_operator},
    Upgrade{"Pad", 1, 10, refuse_second_input},
    Upgrade{"Pad", 1, 1, move_paddings_to_input},
    Upgrade{"Pad", 2, 10, move_pads_to_input},
    Upgrade{"Pad", 11, 17, refuse_padded_axes},
    Upgrade{"Pad", 1, 18, refuse_wrap},
    Upgrade{"Range", 1, 10, refuse_operator},
    Upgrade{"Reshape", 1, 4, drop_in_place_hint},
    Upgrade{"Reshape", 1, 4, move_shape_to_input},
    Upgrade{"Resize", 1, 9, refuse_operator},
    Upgrade{"Resize", 10, 10, spell_out_first_resize},
    Upgrade{"Resize", 11, 18, refuse_symmetric},
    Upgrade{"Resize", 13, newest_opset, refuse_half_pixel_for_nn},
    Upgrade{"Slice", 1, 9, refuse_second_input},
    Upgrade{"Slice", 1, 9, move_bounds_to_inputs},
    Upgrade{"Split", 1, 1, make_sizes_integers},
    Upgrade{"Split", 2, 12, refuse_second_input},
    Upgrade{"Split", 1, 12, move_split_to_input},
    Upgrade{"Split", 18, newest_opset, require_sizes_or_count},
    Upgrade{"Squeeze", 1, 12, move_any_axes_to_input},
    Upgrade{"Tile", 1, 5, refuse_operator},
    Upgrade{"Unsqueeze", 1, 12, move_axes_to_input},
    // These come last, so that no rule for the newer operator applies after them.
    Upgrade{"Scatter", 1, newest_opset, scatter_elements},
    Upgrade{"Upsample", 1, newest_opset, upsample_by_resize},
};

}  // namespace

History layout_history() { return {lifetimes, upgrades}; }

}  // namespace pleach::onnx

#include "onnx/opset/history.hpp"

#include <array>
#include <cmath>

namespace pleach::onnx {
namespace {

using tensor::Operation;

constexpr std::array lifetimes = {
    Lifetime{"Reshape", "allowzero", 14, newest_opset},
    Lifetime{"Split", "num_outputs", 18, newest_opset},
    Lifetime{"Split", "split", 1, 12},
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
  dispatch(sizes->value.element_type(), [&]<class T>(T) {
    for (const T element : sizes->value.elements<T>()) {
      const auto size = static_cast<double>(element);
      if (std::trunc(size) != size || std::abs(size) > 0x1p53) {
        throw Error("the sizes must be whole numbers");
      }
      list.push_back(static_cast<std::int64_t>(size));
    }
  });
  operation.inputs[1] = list_constant(nodes, list);
}

void require_sizes_or_count(Factory&, Operation& operation) {
  if (operation.inputs.size() < 2 && !operation.attributes.contains("num_outputs")) {
    throw Error("it needs the sizes or num_outputs from opset 18");
  }
}

constexpr std::array upgrades = {
    Upgrade{"Reshape", 1, 4, drop_in_place_hint},
    Upgrade{"Reshape", 1, 4, move_shape_to_input},
    Upgrade{"Split", 1, 1, make_sizes_integers},
    Upgrade{"Split", 2, 12, refuse_second_input},
    Upgrade{"Split", 1, 12, move_split_to_input},
    Upgrade{"Split", 18, newest_opset, require_sizes_or_count},
    Upgrade{"Unsqueeze", 1, 12, move_axes_to_input},
};

}  // namespace

History layout_history() { return {lifetimes, upgrades}; }

}  // namespace pleach::onnx

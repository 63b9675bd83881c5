#include "onnx/opset/history.hpp"

#include <array>

namespace pleach::onnx {
namespace {

using tensor::Operation;

constexpr std::array lifetimes = {
    Lifetime{"Add", "axis", 1, 6},
    Lifetime{"Add", "broadcast", 1, 6},
    Lifetime{"MaxPool", "ceil_mode", 10, newest_opset},
    Lifetime{"MaxPool", "dilations", 10, newest_opset},
    Lifetime{"MaxPool", "storage_order", 8, newest_opset},
    Lifetime{"Mul", "axis", 1, 6},
    Lifetime{"Mul", "broadcast", 1, 6},
    Lifetime{"Sub", "axis", 1, 6},
    Lifetime{"Sub", "broadcast", 1, 6},
};

void default_to_no_broadcast(Factory&, Operation& operation) {
  operation.attributes.try_emplace("broadcast", 0);
}

void refuse_indices(Factory&, Operation& operation) {
  if (operation.output_count > 1) throw Error("it has only one output before opset 8");
}

constexpr std::array upgrades = {
    Upgrade{"Add", 1, 5, drop_in_place_hint},      Upgrade{"Add", 1, 6, default_to_no_broadcast},
    Upgrade{"MaxPool", 1, 7, refuse_indices},      Upgrade{"Mul", 1, 5, drop_in_place_hint},
    Upgrade{"Mul", 1, 6, default_to_no_broadcast}, Upgrade{"Relu", 1, 5, drop_in_place_hint},
    Upgrade{"Sub", 1, 5, drop_in_place_hint},      Upgrade{"Sub", 1, 6, default_to_no_broadcast},
};

}  // namespace

History math_history() { return {lifetimes, upgrades}; }

}  // namespace pleach::onnx

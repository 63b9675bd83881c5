#include "onnx/opset/opset.hpp"

#include "onnx/opset/history.hpp"

#include <string>

namespace pleach::onnx {

void upgrade(Factory& nodes, std::int64_t opset, tensor::Operation& operation) {
  for (const History& history : {layout_history(), math_history()}) {
    for (const Lifetime& each : history.lifetimes) {
      if (each.op == operation.name && operation.attributes.contains(each.attribute) &&
          (opset < each.first || opset > each.last)) {
        throw Error("the attribute " + std::string{each.attribute} + " does not exist in opset " +
                    std::to_string(opset));
      }
    }
    for (const Upgrade& each : history.upgrades) {
      if (each.op == operation.name && opset >= each.first && opset <= each.last) {
        each.apply(nodes, operation);
      }
    }
  }
}

}  // namespace pleach::onnx

#include "onnx/opset/opset.hpp"

#include "onnx/opset/history.hpp"

#include <algorithm>
#include <string>

namespace pleach::onnx {

bool is_standard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

std::int64_t standard_opset(const proto::ModelProto& model) {
  const auto& imports = model.opset_import();
  const auto found = std::find_if(imports.begin(), imports.end(),
                                  [](const auto& each) { return is_standard(each.domain()); });
  if (found == imports.end()) {
    const auto& nodes = model.graph().node();
    const bool needed = std::any_of(nodes.begin(), nodes.end(),
                                    [](const auto& node) { return is_standard(node.domain()); });
    // Before IR version 3 there were no imports, and one opset.
    if (model.ir_version() < 3 || !needed) return 1;
    throw Error("the model does not say which opset it uses; it may be truncated");
  }
  if (found->version() < 1 || found->version() > newest_opset) {
    throw Error("opset " + std::to_string(found->version()) + " is not supported; 1 to " +
                std::to_string(newest_opset) + " are");
  }
  return found->version();
}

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

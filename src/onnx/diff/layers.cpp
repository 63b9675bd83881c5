#include "onnx/diff/layers.hpp"

#include <algorithm>
#include <array>

namespace pleach::onnx {
namespace {

struct Form {
  std::string_view type;
  std::string_view family;
  std::size_t weight = absent;
  std::size_t bias = absent;
};

// ONNX's operators, and those that ONNX Runtime's tools write.
constexpr auto forms = std::to_array<Form>({
    {"Conv", "Conv", 1, 2},
    {"ConvInteger", "Conv", 1},
    {"FusedConv", "Conv", 1, 2},
    {"QLinearConv", "Conv", 3, 8},
    {"ConvTranspose", "ConvTranspose", 1, 2},
    {"MatMul", "MatMul", 1},
    {"DynamicQuantizeMatMul", "MatMul", 1, 4},
    {"FusedGemm", "MatMul", 1, 2},
    {"FusedMatMul", "MatMul", 1},
    {"Gemm", "MatMul", 1, 2},
    {"MatMulInteger", "MatMul", 1},
    {"MatMulIntegerToFloat", "MatMul", 1, 6},
    {"MatMulNBits", "MatMul", 1, 5},
    {"QGemm", "MatMul", 3, 6},
    {"QLinearMatMul", "MatMul", 3},
});

const Form* form_of(const Node* node) {
  if (node == nullptr || !(node->domain.empty() || node->domain == "com.microsoft")) return nullptr;
  const auto* found = std::find_if(forms.begin(), forms.end(),
                                   [&](const Form& form) { return form.type == node->type; });
  return found == forms.end() ? nullptr : found;
}

}  // namespace

std::string family_of(const Node& node) {
  if (const Form* form = form_of(&node)) return std::string{form->family};
  constexpr std::string_view prefix = "QLinear";
  const bool is_quantized = node.domain == "com.microsoft" && node.type.starts_with(prefix);
  return is_quantized ? node.type.substr(prefix.size()) : operator_name(node);
}

bool is_quantizer(const Node& node) {
  return node.type == "QuantizeLinear" || node.type == "DequantizeLinear" ||
         node.type == "DynamicQuantizeLinear";
}

std::size_t weight_position(const Node& node) {
  const Form* form = form_of(&node);
  return form != nullptr ? form->weight : absent;
}

std::optional<Alignment> layer_alignment(const Vertex& x, const Vertex& y) {
  const Form* a = form_of(x.node);
  const Form* b = form_of(y.node);
  if (a == nullptr || b == nullptr || a->family != b->family) return std::nullopt;
  const std::size_t xs = x.operands.size();
  const std::size_t ys = y.operands.size();
  Alignment pairs;
  if (a == b) {
    for (std::size_t at = 0; at < std::max(xs, ys); ++at) {
      pairs.emplace_back(at < xs ? at : absent, at < ys ? at : absent);
    }
    return pairs;
  }
  // The other operands are part of the replacement.
  pairs = {{0, 0}, {a->weight, b->weight}, {a->bias, b->bias}};
  std::erase_if(pairs, [&](const auto& pair) { return pair.first >= xs || pair.second >= ys; });
  return pairs;
}

}  // namespace pleach::onnx

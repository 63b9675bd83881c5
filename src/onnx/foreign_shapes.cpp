#include "onnx/foreign_shapes.hpp"

namespace pleach::onnx {
namespace {

using Dimensions = std::vector<tensor::Dimension>;

bool keeps_shape(const Node& node) {
  constexpr std::string_view names =
      " Bernoulli EyeLike RMSNormalization RandomNormalLike RandomUniformLike ReverseSequence "
      "RotaryEmbedding"
      " SimplifiedLayerNormalization TensorScatter ai.onnx.ml.Binarizer ai.onnx.ml.Imputer "
      "ai.onnx.ml.LabelEncoder"
      " ai.onnx.ml.Normalizer ai.onnx.ml.Scaler com.microsoft.BiasGelu com.microsoft.FastGelu "
      "com.microsoft.Gelu"
      " com.microsoft.QLinearLeakyRelu com.microsoft.QLinearSigmoid com.microsoft.QLinearSoftmax "
      "com.microsoft.QuickGelu"
      " com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization ";
  return node.type.find(' ') == names.npos &&
         names.find(' ' + operator_name(node) + ' ') != names.npos;
}

}  // namespace

std::optional<Dimensions> foreign_shape(const Node& node, const std::vector<tensor::Type>& inputs) {
  const auto* stated = node.is("RandomNormal") || node.is("RandomUniform")
                           ? node.find<tensor::Integers>("shape")
                           : nullptr;
  if (stated != nullptr) return Dimensions{stated->begin(), stated->end()};
  if (inputs.empty() || !inputs[0].ranked) return std::nullopt;
  Dimensions x = inputs[0].shape;
  if (keeps_shape(node)) return x;
  if (x.size() < 2) return std::nullopt;
  if (node.is("Det")) return Dimensions{x.begin(), x.end() - 2};

  const Dimensions second = inputs.size() > 1 ? inputs[1].shape : Dimensions{};
  const auto size = [&](std::string_view name) {
    return node.find<std::int64_t>(name) != nullptr ? *node.find<std::int64_t>(name) : 1;
  };
  if (node.is("RoiAlign") && !second.empty())
    return Dimensions{second[0], x[1], size("output_height"), size("output_width")};
  if (node.is("GridSample") && second.size() == x.size()) {
    std::copy(second.begin() + 1, second.end() - 1, x.begin() + 2);
  } else if (node.is("GlobalLpPool")) {
    std::fill(x.begin() + 2, x.end(), 1);
  } else if (node.is("LpPool") || node.is("MaxUnpool")) {
    std::fill(x.begin() + 2, x.end(), tensor::Unknown{});
  } else {
    return std::nullopt;
  }
  return x;
}

bool keeps_element(const Node& node) {
  return node.domain != "ai.onnx.ml" && !node.inputs.empty() &&
         !node.attributes.contains("dtype") && node.type.find("LayerNorm") == std::string::npos &&
         !node.is("RMSNormalization");
}

}  // namespace pleach::onnx

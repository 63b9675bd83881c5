// The defaults of ONNX's attributes. Digests depend on this table, so a row can be added only for
// an opset that it does not cover yet.
#include "onnx/canonical.hpp"
#include "onnx/opset/history.hpp"

#include <algorithm>
#include <sstream>

namespace pleach::onnx {
namespace {

using tensor::Integers;

struct Default {
  std::string attribute;
  std::variant<int, float, std::string> value;
  // With spaces between.
  std::string operators;
  std::int64_t first = 1;
  std::int64_t last = newest_opset;
};

const std::string convolutions = "Conv ConvInteger ConvTranspose DeformConv QLinearConv ";
const std::string pools = "AveragePool LpPool MaxPool ";
const std::string recurrences = "GRU LSTM RNN ";
const std::string reductions =
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
    "ReduceSum ReduceSumSquare ";

std::vector<Default> all_defaults() {
  return {
      {"align_corners", 0, "AffineGrid GridSample"},
      {"allowzero", 0, "Reshape", 14},
      {"alpha", 0.0001F, "LRN"},
      {"alpha", 0.01F, "LeakyRelu"},
      {"alpha", 0.2F, "HardSigmoid"},
      {"alpha", 1.0F, "Celu Elu Gemm Swish ThresholdedRelu"},
      {"antialias", 0, "Resize", 18},
      {"approximate", "none", "Gelu"},
      {"auto_pad", "NOTSET", convolutions + pools},
      {"axis", -1, "Hardmax LogSoftmax Softmax", 13},
      {"axis", -1, "LayerNormalization LpNormalization OneHot RMSNormalization TopK"},
      {"axis", 0, "ArgMax ArgMin Gather GatherElements Scatter ScatterElements"},
      {"axis", 0, "Split SplitToSequence"},
      {"axis", 1, "DequantizeLinear Flatten QuantizeLinear"},
      {"axis", 1, "Hardmax LogSoftmax Softmax", 1, 12},
      {"batch_dims", 0, "GatherND"},
      {"beta", 0.5F, "HardSigmoid"},
      {"beta", 0.75F, "LRN"},
      {"beta", 1.0F, "Gemm"},
      {"bias", 1.0F, "LRN"},
      {"block_size", 0, "DequantizeLinear QuantizeLinear"},
      {"broadcast", 0, "Add And Div Equal Gemm Greater Less Mul Or Pow Sub Xor", 1, 6},
      {"ceil_mode", 0, pools, 10},
      {"center_point_box", 0, "NonMaxSuppression"},
      {"coordinate_transformation_mode", "half_pixel", "Resize", 11},
      {"coordinate_transformation_mode", "half_pixel", "RoiAlign", 16},
      {"count_include_pad", 0, "AveragePool"},
      {"cubic_coeff_a", -0.75F, "Resize"},
      {"direction", "forward", recurrences},
      {"epsilon", 1e-5F, "BatchNormalization GroupNormalization InstanceNormalization"},
      {"epsilon", 1e-5F, "LayerNormalization RMSNormalization"},
      {"exclude_outside", 0, "Resize"},
      {"exclusive", 0, "CumSum"},
      {"extrapolation_value", 0.0F, "Resize"},
      {"fmod", 0, "Mod"},
      {"group", 1, convolutions},
      {"high", 1.0F, "RandomUniform RandomUniformLike"},
      {"input_forget", 0, "LSTM"},
      {"is_causal", 0, "Attention"},
      {"is_test", 0, "BatchNormalization Dropout", 1, 6},
      {"keep_aspect_ratio_policy", "stretch", "Resize"},
      {"keepdims", 1, reductions + "ArgMax ArgMin SplitToSequence"},
      {"largest", 1, "TopK"},
      {"layout", 0, recurrences},
      {"linear_before_reset", 0, "GRU"},
      {"low", 0.0F, "RandomUniform RandomUniformLike"},
      {"mean", 0.0F, "RandomNormal RandomNormalLike"},
      {"mode", "DCR", "DepthToSpace"},
      {"mode", "avg", "RoiAlign"},
      {"mode", "constant", "Pad"},
      {"mode", "nearest", "Resize Upsample"},
      {"momentum", 0.9F, "BatchNormalization"},
      {"nearest_mode", "round_prefer_floor", "Resize", 11},
      {"new_axis", 0, "ConcatFromSequence"},
      {"noop_with_empty_axes", 0, reductions},
      {"p", 2, "GlobalLpPool LpNormalization LpPool"},
      {"padding_mode", "zeros", "GridSample"},
      {"ratio", 0.5F, "Dropout", 1, 11},
      {"reduction", "mean", "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"},
      {"reduction", "none", "ScatterElements ScatterND"},
      {"reverse", 0, "CumSum"},
      {"round_mode", "up", "Cast CastLike"},
      {"saturate", 1, "Cast CastLike QuantizeLinear"},
      {"scale", 1.0F, "RandomNormal RandomNormalLike"},
      {"select_last_index", 0, "ArgMax ArgMin"},
      {"sorted", 1, "TopK Unique"},
      {"spatial", 1, "BatchNormalization", 1, 8},
      {"start", 0, "Shape"},
      {"stash_type", 1, "GroupNormalization LayerNormalization RMSNormalization"},
      {"storage_order", 0, "MaxPool"},
      {"training_mode", 0, "BatchNormalization"},
      {"transA", 0, "Gemm"},
      {"transB", 0, "Gemm"},
      {"upper", 1, "Trilu"},
      {"value", 0.0F, "Pad", 1, 10},
  };
}

using ByOperator = std::multimap<std::string, Default, std::less<>>;

const ByOperator& defaults() {
  static const ByOperator table = [] {
    ByOperator rows;
    for (const Default& row : all_defaults()) {
      std::istringstream names{row.operators};
      for (std::string name; names >> name;) rows.emplace(name, row);
    }
    return rows;
  }();
  return table;
}

bool all_are(const Integers& list, std::int64_t value) {
  return std::all_of(list.begin(), list.end(), [&](std::int64_t each) { return each == value; });
}

bool is_reversal(const Integers& axes) {
  std::int64_t next = std::ssize(axes);
  return std::all_of(axes.begin(), axes.end(), [&](std::int64_t axis) { return axis == --next; });
}

bool is_kernel_of(const Value& weights, const Integers& kernel) {
  const auto input = as<Input>(weights);
  const auto fixed = as<Initializer>(weights);
  const Data* data = fixed ? &fixed->data : input && input->fallback ? &*input->fallback : nullptr;
  return data != nullptr && data->shape.size() == kernel.size() + 2 &&
         std::equal(kernel.begin(), kernel.end(), data->shape.begin() + 2);
}

// These defaults have a length that follows from the inputs.
bool is_default_list(const Node& node, std::string_view name, const Integers& list) {
  if (node.is("Transpose")) return name == "perm" && is_reversal(list);
  static const std::string windowed = ' ' + convolutions + pools;
  if (windowed.find(' ' + node.type + ' ') == std::string::npos) return false;
  if (name == "strides" || name == "dilations") return all_are(list, 1);
  if (name == "pads" || name == "output_padding") return all_are(list, 0);
  return name == "kernel_shape" && (node.is("Conv") || node.is("ConvTranspose")) &&
         node.inputs.size() > 1 && is_kernel_of(node.inputs[1], list);
}

}  // namespace

std::optional<Setting> default_of(const Node& node, std::string_view attribute,
                                  std::int64_t opset) {
  if (!node.domain.empty()) return std::nullopt;
  for (auto [at, end] = defaults().equal_range(node.type); at != end; ++at) {
    const Default& row = at->second;
    if (row.attribute == attribute && opset >= row.first && opset <= row.last) {
      return std::visit([](const auto& value) { return Setting{value}; }, row.value);
    }
  }
  return std::nullopt;
}

void drop_trailing_omissions(Node& node) {
  if (!node.domain.empty()) return;
  while (!node.inputs.empty() && is<Omitted>(node.inputs.back())) node.inputs.pop_back();
  // The number of a Split's outputs decides their sizes.
  if (node.is("Split")) return;
  for (auto& omitted = node.omitted_outputs;
       !omitted.empty() && omitted.back() + 1 == node.output_count; omitted.pop_back()) {
    --node.output_count;
  }
}

void drop_defaults(Node& node, std::int64_t opset) {
  if (!node.domain.empty()) return;
  drop_trailing_omissions(node);
  std::erase_if(node.attributes, [&](const auto& attribute) {
    const auto& [name, setting] = attribute;
    if (const auto* list = std::get_if<Integers>(&setting))
      return is_default_list(node, name, *list);
    const std::optional<Setting> fallback = default_of(node, name, opset);
    return fallback && Equal{}(*fallback, setting);
  });
}

}  // namespace pleach::onnx

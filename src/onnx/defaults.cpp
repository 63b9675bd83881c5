// The defaults of ONNX's attributes. Digests depend on this table, so a row can be added only for
// an opset that it does not cover yet.
#include "onnx/defaults.hpp"

#include "onnx/data.hpp"
#include "onnx/opset/opset.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

namespace pleach::onnx {
namespace {

using tensor::Integers;

struct Default {
  std::string attribute;
  Setting value;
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
      {"alpha", 1.67326319F, "Selu", 6},
      {"antialias", 0, "Resize", 18},
      {"approximate", "none", "Gelu"},
      {"auto_pad", "NOTSET", convolutions + pools},
      {"axis", -1, "Hardmax LogSoftmax Softmax", 13},
      {"axis", -1, "LayerNormalization LpNormalization OneHot RMSNormalization TopK"},
      {"axis", -2, "TensorScatter"},
      {"axis", 0, "ArgMax ArgMin Gather GatherElements Scatter ScatterElements"},
      {"axis", 0, "Split SplitToSequence"},
      {"axis", 1, "DFT", 17, 19},
      {"axis", 1, "DequantizeLinear Flatten QuantizeLinear"},
      {"axis", 1, "Hardmax LogSoftmax Softmax", 1, 12},
      {"batch_axis", 1, "ReverseSequence"},
      {"batch_dims", 0, "GatherND"},
      {"beta", 0.5F, "HardSigmoid"},
      {"beta", 0.75F, "LRN"},
      {"beta", 1.0F, "Gemm"},
      {"bias", 0.0F, "Shrink"},
      {"bias", 1.0F, "LRN"},
      {"block_size", 0, "DequantizeLinear QuantizeLinear"},
      {"broadcast", 0, "Add And Div Equal Gemm Greater Less Mul Or Pow Sub Xor", 1, 6},
      {"case_change_action", "NONE", "StringNormalizer"},
      {"ceil_mode", 0, pools, 10},
      {"center_point_box", 0, "NonMaxSuppression"},
      {"coordinate_transformation_mode", "half_pixel", "Resize", 11},
      {"coordinate_transformation_mode", "half_pixel", "RoiAlign", 16},
      {"count_include_pad", 0, "AveragePool"},
      {"cubic_coeff_a", -0.75F, "Resize"},
      {"detect_negative", 1, "IsInf"},
      {"detect_positive", 1, "IsInf"},
      {"direction", "forward", recurrences},
      {"dtype", 1, "RandomNormal RandomUniform"},
      {"dtype", 6, "Multinomial"},
      {"epsilon", 1e-5F, "BatchNormalization GroupNormalization InstanceNormalization"},
      {"epsilon", 1e-5F, "LayerNormalization RMSNormalization"},
      {"exclude_outside", 0, "Resize"},
      {"exclusive", 0, "CumSum"},
      {"extrapolation_value", 0.0F, "Resize"},
      {"fmod", 0, "Mod"},
      {"gamma", 1.05070102F, "Selu", 6},
      {"group", 1, convolutions},
      {"high", 1.0F, "RandomUniform RandomUniformLike"},
      {"input_forget", 0, "LSTM"},
      {"interleaved", 0, "RotaryEmbedding"},
      {"inverse", 0, "DFT"},
      {"is_case_sensitive", 0, "StringNormalizer"},
      {"is_causal", 0, "Attention"},
      {"is_test", 0, "BatchNormalization Dropout", 1, 6},
      {"k", 0, "EyeLike"},
      {"keep_aspect_ratio_policy", "stretch", "Resize"},
      {"keepdims", 1, reductions + "ArgMax ArgMin SplitToSequence"},
      {"lambd", 0.5F, "Shrink"},
      {"largest", 1, "TopK"},
      {"layout", 0, recurrences},
      {"linear_before_reset", 0, "GRU"},
      {"low", 0.0F, "RandomUniform RandomUniformLike"},
      {"max", std::numeric_limits<float>::max(), "Clip", 6, 10},
      {"mean", 0.0F, "RandomNormal RandomNormalLike"},
      {"min", std::numeric_limits<float>::lowest(), "Clip", 6, 10},
      {"mode", "DCR", "DepthToSpace"},
      {"mode", "avg", "RoiAlign"},
      {"mode", "bilinear", "GridSample", 16, 19},
      {"mode", "constant", "Pad"},
      {"mode", "linear", "GridSample TensorScatter", 20},
      {"mode", "nearest", "Resize Upsample"},
      {"momentum", 0.9F, "BatchNormalization"},
      {"nearest_mode", "round_prefer_floor", "Resize", 11},
      {"new_axis", 0, "ConcatFromSequence"},
      {"noop_with_empty_axes", 0, reductions},
      {"offset_group", 1, "DeformConv"},
      {"onesided", 0, "DFT"},
      {"onesided", 1, "STFT"},
      {"output_datatype", 1, "BlackmanWindow HammingWindow HannWindow MelWeightMatrix"},
      {"output_dtype", 0, "DequantizeLinear QuantizeLinear"},
      {"output_height", 1, "RoiAlign"},
      {"output_sequence", 0, recurrences, 1, 6},
      {"output_width", 1, "RoiAlign"},
      {"p", 2, "GlobalLpPool LpNormalization LpPool"},
      {"padding_mode", "zeros", "GridSample"},
      {"periodic", 1, "BlackmanWindow HammingWindow HannWindow"},
      {"pixel_format", "RGB", "ImageDecoder"},
      {"precision", 0, "QuantizeLinear"},
      {"qk_matmul_output_mode", 0, "Attention"},
      {"ratio", 0.5F, "Dropout", 1, 11},
      {"reduction", "mean", "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"},
      {"reduction", "none", "ScatterElements ScatterND"},
      {"reverse", 0, "CumSum"},
      {"rotary_embedding_dim", 0, "RotaryEmbedding"},
      {"round_mode", "up", "Cast CastLike"},
      {"sample_size", 1, "Multinomial"},
      {"sampling_ratio", 0, "RoiAlign"},
      {"saturate", 1, "Cast CastLike QuantizeLinear"},
      {"scale", 1.0F, "RandomNormal RandomNormalLike"},
      {"select_last_index", 0, "ArgMax ArgMin"},
      {"softcap", 0.0F, "Attention"},
      {"sorted", 1, "TopK Unique"},
      {"spatial", 1, "BatchNormalization", 1, 8},
      {"spatial_scale", 1.0F, "MaxRoiPool RoiAlign"},
      {"start", 0, "Shape"},
      {"stash_type", 1, "GroupNormalization LayerNormalization RMSNormalization"},
      {"storage_order", 0, "MaxPool"},
      {"time_axis", 0, "ReverseSequence"},
      {"training_mode", 0, "BatchNormalization"},
      {"transA", 0, "Gemm"},
      {"transB", 0, "Gemm"},
      {"upper", 1, "Trilu"},
      {"value", 0.0F, "Pad", 1, 10},
      {"value", to_data(tensor::Tensor::of<float>({1}, {0})), "ConstantOfShape"},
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
  std::vector<Size> shape;
  if (const auto fixed = as<Initializer>(weights))
    shape.assign(fixed->data.shape.begin(), fixed->data.shape.end());
  if (const auto input = as<Input>(weights)) shape = input->type.shape.value_or(shape);
  return shape.size() == kernel.size() + 2 &&
         Equal{}(std::vector<Size>(shape.begin() + 2, shape.end()),
                 std::vector<Size>(kernel.begin(), kernel.end()));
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
      return row.value;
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
    const auto* data = std::get_if<Data>(&setting);
    const tensor::Tensor* plain = data != nullptr ? plain_tensor(*data) : nullptr;
    return fallback && Equal{}(*fallback, plain != nullptr ? to_data(*plain) : setting);
  });
}

}  // namespace pleach::onnx

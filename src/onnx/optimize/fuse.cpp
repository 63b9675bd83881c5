#include <pleach/rewrite/rewrite.hpp>

#include "onnx/optimize/context.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace pleach::onnx {
namespace {

using tensor::ElementType;
using tensor::Integers;
using tensor::Tensor;
using Numbers = std::vector<double>;

bool is_floating(std::optional<ElementType> type) {
  return type == ElementType::float32 || type == ElementType::float64;
}

// The elements of a floating-point constant of `count` elements, or of one for all.
std::optional<Numbers> numbers_in(const Value& value, std::int64_t count) {
  const Tensor* known = constant_in(value);
  if (known == nullptr || !is_floating(known->element_type())) return std::nullopt;
  const std::int64_t held = tensor::element_count(known->shape());
  if (held != count && held != 1) return std::nullopt;
  return dispatch(known->element_type(), [&]<class T>(T) {
    const std::span<const T> all = known->elements<T>();
    return held == count ? Numbers(all.begin(), all.end()) : Numbers(count, all[0]);
  });
}

// A tensor like `model` in `shape`, from a function of the index of a row and of a place in it.
template <class Element>
Data built(const Tensor& model, const tensor::Shape& shape, const Element& element) {
  const auto build = [&]<class T>(T) {
    return to_data(Tensor::build<T>(shape, [&](std::span<T> all) {
      const std::span<const T> old = model.elements<T>();
      const std::size_t row_size = all.size() / shape[0];
      for (std::size_t row = 0, at = 0; at < all.size(); ++row) {
        for (const std::size_t end = at + row_size; at < end; ++at) {
          all[at] = static_cast<T>(element(row, old[at]));
        }
      }
    }));
  };
  return model.element_type() == ElementType::float32 ? build(float{}) : build(double{});
}

// `scale * x + shift` for each channel. An empty list changes nothing.
struct Affine {
  Numbers scale;
  Numbers shift;
  std::string name;
};

std::optional<Affine> normalisation(const Node& node, std::int64_t channels) {
  if (node.inputs.size() != 5) return std::nullopt;
  std::vector<Numbers> lists;
  for (const Value& input : std::span{node.inputs}.subspan(1)) {
    std::optional<Numbers> list = numbers_in(input, channels);
    if (!list || constant_in(input)->shape() != tensor::Shape{channels}) return std::nullopt;
    lists.push_back(std::move(*list));
  }
  const float* epsilon = node.find<float>("epsilon");
  Affine affine{lists[0], lists[1], name_of(node.inputs[2])};
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    affine.scale[channel] /= std::sqrt(lists[3][channel] + (epsilon != nullptr ? *epsilon : 1e-5F));
    affine.shift[channel] -= lists[2][channel] * affine.scale[channel];
  }
  return affine;
}

std::optional<Affine> channel_operand(const Node& node, const Value& operand,
                                      const Tensor& weights) {
  tensor::Type channels{.shape = std::vector<tensor::Dimension>(weights.shape().size(), 1)};
  channels.shape[1] = weights.shape()[0];
  const std::optional<Numbers> list = numbers_in(operand, weights.shape()[0]);
  if (!list || !stretches_to(type_of(*constant_in(operand)), channels)) return std::nullopt;
  return node.is("Mul") ? Affine{*list, {}, name_of(operand)} : Affine{{}, *list, name_of(operand)};
}

bool is_finite(const Affine& affine) {
  const auto finite = [](double each) { return std::isfinite(each); };
  return std::ranges::all_of(affine.scale, finite) && std::ranges::all_of(affine.shift, finite);
}

bool pads_with_zeros(const Node& pad) {
  const auto* mode = pad.find<std::string>("mode");
  const float* value = pad.find<float>("value");
  return (mode == nullptr || *mode == "constant") && (value == nullptr || *value == 0) &&
         has_input(pad, 0) && (!has_input(pad, 2) || is_filled_with(pad.inputs[2], 0));
}

class Fuser {
 public:
  Fuser(Context& context, const Ref<Graph>& graph) : context_{context}, graph_{graph} {}

  Ref<> operator()(const Ref<Result>& result) {
    const Node& node = *result->node;
    if (!context_.may_change(node) || result->index != 0 || !has_input(node, 0)) return result;
    Value fused;
    if (node.is("Conv") || (node.is("AveragePool") && counts_padding(node))) fused = padded(node);
    if (node.is("Gemm")) fused = transposed(node);
    if (node.is("BatchNormalization")) fused = scaled_conv(node, 0);
    if (node.is("BatchNormalization") && !fused) fused = scaled_product(node);
    // Before opset 7, broadcasting had other rules.
    const bool is_binary = (node.is("Add") || node.is("Mul")) && node.inputs.size() == 2;
    for (std::size_t side = 0; is_binary && context_.opset >= 7 && side < 2 && !fused; ++side) {
      fused = scaled_conv(node, side);
      if (!fused && node.is("Add")) fused = gemm(node, side);
    }
    return fused ? fused : result;
  }

 private:
  // The node behind an input of `outer`, if it is in the same graph and nothing else reads it.
  Ref<Node> sole_producer(const Node& outer, std::size_t side, std::string_view type) {
    const Ref<Node> inner = context_.producer(outer.inputs[side], type);
    if (!inner || inner->depth != outer.depth) return {};
    if (readers_.empty()) readers_ = count_readers(graph_);
    return readers_[inner->identity] == 1 ? inner : Ref<Node>{};
  }

  // The identity is that of `outer`, so the count of its readers holds for further fusions.
  Value in_place_of(const Node& outer, Node fused, const char* change) {
    fused.identity = outer.identity;
    fused.origin.outputs.assign(1, outer.origin.outputs.front());
    fused.origin.position = outer.origin.position;
    fused.output_count = 1;
    fused.omitted_outputs.clear();
    return context_.noting(change, result_of(make(context_.nodes, std::move(fused))));
  }

  Value scaled_conv(const Node& outer, std::size_t side) {
    const Ref<Node> conv = sole_producer(outer, side, "Conv");
    const Tensor* weights = conv && has_input(*conv, 1) ? constant_in(conv->inputs[1]) : nullptr;
    if (weights == nullptr || !is_floating(weights->element_type()) ||
        weights->shape().size() < 3 || weights->bytes().empty()) {
      return {};
    }
    const std::int64_t channels = weights->shape()[0];
    const bool has_bias = has_input(*conv, 2);
    const bool normalises = outer.is("BatchNormalization");
    const std::optional<Numbers> bias =
        has_bias ? numbers_in(conv->inputs[2], channels) : Numbers(channels);
    const std::optional<Affine> affine =
        normalises ? normalisation(outer, channels)
                   : channel_operand(outer, outer.inputs[1 - side], *weights);
    if (!bias || !affine || !is_finite(*affine)) return {};

    Node fused = *conv;
    const auto scaled = [&](std::size_t channel, double element) {
      return affine->scale.empty() ? element : element * affine->scale[channel];
    };
    if (!affine->scale.empty()) {
      Data data = built(*weights, weights->shape(), scaled);
      data.is_external = is_external(conv->inputs[1]);
      fused.inputs[1] = context_.add_constant(std::move(data), name_of(conv->inputs[1]));
    }
    if (has_bias || !affine->shift.empty()) {
      const auto shifted = [&](std::size_t channel, double) {
        return scaled(channel, (*bias)[channel]) +
               (affine->shift.empty() ? 0 : affine->shift[channel]);
      };
      fused.inputs.resize(3);
      fused.inputs[2] = context_.add_constant(built(*weights, {channels}, shifted),
                                              has_bias ? name_of(conv->inputs[2]) : affine->name);
    }
    return in_place_of(outer, std::move(fused),
                       normalises        ? "BatchNormalizations fused into Conv"
                       : outer.is("Add") ? "Adds fused into Conv"
                                         : "Muls fused into Conv");
  }

  Value scaled_product(const Node& outer) {
    const Ref<Node> product = sole_producer(outer, 0, "MatMul");
    const Tensor* weights =
        product && product->inputs.size() == 2 ? constant_in(product->inputs[1]) : nullptr;
    if (weights == nullptr || !is_floating(weights->element_type()) ||
        weights->shape().size() != 2 || weights->bytes().empty() || context_.opset < 7 ||
        context_.type(product->inputs[0]).shape.size() != 2) {
      return {};
    }
    const std::int64_t columns = weights->shape()[1];
    const std::optional<Affine> affine = normalisation(outer, columns);
    if (!affine || !is_finite(*affine)) return {};

    Data scaled = built(
        *weights, {tensor::element_count(weights->shape())},
        [&](std::size_t at, double element) { return element * affine->scale[at % columns]; });
    scaled.elements = scaled.elements.reshaped(scaled.shape = weights->shape());
    scaled.is_external = is_external(product->inputs[1]);
    Node fused = *product;
    fused.type = "Gemm";
    fused.inputs[1] = context_.add_constant(std::move(scaled), name_of(product->inputs[1]));
    fused.inputs.emplace_back(context_.add_constant(
        built(*weights, {columns}, [&](std::size_t at, double) { return affine->shift[at]; }),
        affine->name));
    return in_place_of(outer, std::move(fused), "MatMuls and BatchNormalizations fused into Gemm");
  }

  // An average takes in a Pad as padding that counts, which must then be smaller than its window.
  bool counts_padding(const Node& pool) const {
    const auto* own = pool.find<Integers>("pads");
    return context_.opset >= 7 && !is_set(pool, "ceil_mode") &&
           pool.find<Integers>("kernel_shape") != nullptr &&
           (own == nullptr || is_set(pool, "count_include_pad") ||
            std::all_of(own->begin(), own->end(), std::logical_not{}));
  }

  Value transposed(const Node& gemm) {
    for (const std::size_t side : {0, 1}) {
      const Ref<Node> inner =
          has_input(gemm, side) ? sole_producer(gemm, side, "Transpose") : Ref<Node>{};
      const auto* axes = inner ? inner->find<Integers>("perm") : nullptr;
      if (!inner || !has_input(*inner, 0) || (axes != nullptr && *axes != Integers{1, 0})) continue;
      const char* const name = side == 0 ? "transA" : "transB";
      Node fused = gemm;
      fused.inputs[side] = inner->inputs[0];
      fused.attributes[name] = std::int64_t{!is_set(gemm, name)};
      return in_place_of(gemm, std::move(fused), "Transposes fused into Gemm");
    }
    return {};
  }

  Value padded(const Node& conv) {
    const Ref<Node> pad = sole_producer(conv, 0, "Pad");
    const auto* automatic = conv.find<std::string>("auto_pad");
    if (!pad || !pads_with_zeros(*pad) || (automatic != nullptr && *automatic != "NOTSET"))
      return {};
    const Integers added = pads_of(*pad).value_or(Integers{});
    const std::size_t rank = added.size() / 2;
    if (rank < 3 || added[0] != 0 || added[1] != 0 || added[rank] != 0 || added[rank + 1] != 0)
      return {};
    const auto* own = conv.find<Integers>("pads");
    Integers pads = own != nullptr ? *own : Integers(2 * rank - 4);
    if (pads.size() + 4 != added.size()) return {};
    for (std::size_t index = 0; index < pads.size(); ++index) {
      const std::int64_t more = added[index + (index < rank - 2 ? 2 : 4)];
      if (more < 0 || __builtin_add_overflow(pads[index], more, &pads[index])) return {};
    }
    Node fused = conv;
    fused.inputs[0] = pad->inputs[0];
    fused.attributes["pads"] = pads;
    if (conv.is("Conv")) return in_place_of(conv, std::move(fused), "Pads fused into Conv");

    const Integers& window = *conv.find<Integers>("kernel_shape");
    for (std::size_t index = 0; index < pads.size(); ++index) {
      if (2 * window.size() != pads.size() || pads[index] >= window[index % window.size()])
        return {};
    }
    fused.attributes["count_include_pad"] = std::int64_t{1};
    return in_place_of(conv, std::move(fused), "Pads fused into AveragePool");
  }

  Value gemm(const Node& add, std::size_t side) {
    const Ref<Node> product = sole_producer(add, side, "MatMul");
    if (!product || product->inputs.size() != 2) return {};
    const Value& addend = add.inputs[1 - side];
    const Facts& right = context_.inference.of(product->inputs[1]);
    if (!is_floating(runnable_element(right.element)) || right.type.shape.size() != 2 ||
        context_.type(product->inputs[0]).shape.size() != 2 ||
        !stretches_to(context_.type(addend), context_.type(add.inputs[side]))) {
      return {};
    }
    Node fused = *product;
    fused.type = "Gemm";
    fused.inputs.push_back(addend);
    return in_place_of(add, std::move(fused), "MatMuls and Adds fused into Gemm");
  }

  Context& context_;
  Ref<Graph> graph_;
  std::unordered_map<Identity, std::size_t> readers_;
};

}  // namespace

Ref<Graph> fuse(Context& context, const Ref<Graph>& graph) {
  Fuser fuser{context, graph};
  return rewrite(graph, [&](const Ref<Result>& result) { return fuser(result); });
}

}  // namespace pleach::onnx

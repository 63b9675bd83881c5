// Which operations change nothing. Floating-point algebra is narrow: x + 0.0 is not x for x = -0.0.
#include "onnx/optimize/context.hpp"
#include "tensor/widening.hpp"

#include <functional>

namespace pleach::onnx {
namespace {

using tensor::Dimension;
using tensor::Integers;
using tensor::Type;

bool is_same(const Dimension& a, const Dimension& b) {
  return a == b && !std::holds_alternative<tensor::Unknown>(a);
}

bool keeps_shape(Context& context, const Ref<Result>& result) {
  const Type& from = context.type(result->node->inputs[0]);
  const Type& to = context.type(result);
  return from.ranked && to.ranked &&
         std::equal(from.shape.begin(), from.shape.end(), to.shape.begin(), to.shape.end(),
                    is_same);
}

// The operand that the other, a neutral constant, leaves as it is.
Value unchanged_operand(Context& context, const Node& node) {
  const bool commutes = node.is("Mul") || node.is("Add");
  const bool takes_one = node.is("Mul") || node.is("Div");
  if (!(commutes || takes_one || node.is("Sub")) || node.inputs.size() != 2) return {};
  const double neutral = takes_one ? 1.0 : node.is("Add") ? -0.0 : 0.0;
  for (std::size_t kept = 0; kept < (commutes ? 2U : 1U); ++kept) {
    const Value& other = node.inputs[1 - kept];
    if (!is_filled_with(other, neutral)) continue;
    if (stretches_to(context.type(other), context.type(node.inputs[kept])))
      return node.inputs[kept];
  }
  return {};
}

bool is_first_input(Context& context, const Ref<Result>& result) {
  const Node& node = *result->node;
  if (node.is("Identity") || node.is("Dropout")) return true;
  if (node.is("Concat") || node.is("Max") || node.is("Min") || node.is("Sum")) {
    return node.inputs.size() == 1;
  }
  if (node.is("Cast")) {
    const auto* target = node.find<std::int64_t>("to");
    return target != nullptr && *target == context.inference.of(node.inputs[0]).element;
  }
  if (node.is("Pad")) {
    const std::optional<Integers> pads = pads_of(node);
    return pads ? std::all_of(pads->begin(), pads->end(), std::logical_not{})
                : node.inputs.size() > 1 && is_filled_with(node.inputs[1], 0);
  }
  if (node.is("Transpose")) {
    const auto* axes = node.find<Integers>("perm");
    return axes != nullptr && std::is_sorted(axes->begin(), axes->end());
  }
  if (node.is("Split")) return node.output_count == 1;
  const bool keeps_order =
      node.is("Reshape") || node.is("Flatten") || node.is("Squeeze") || node.is("Expand") ||
      (node.is("Slice") && (!has_input(node, 4) || is_filled_with(node.inputs[4], 1)));
  return keeps_order && keeps_shape(context, result);
}

bool clips_from_zero_up(const Node& clip) {
  if (const float* bound = clip.find<float>("min")) return *bound >= 0;
  const tensor::Tensor* bound = has_input(clip, 1) ? constant_in(clip.inputs[1]) : nullptr;
  return bound != nullptr && tensor::element_count(bound->shape()) == 1 &&
         converted(*bound, tensor::ElementType::float64).elements<double>()[0] >= 0;
}

// Whether a Cast gives a wider float or integer of the same kind, so that casting back changes
// nothing.
bool only_widens(Context& context, const Ref<Node>& cast) {
  const auto from = runnable_element(context.inference.of(cast->inputs[0]).element);
  const auto to = runnable_element(context.inference.of(result_of(cast)).element);
  return from && to && is_floating(*from) == is_floating(*to) &&
         byte_count(*from, {}) < byte_count(*to, {});
}

}  // namespace

Ref<Node> past_idle_input(Context& context, const Ref<Node>& node) {
  const char* const idle = node->is("Clip")    ? "Relu"
                           : node->is("Where") ? "Not"
                           : node->is("Cast")  ? "Cast"
                                               : "";
  const Ref<Node> inner =
      has_input(*node, 0) ? context.producer(node->inputs[0], idle) : Ref<Node>{};
  if (!inner || !has_input(*inner, 0)) return node;
  Node shorter = *node;
  shorter.inputs[0] = inner->inputs[0];
  if (node->is("Where") && shorter.inputs.size() == 3) {
    std::swap(shorter.inputs[1], shorter.inputs[2]);
  } else if (node->is("Clip") ? !clips_from_zero_up(*node)
                              : !node->is("Cast") || !only_widens(context, inner) ||
                                    context.inference.of(result_of(node)).element !=
                                        context.inference.of(inner->inputs[0]).element) {
    return node;
  }
  return context.noting("nodes taken into the next", make(context.nodes, std::move(shorter)));
}

bool is_filled_with(const Value& value, double number) {
  const tensor::Tensor* known = constant_in(value);
  return known != nullptr && dispatch(known->element_type(), [&]<class T>(T) {
           const std::span<const T> elements = known->elements<T>();
           return std::all_of(elements.begin(), elements.end(),
                              [&](T each) { return Equal{}(each, static_cast<T>(number)); });
         });
}

bool stretches_to(const Type& operand, const Type& target) {
  const auto fits = [](const Dimension& a, const Dimension& b) {
    return a == Dimension{1} || is_same(a, b);
  };
  return operand.ranked && operand.shape.size() <= target.shape.size() &&
         std::equal(operand.shape.rbegin(), operand.shape.rend(), target.shape.rbegin(), fits);
}

std::optional<Integers> pads_of(const Node& pad) {
  return has_input(pad, 3) ? std::nullopt : list_in(pad, "pads", 1);
}

Value passed_through(Context& context, const Ref<Result>& result) {
  const Node& node = *result->node;
  if (result->index != 0 || !has_input(node, 0)) return {};
  if (is_first_input(context, result)) return node.inputs[0];
  // Before opset 7, broadcasting had other rules.
  return context.opset >= 7 ? unchanged_operand(context, node) : Value{};
}

}  // namespace pleach::onnx

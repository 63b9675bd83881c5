#pragma once

#include "onnx/data.hpp"
#include "onnx/inference.hpp"
#include "onnx/purity.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

// The optimiser's passes. Between them, a node may be shared by sibling subgraphs, and any value
// may be an output.

namespace pleach::onnx {

inline constexpr const char* identities_removed = "Identity nodes removed";

/// What the passes over one model share.
struct Context {
  Factory& nodes;
  std::int64_t opset;
  bool folds_all = false;
  Inference inference{opset};
  std::map<std::string, std::size_t> changes = {};

  bool may_change(const Node& node) const { return !node.origin.is_sealed && is_pure(node, opset); }

  /// The node that gives `value` as its first output, if it is a `type` that may change.
  Ref<Node> producer(const Value& value, std::string_view type) const {
    const auto result = as<Result>(value);
    const bool fits = result && result->index == 0 && result->node->is(type);
    return fits && may_change(*result->node) ? result->node : Ref<Node>{};
  }

  const tensor::Type& type(const Value& value) { return inference.of(value).type; }

  /// New constants belong to the main graph, where every subgraph can read them.
  Ref<Initializer> add_constant(Data data, std::string name) const {
    return make(nodes, Initializer{nodes.fresh(), 0, std::move(data), std::move(name)});
  }

  /// Counts a change, and returns its result.
  template <class Part>
  Part noting(const char* change, Part part) {
    ++changes[change];
    return part;
  }
};

/// Whether `value` is a constant with only `number` in it. A zero's sign counts.
bool is_filled_with(const Value& value, double number);

/// Whether broadcasting `operand` against `target` is known to leave the shape of `target`.
bool stretches_to(const tensor::Type& operand, const tensor::Type& target);

/// The pads of a Pad for all its axes, if they are known.
std::optional<tensor::Integers> pads_of(const Node& pad);

/// The input that `result` always equals, or null.
Value passed_through(Context& context, const Ref<Result>& result);

/// The node without what makes its first input, where it can do that node's work itself.
Ref<Node> past_idle_input(Context& context, const Ref<Node>& node);

/// A copy of a subgraph with new identities, `levels` nearer to the main graph.
Ref<Graph> copy_of(const Ref<Graph>& subgraph, std::uint32_t levels);

/// One pass that merges, removes and folds. It keeps every bit of the results that Pleach computes.
Ref<Graph> simplify(Context& context, const Ref<Graph>& graph);

/// One pass of the fusions.
Ref<Graph> fuse(Context& context, const Ref<Graph>& graph);

}  // namespace pleach::onnx

#include "onnx/bodies.hpp"

#include <pleach/persist/save.hpp>
#include <pleach/tensor/dsl.hpp>

#include "onnx/data.hpp"
#include "onnx/reader.hpp"
#include "support/errors.hpp"

namespace pleach::onnx {
namespace {

using tensor::Expr;

// A few functions that each call the last twice stand for any number of nodes.
constexpr int deepest_call = 64;
constexpr std::size_t most_inlined = 1'000'000;

// One use of a graph. A null expression stands for an input that the caller left out.
class Body {
 public:
  Body(const Lowering& lowering, Lowering::ExprOf outer)
      : lowering_{lowering}, outer_{std::move(outer)} {}

  std::vector<Expr> outputs_of(const Ref<Graph>& graph, const std::vector<Expr>& inputs) {
    depth_ = graph->depth;
    for (std::size_t index = 0; index < graph->inputs.size(); ++index) {
      known_[graph->inputs[index]] = index < inputs.size() ? inputs[index] : Expr{};
    }
    add_nodes(graph);
    std::vector<Expr> outputs;
    for (const Output& output : graph->outputs) outputs.push_back(expr_of(output.value));
    return outputs;
  }

 private:
  void add_nodes(const Ref<Graph>& graph) {
    for (const Ref<Node>& node : members_of(graph).nodes) {
      if (++lowering_.inlining.nodes_inlined > most_inlined) {
        throw Error("the functions and Loops stand for over " + std::to_string(most_inlined) +
                    " nodes");
      }
      support::located([&] { return describe(*node); }, [&] { add(node); });
    }
  }

  void add(const Ref<Node>& node) {
    if (!lowering_.knows(*node)) throw Error("the operator is not supported");
    if (node->is("If")) {
      for (const auto& [name, branch] : subgraphs_of(*node)) add_nodes(branch);
    }
    Node plain = *node;
    for (Value& input : plain.inputs) {
      const auto found = known_.find(input);
      if (found != known_.end() && !found->second) input = make(node.factory(), Omitted{});
    }
    plain.attributes = resolved(node->attributes, lowering_.arguments);
    std::uint32_t index = 0;
    for (Expr& result :
         lowering_.lower(plain, [this](const Value& value) { return expr_of(value); })) {
      known_[result_of(node, index++)] = std::move(result);
    }
  }

  Expr expr_of(const Value& value) {
    if (depth_of(value) < depth_) return outer_(value);
    Expr& known = known_[value];
    if (const auto fixed = as<Initializer>(value); fixed && !known)
      known = constant(lowering_.nodes, small_tensor(fixed->data));
    if (!known) throw Error("the value " + to_text(name_of(value)) + " is left out");
    return known;
  }

  static tensor::Tensor small_tensor(const Data& data) {
    if (data.indices) throw Error("a sparse tensor is not supported in a function or a Loop");
    return to_tensor(data);
  }

  // With the caller's attribute in place of each reference to one, or nothing if it has none.
  static Settings resolved(const Settings& attributes, const Settings& arguments) {
    Settings settings;
    for (const auto& [name, setting] : attributes) {
      const auto* encoded = std::get_if<Encoded>(&setting);
      const std::string reference = encoded != nullptr ? reference_in(*encoded) : "";
      const auto given = arguments.find(reference);
      if (!reference.empty() && given == arguments.end()) continue;
      const Setting& value = settings[name] = reference.empty() ? setting : given->second;
      if (const auto* data = std::get_if<Data>(&value)) small_tensor(*data);
    }
    return settings;
  }

  const Lowering& lowering_;
  Lowering::ExprOf outer_;
  std::uint32_t depth_ = 0;
  std::unordered_map<Value, Expr> known_;
};

}  // namespace

std::vector<Expr> lower_call(const Lowering& lowering, const LocalFunction& function,
                             const Node& node, const Lowering::ExprOf& expr_of) {
  const Graph& body = *function.body;
  if (node.inputs.size() > body.inputs.size() || node.output_count > body.outputs.size()) {
    throw Error("it has at most " + support::counted(body.inputs.size(), "input") + " and " +
                support::counted(body.outputs.size(), "output"));
  }
  Settings arguments = node.attributes;
  for (const auto& [name, setting] : arguments) {
    if (!function.defaults.contains(name) &&
        !std::binary_search(function.parameters.begin(), function.parameters.end(), name)) {
      throw Error("the attribute " + to_text(name) + " is not supported");
    }
  }
  for (const auto& [name, fallback] : function.defaults) {
    if (!arguments.contains(name)) arguments[name] = decoded(std::get<Encoded>(fallback));
  }
  std::vector<Expr> inputs;
  for (const Value& input : node.inputs)
    inputs.push_back(is<Omitted>(input) ? Expr{} : expr_of(input));

  if (lowering.depth == deepest_call)
    throw Error("functions call each other over " + std::to_string(deepest_call) +
                " deep, or in a cycle");
  const Lowering inner{lowering.nodes,     standard_opset(function.opsets),
                       lowering.operators, lowering.inlining,
                       arguments,          lowering.depth + 1};
  std::vector<Expr> outputs = Body{inner, nullptr}.outputs_of(function.body, inputs);
  outputs.resize(node.output_count);
  return outputs;
}

tensor::Operation lower_loop(const Lowering& lowering, const Node& node,
                             const Lowering::ExprOf& expr_of) {
  const auto* body = node.find<Ref<Graph>>("body");
  if (body == nullptr || node.attributes.size() != 1)
    throw Error("it has one attribute, body, which is a graph");
  const std::size_t count = std::max<std::size_t>(node.inputs.size(), 2);
  if ((*body)->inputs.size() != count ||
      (*body)->outputs.size() != 1 + std::size_t{node.output_count} ||
      node.output_count + 2 < count) {
    throw Error(
        "its body must have an input for each of its own, and a condition before its outputs");
  }
  tensor::Operation loop{"Loop", {}, {}, node.output_count};
  tensor::Function function;
  // Each input of the Loop is one of the body's.
  const auto pass = [&](const Expr& input,
                        std::optional<tensor::ElementType> element = {}) -> Expr {
    element = element ? element : lowering.element_of(input);
    const tensor::Type type{element.value_or(tensor::ElementType::float32), {}, false};
    loop.inputs.push_back(input);
    return function.inputs.emplace_back(
        lowering.nodes.make<tensor::Variable>(std::to_string(function.inputs.size()), type));
  };
  const auto optional = [&](std::size_t index) {
    return has_input(node, index) ? expr_of(node.inputs[index])
                                  : constant(lowering.nodes, tensor::Tensor{});
  };
  std::vector<Expr> inputs{pass(optional(0), tensor::ElementType::int64),
                           pass(optional(1), tensor::ElementType::boolean)};
  for (std::size_t index = 2; index < count; ++index) {
    if (!has_input(node, index)) throw Error("input " + std::to_string(index) + " is left out");
    inputs.push_back(pass(expr_of(node.inputs[index])));
  }
  std::unordered_map<Value, Expr> captured;
  const auto capture = [&](const Value& value) {
    return captured.contains(value) ? captured[value] : captured[value] = pass(expr_of(value));
  };
  function.outputs = Body{lowering, capture}.outputs_of(*body, inputs);

  tensor::Integers scanned, ranks, sizes;
  for (std::size_t index = count - 1; index < function.outputs.size(); ++index) {
    const std::optional<tensor::ElementType> inferred =
        lowering.element_of(function.outputs[index]);
    const std::vector<Size> declared =
        (*body)->outputs[index].type.shape.value_or(std::vector<Size>{});
    ranks.push_back(std::ssize(declared));
    for (const Size& size : declared)
      sizes.push_back(size.index() == 0 ? std::max<std::int64_t>(std::get<0>(size), 0) : 0);
    scanned.push_back(inferred ? static_cast<std::int64_t>(*inferred)
                               : (*body)->outputs[index].type.element);
  }
  loop.attributes = {{"body", save(lowering.nodes.make(std::move(function)))},
                     {"scanned", scanned},
                     {"scanned_ranks", ranks},
                     {"scanned_sizes", sizes}};
  return loop;
}

}  // namespace pleach::onnx

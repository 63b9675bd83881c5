#include "onnx/lowering.hpp"

#include <pleach/tensor/dsl.hpp>
#include <pleach/tensor/evaluate.hpp>

#include "onnx/bodies.hpp"
#include "onnx/data.hpp"
#include "onnx/data_text.hpp"
#include "onnx/defaults.hpp"
#include "onnx/opset/opset.hpp"
#include "onnx/opset/standard_bodies.hpp"
#include "support/errors.hpp"
#include "tensor/infer.hpp"

#include <utility>

namespace pleach::onnx {
namespace {

using tensor::Expr;
using tensor::Tensor;

// An operator that takes more inputs than this takes a list, in which none is optional.
constexpr std::size_t most_named_inputs = 32;

tensor::Attribute to_attribute(const Setting& setting) {
  return std::visit(
      [&]<class T>(const T& value) -> tensor::Attribute {
        if constexpr (std::is_same_v<T, Data>) {
          return to_tensor(value);
        } else if constexpr (std::is_constructible_v<tensor::Attribute, T>) {
          return value;
        } else {
          throw Error("its value, " + setting_text(setting) + ", is not supported");
        }
      },
      setting);
}

// The tensor layer has the values of both branches as further inputs.
void move_branches_to_inputs(Node& node) {
  if (node.inputs.size() != 1)
    throw Error("it has 1 input, not " + std::to_string(node.inputs.size()));
  for (const std::string name : {"then_branch", "else_branch"}) {
    const auto* branch = node.find<Ref<Graph>>(name);
    if (branch == nullptr) throw Error("the attribute " + name + ", a graph, is required");
    if (!(*branch)->inputs.empty() || (*branch)->outputs.size() != node.output_count) {
      throw Error(name + " must have no inputs and " +
                  support::counted(node.output_count, "output"));
    }
    for (const Output& output : (*branch)->outputs) node.inputs.push_back(output.value);
    node.attributes.erase(name);
  }
}

void check_required_inputs(const Node& node, const tensor::Arity& arity) {
  for (std::size_t index = 0; index < node.inputs.size(); ++index) {
    if (is<Omitted>(node.inputs[index]) &&
        (index < arity.least || arity.most > most_named_inputs)) {
      throw Error("input " + std::to_string(index) + " is left out");
    }
  }
}

template <class T>
std::optional<Data> number_or_list(const Node& node, const std::string& name) {
  if (const T* one = node.find<T>(name)) return to_data(Tensor::of<T>({}, {*one}));
  const auto* list = node.find<std::vector<T>>(name + 's');
  if (list == nullptr) return std::nullopt;
  return to_data(Tensor::of<T>({std::ssize(*list)}, *list));
}

// Two operators were replaced by others, into which `upgrade` turns them.
std::string current_name(const Node& node) {
  return node.is("Scatter")    ? "ScatterElements"
         : node.is("Upsample") ? "Resize"
                               : operator_name(node);
}

std::vector<Expr> outputs_of(const Ref<tensor::Operation>& operation) {
  std::vector<Expr> results;
  for (std::uint32_t index = 0; index < operation->output_count; ++index)
    results.push_back(output(operation, index));
  return results;
}

std::vector<Expr> by_standard_body(const Lowering& lowering, Node node,
                                   const Lowering::ExprOf& expr_of) {
  // These bear only on 8-bit floats, and are newer than the ONNX that may be installed.
  if (node.is("CastLike")) {
    node.attributes.erase("saturate");
    node.attributes.erase("round_mode");
  }
  std::vector<std::int32_t> elements;
  for (const Value& input : node.inputs) {
    const auto element = is<Omitted>(input) ? std::nullopt : lowering.element_of(expr_of(input));
    elements.push_back(element ? static_cast<std::int32_t>(*element) : 0);
  }
  const Document body = standard_body(node, lowering.opset, elements);
  return lower_call(lowering, detail::Contents::of(body).root->functions.begin()->second, node,
                    expr_of);
}

}  // namespace

Data constant_of(const Node& node) {
  if (node.attributes.size() != 1 || !node.inputs.empty() || node.output_count != 1) {
    throw Error("it must have one attribute, one output and no inputs");
  }
  if (const auto* dense = node.find<Data>("value")) return *dense;
  if (const auto* sparse = node.find<Data>("sparse_value")) return *sparse;
  if (auto floats = number_or_list<float>(node, "value_float")) return *floats;
  if (auto integers = number_or_list<std::int64_t>(node, "value_int")) return *integers;
  throw Error("the attribute " + to_text(node.attributes.begin()->first) + " is not supported");
}

bool is_runnable(const Node& node, std::int64_t opset) {
  return node.domain.empty() && node.overload.empty() &&
         (node.type == "Constant" || tensor::standard_operators().contains(current_name(node)) ||
          has_standard_body(node, opset));
}

const LocalFunction* Lowering::function_for(const Node& node) const {
  const std::string name = operator_name(node);
  if (inlining.root == nullptr || operators.contains(name)) return nullptr;
  const auto found = inlining.root->functions.find(name);
  return found != inlining.root->functions.end() ? &found->second : nullptr;
}

bool Lowering::knows(const Node& node) const {
  return node.is("Constant") || operators.contains(current_name(node)) ||
         function_for(node) != nullptr || has_standard_body(node, opset);
}

std::optional<tensor::ElementType> Lowering::element_of(const Expr& expr) const {
  if (inlining.types == nullptr) {
    inlining.types = (inlining.own_types = std::make_unique<Engine>(nodes)).get();
    for (const auto& [name, definition] : operators)
      inlining.types->set<tensor::Definition>(name, definition);
  }
  const std::optional<tensor::Type> type = inlining.types->get<tensor::try_infer_type>(expr);
  return type ? std::optional{type->element} : std::nullopt;
}

std::vector<Expr> Lowering::lower(const Node& node, const ExprOf& expr_of) const {
  if (node.is("Constant")) return {constant(nodes, to_tensor(constant_of(node)))};
  if (const LocalFunction* function = function_for(node))
    return lower_call(*this, *function, node, expr_of);
  if (!operators.contains(current_name(node))) return by_standard_body(*this, node, expr_of);
  if (node.is("Loop")) return outputs_of(nodes.make(lower_loop(*this, node, expr_of)));
  Node plain = node;
  node.is("If") ? move_branches_to_inputs(plain) : drop_trailing_omissions(plain);
  tensor::Operation operation{operator_name(node), {}, {}, plain.output_count};
  const tensor::Operator& definition = operators.at(current_name(node));
  check_required_inputs(plain, definition.inputs);
  for (const Value& input : plain.inputs) {
    operation.inputs.push_back(is<Omitted>(input) ? constant(nodes, Tensor{}) : expr_of(input));
  }
  for (const auto& entry : plain.attributes) {
    operation.attributes[entry.first] =
        support::about("attribute", entry.first, [&] { return to_attribute(entry.second); });
  }
  upgrade(nodes, opset, operation);
  if (!definition.is_pure) operation.identity = nodes.fresh();
  definition.check(operation);
  // A default that is spelled out must not make a different node.
  std::erase_if(operation.attributes, [&](const auto& attribute) {
    const auto& fallback = definition.parameter(attribute.first)->fallback;
    return fallback && Equal{}(*fallback, attribute.second);
  });
  return outputs_of(nodes.make(std::move(operation)));
}

tensor::Type Lowering::lower(const DeclaredType& type, tensor::ElementType element) const {
  tensor::Type lowered{.element = element, .ranked = type.shape.has_value()};
  for (const Size& size : type.shape.value_or(std::vector<Size>{})) {
    tensor::Dimension& dimension = lowered.shape.emplace_back();
    if (const auto* named = std::get_if<NamedSize>(&size)) {
      dimension = tensor::symbol(nodes, named->name);
    } else if (std::get<std::int64_t>(size) >= 0) {
      dimension = std::get<std::int64_t>(size);
    }
  }
  return lowered;
}

}  // namespace pleach::onnx

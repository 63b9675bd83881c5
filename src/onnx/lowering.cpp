#include "onnx/lowering.hpp"

#include <pleach/tensor/dsl.hpp>

#include "onnx/canonical.hpp"
#include "onnx/data.hpp"
#include "onnx/opset/opset.hpp"
#include "support/errors.hpp"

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

bool Lowering::knows(const Node& node) const {
  return node.is("Constant") || operators.contains(operator_name(node));
}

std::vector<Expr> Lowering::lower(const Node& node,
                                  const std::function<Expr(const Value&)>& expr_of) const {
  if (node.is("Constant")) return {constant(nodes, to_tensor(constant_of(node)))};
  Node plain = node;
  node.is("If") ? move_branches_to_inputs(plain) : drop_trailing_omissions(plain);
  tensor::Operation operation{operator_name(node), {}, {}, plain.output_count};
  const tensor::Operator& definition = operators.at(operation.name);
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

  const Ref<tensor::Operation> made = nodes.make(std::move(operation));
  std::vector<Expr> results;
  for (std::uint32_t index = 0; index < made->output_count; ++index) {
    results.push_back(output(made, index));
  }
  return results;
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

#include <pleach/onnx/model.hpp>
#include <pleach/tensor/dsl.hpp>

#include "onnx/opset/opset.hpp"
#include "onnx/order.hpp"
#include "onnx/proto.hpp"
#include "support/errors.hpp"

#include <set>
#include <unordered_map>
#include <utility>

namespace pleach::onnx {
namespace {

using tensor::Expr;
using Names = google::protobuf::RepeatedPtrField<std::string>;

std::string operator_name(const proto::NodeProto& node) {
  return is_standard(node.domain()) ? node.op_type() : node.domain() + '.' + node.op_type();
}

// Optional inputs and outputs are left out by an empty name; those at the end do not count.
int count_given(const Names& names) {
  int count = names.size();
  while (count > 0 && names[count - 1].empty()) --count;
  return count;
}

// The number of a Split's outputs decides their sizes, so those without a name count too.
std::uint32_t output_count(const proto::NodeProto& node) {
  const bool all = operator_name(node) == "Split";
  return static_cast<std::uint32_t>(all ? node.output_size() : count_given(node.output()));
}

// Returns `work()`, and says of any error which named part of the graph it is about.
template <class Work>
decltype(auto) about(std::string_view part, const std::string& name, const Work& work) {
  return support::located([&] { return std::string{part} + ' ' + to_text(name); }, work);
}

std::string describe(const proto::NodeProto& node) {
  const std::string kind = printable(operator_name(node)) + " node";
  if (!node.name().empty()) return kind + ' ' + to_text(node.name());
  return node.output().empty() ? kind : kind + " that gives " + to_text(node.output(0));
}

void check_supported(const proto::GraphProto& graph, const tensor::Operators& operators) {
  std::set<std::string> missing;
  for (const proto::NodeProto& node : graph.node()) {
    if (std::string name = operator_name(node); name != "Constant" && !operators.contains(name)) {
      missing.insert(std::move(name));
    }
  }
  if (!missing.empty()) {
    throw Error((missing.size() == 1 ? "unsupported operator: " : "unsupported operators: ") +
                support::joined(missing, printable));
  }
  if (graph.sparse_initializer_size() > 0) throw Error("sparse initializers are not supported");
}

// Builds the nodes of one model. Names live only here, in the map from name to expression.
class Importer {
 public:
  Importer(Factory& nodes, const proto::ModelProto& model, const tensor::Operators& operators)
      : nodes_{nodes}, model_{model}, operators_{operators}, opset_{standard_opset(model)} {}

  Model run() {
    const proto::GraphProto& graph = model_.graph();
    tensor::Function function{.inputs = add_inputs_and_initializers(), .outputs = {}};
    for (const proto::NodeProto* node : in_dependency_order(graph)) {
      support::located([&] { return describe(*node); }, [&] { add_operation(*node); });
    }
    if (graph.output().empty()) throw Error("the graph has no outputs");
    std::vector<std::string> output_names;
    for (const proto::ValueInfoProto& output : graph.output()) {
      function.outputs.push_back(value_named(output.name()));
      output_names.push_back(output.name());
    }
    return {nodes_.make(std::move(function)), std::move(output_names),
            static_cast<std::size_t>(graph.node_size())};
  }

 private:
  std::vector<Ref<tensor::Variable>> add_inputs_and_initializers() {
    std::map<std::string_view, tensor::Tensor> constants;
    for (const proto::TensorProto& each : model_.graph().initializer()) {
      about("initializer", each.name(), [&] {
        if (!constants.emplace(each.name(), to_tensor(each)).second) throw Error("there are two");
      });
    }

    std::vector<Ref<tensor::Variable>> inputs;
    for (const proto::ValueInfoProto& input : model_.graph().input()) {
      // Before IR version 4 every initializer had to be listed here, and none is a default.
      if (model_.ir_version() < 4 && constants.contains(input.name())) continue;
      tensor::Variable variable{input.name(), about("input", input.name(),
                                                    [&] { return to_type(nodes_, input.type()); })};
      if (auto entry = constants.extract(input.name())) variable.fallback = entry.mapped();
      inputs.push_back(nodes_.make(std::move(variable)));
      define(input.name(), inputs.back());
    }
    for (const auto& [name, value] : constants) define(name, constant(nodes_, value));
    return inputs;
  }

  void add_operation(const proto::NodeProto& node) {
    tensor::Operation operation{.name = operator_name(node),
                                .inputs = inputs_of(node),
                                .attributes = attributes_of(node),
                                .output_count = output_count(node)};
    if (operation.name == "Constant") {
      define(node.output(0), constant(nodes_, to_tensor(node.attribute(0).t())));
      return;
    }
    upgrade(nodes_, opset_, operation);
    const tensor::Operator& definition = operators_.at(operation.name);
    if (!definition.pure) operation.identity = nodes_.fresh();
    definition.check(operation);
    // A default that is spelled out must not make a different node.
    std::erase_if(operation.attributes, [&](const auto& attribute) {
      const auto& fallback = definition.parameter(attribute.first)->fallback;
      return fallback && Equal{}(*fallback, attribute.second);
    });

    const Ref<tensor::Operation> made = nodes_.make(std::move(operation));
    for (std::uint32_t index = 0; index < made->output_count; ++index) {
      const std::string& name = node.output(static_cast<int>(index));
      if (!name.empty()) define(name, output(made, index));
    }
  }

  std::vector<Expr> inputs_of(const proto::NodeProto& node) const {
    std::vector<Expr> inputs;
    for (int index = 0, count = count_given(node.input()); index < count; ++index) {
      inputs.push_back(node.input(index).empty() ? constant(nodes_, tensor::Tensor{})
                                                 : value_named(node.input(index)));
    }
    return inputs;
  }

  static tensor::Attributes attributes_of(const proto::NodeProto& node) {
    tensor::Attributes attributes;
    for (const proto::AttributeProto& each : node.attribute()) {
      about("attribute", each.name(), [&] {
        if (!attributes.emplace(each.name(), to_attribute(each)).second) {
          throw Error("there are two");
        }
      });
    }
    return attributes;
  }

  void define(std::string_view name, const Expr& value) {
    if (name.empty()) throw Error("an input or an initializer has no name");
    if (!values_.emplace(name, value).second) {
      throw Error("the value " + to_text(std::string{name}) + " is defined twice");
    }
  }

  const Expr& value_named(const std::string& name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) throw Error("the value " + to_text(name) + " is never defined");
    return found->second;
  }

  Factory& nodes_;
  const proto::ModelProto& model_;
  const tensor::Operators& operators_;
  std::int64_t opset_;
  std::unordered_map<std::string_view, Expr> values_;
};

}  // namespace

Model read_model(Factory& nodes, const std::filesystem::path& file,
                 const tensor::Operators& operators) {
  return support::about_file(file, [&] {
    proto::ModelProto model;
    parse_file(file, "an ONNX model", model);
    if (!model.has_graph()) throw Error("not an ONNX model: it has no graph");
    if (model.ir_version() < 1) throw Error("not an ONNX model: it has no IR version");
    check_supported(model.graph(), operators);
    return Importer{nodes, model, operators}.run();
  });
}

}  // namespace pleach::onnx

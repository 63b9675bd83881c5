#include "onnx/opset/standard_bodies.hpp"

#include "onnx/opset/opset.hpp"
#include "onnx/reader.hpp"

#include <onnx/defs/schema.h>

namespace pleach::onnx {
namespace {

const proto::OpSchema* schema_of(const Node& node, std::int64_t opset) {
  if (!node.domain.empty() || !node.overload.empty() || opset < 1 || opset > newest_opset)
    return nullptr;
  return proto::OpSchemaRegistry::Schema(node.type, static_cast<int>(opset));
}

// As much of it as a body is built from. ONNX takes its attributes to be there, and of their types.
proto::NodeProto to_message(const Node& node, const proto::OpSchema& schema) {
  proto::NodeProto message;
  message.set_op_type(node.type);
  for (const Value& input : node.inputs) message.add_input(is<Omitted>(input) ? "" : "input");
  for (std::uint32_t index = 0; index < node.output_count; ++index) message.add_output("output");
  for (const auto& [name, setting] : node.attributes) {
    proto::AttributeProto& attribute = *message.add_attribute();
    attribute.set_name(name);
    if (const auto* whole = std::get_if<std::int64_t>(&setting)) {
      attribute.set_type(proto::AttributeProto::INT), attribute.set_i(*whole);
    } else if (const auto* real = std::get_if<float>(&setting)) {
      attribute.set_type(proto::AttributeProto::FLOAT), attribute.set_f(*real);
    } else if (const auto* text = std::get_if<std::string>(&setting)) {
      attribute.set_type(proto::AttributeProto::STRING), attribute.set_s(*text);
    } else if (const auto* list = std::get_if<tensor::Integers>(&setting)) {
      attribute.set_type(proto::AttributeProto::INTS),
          attribute.mutable_ints()->Add(list->begin(), list->end());
    }
  }
  try {
    schema.Verify(message);
  } catch (const std::runtime_error& error) {
    throw Error(printable(error.what()));
  }
  return message;
}

}  // namespace

// The body of Bernoulli draws random numbers, and that of SequenceMap takes sequences.
bool has_standard_body(const Node& node, std::int64_t opset) {
  const proto::OpSchema* schema = schema_of(node, opset);
  return schema != nullptr && (schema->HasFunction() || schema->HasContextDependentFunction()) &&
         node.type != "Bernoulli" && node.type != "SequenceMap";
}

Document standard_body(const Node& node, std::int64_t opset,
                       const std::vector<std::int32_t>& elements) {
  const proto::OpSchema& schema = *schema_of(node, opset);
  const proto::NodeProto message = to_message(node, schema);
  const auto model = std::make_shared<proto::ModelProto>();
  model->set_ir_version(proto::IR_VERSION);
  model->add_opset_import()->set_version(schema.SinceVersion());
  proto::FunctionProto& function = *model->add_functions();
  if (schema.HasContextDependentFunction()) {
    std::vector<proto::TypeProto> types(elements.size());
    for (std::size_t index = 0; index < types.size(); ++index) {
      if (elements[index] != 0) types[index].mutable_tensor_type()->set_elem_type(elements[index]);
    }
    if (!schema.BuildContextDependentFunction(proto::FunctionBodyBuildContextImpl{message, types},
                                              function)) {
      throw Error("the types of its inputs are not known, or not supported");
    }
  } else {
    function = *schema.GetFunction();
  }
  while (std::cmp_greater(function.output_size(), node.output_count))
    function.mutable_output()->RemoveLast();
  // A default goes in place of each reference that the node does not answer.
  for (proto::NodeProto& inner : *function.mutable_node()) {
    for (proto::AttributeProto& attribute : *inner.mutable_attribute()) {
      const auto declared = schema.attributes().find(attribute.ref_attr_name());
      if (declared != schema.attributes().end() && !node.attributes.contains(declared->first) &&
          declared->second.default_value.has_type()) {
        const std::string name = attribute.name();
        (attribute = declared->second.default_value).set_name(name);
      }
    }
  }
  return read_message(model);
}

}  // namespace pleach::onnx

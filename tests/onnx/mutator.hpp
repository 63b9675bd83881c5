#pragma once

#include <pleach/tensor/operator.hpp>

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace pleach::test {

/// A message and all those within it, outermost first.
inline std::vector<google::protobuf::Message*> messages_in(google::protobuf::Message& root) {
  std::vector<google::protobuf::Message*> all{&root};
  for (std::size_t next = 0; next < all.size(); ++next) {
    google::protobuf::Message* message = all[next];
    const google::protobuf::Reflection& access = *message->GetReflection();
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    access.ListFields(*message, &fields);
    for (const auto* field : fields) {
      if (field->cpp_type() != field->CPPTYPE_MESSAGE) continue;
      if (!field->is_repeated()) all.push_back(access.MutableMessage(message, field));
      for (int at = 0; field->is_repeated() && at < access.FieldSize(*message, field); ++at) {
        all.push_back(access.MutableRepeatedMessage(message, field, at));
      }
    }
  }
  return all;
}

/// Whether no external data is at an absolute path, or one with `..`.
inline bool stays_in_folder(google::protobuf::Message& root) {
  for (const auto* message : messages_in(root)) {
    const auto* entry = dynamic_cast<const ::onnx::StringStringEntryProto*>(message);
    if (entry == nullptr || entry->key() != "location") continue;
    if (entry->value().starts_with('/') || entry->value().find("..") != std::string::npos) {
      return false;
    }
  }
  return true;
}

/// Makes one random edit to a model. Few changes to its bytes would get past the parser, and fewer
/// would give the optimiser anything to do.
class Mutator {
 public:
  Mutator(::onnx::ModelProto& model, unsigned seed) : random_{seed} {
    model.mutable_graph();
    messages_ = messages_in(model);
    for (Message* message : messages_) {
      if (auto* graph = dynamic_cast<Graph*>(message)) add_names(*graphs_.emplace_back(graph));
    }
  }

  void mutate() {
    Graph& graph = *pick(graphs_);
    switch (below(8)) {
      case 0:
      case 1:
        return append(graph, pick(simple_), below(3));
      case 2:
        return append(graph, pick(tensor::standard_operators()).first, below(4));
      case 3:
        return append_if(graph);
      case 4:
        return feed_constant(graph);
      default:
        return edit_field(*pick(messages_));
    }
  }

 private:
  using Attribute = ::onnx::AttributeProto;
  using Field = google::protobuf::FieldDescriptor;
  using Graph = ::onnx::GraphProto;
  using Message = google::protobuf::Message;

  int below(std::size_t count) { return static_cast<int>(random_() % count); }

  template <class Items>
  const typename Items::value_type& pick(const Items& items) {
    return *std::next(items.begin(), below(items.size()));
  }

  std::int64_t integer() {
    using Limits = std::numeric_limits<std::int64_t>;
    if (below(4) != 0) return below(5) - 1;
    if (below(2) == 0) return below(32) - 3;
    const std::int64_t large = Limits::max() >> below(60);
    return below(4) == 0 ? -large - 1 : large;
  }

  std::string fresh_name() { return 'v' + std::to_string(below(100000)); }

  void add_names(const Graph& graph) {
    for (const auto& each : graph.input()) names_.push_back(each.name());
    for (const auto& each : graph.initializer()) names_.push_back(each.name());
    for (const auto& each : graph.node()) {
      names_.insert(names_.end(), each.output().begin(), each.output().end());
    }
  }

  std::string add_constant(Graph& graph, int element) {
    ::onnx::TensorProto& made = *graph.add_initializer();
    made.set_name(fresh_name());
    made.set_data_type(element);
    const int count = element == made.BOOL ? 1 : 1 + below(4);
    if (count > 1 || below(2) == 0) made.add_dims(count);
    for (int at = 0; at < count; ++at) {
      if (element == made.INT64) made.add_int64_data(integer());
      if (element == made.FLOAT) made.add_float_data(static_cast<float>(integer()));
      if (element == made.BOOL) made.add_int32_data(below(2));
    }
    return made.name();
  }

  std::string any_constant(Graph& graph) {
    return add_constant(graph,
                        below(2) == 0 ? ::onnx::TensorProto::INT64 : ::onnx::TensorProto::FLOAT);
  }

  // Puts a value in place of an input of a node, or after the last.
  void feed_constant(Graph& graph) {
    if (graph.node().empty()) return;
    ::onnx::NodeProto& node = *graph.mutable_node(below(graph.node_size()));
    const int at = below(node.input_size() + 1);
    *(at < node.input_size() ? node.mutable_input(at) : node.add_input()) = any_constant(graph);
  }

  // Adds a node that reads one of the graph's outputs, and takes its place or joins it.
  ::onnx::NodeProto& add_last(Graph& graph, const std::string& type) {
    if (graph.output().empty()) graph.add_output()->set_name(pick(names_));
    ::onnx::ValueInfoProto& output = *graph.mutable_output(below(graph.output_size()));
    ::onnx::NodeProto& node = *graph.add_node();
    node.set_op_type(type);
    node.add_input(below(4) == 0 ? pick(names_) : output.name());
    node.add_output(fresh_name());
    (below(4) == 0 ? *graph.add_output() : output).set_name(node.output(0));
    return node;
  }

  void append(Graph& graph, const std::string& type, int further_inputs) {
    ::onnx::NodeProto& node = add_last(graph, type);
    const tensor::Operator& definition = tensor::standard_operators().at(type);
    const std::size_t count = std::clamp<std::size_t>(1 + further_inputs, definition.inputs.least,
                                                      definition.inputs.most);
    for (std::size_t at = 1; at < count; ++at) {
      node.add_input(below(2) == 0 ? pick(names_) : any_constant(graph));
    }
    if (definition.attributes.empty() || below(2) == 0) return;
    const tensor::Parameter& parameter = pick(definition.attributes);
    Attribute& attribute = *node.add_attribute();
    attribute.set_name(parameter.name);
    if (parameter.type != tensor::AttributeType::integers) return attribute.set_i(integer());
    for (int left = below(4); left >= 0; --left) attribute.add_ints(integer());
  }

  void append_if(Graph& graph) {
    ::onnx::NodeProto& node = add_last(graph, "If");
    for (const char* name : {"then_branch", "else_branch"}) {
      Attribute& attribute = *node.add_attribute();
      attribute.set_name(name);
      attribute.mutable_g()->add_output()->set_name(node.input(0));
      append(*attribute.mutable_g(), pick(simple_), 0);
    }
    node.set_input(0,
                   below(2) == 0 ? pick(names_) : add_constant(graph, ::onnx::TensorProto::BOOL));
  }

  // Clears a field, shortens a list, or sets or adds a value.
  void edit_field(Message& message) {
    const google::protobuf::Reflection& access = *message.GetReflection();
    const auto& type = *message.GetDescriptor();
    const Field* field = type.field(below(type.field_count()));
    if (below(8) == 0) return access.ClearField(&message, field);
    if (!field->is_repeated()) return set_field(message, field);
    const int size = access.FieldSize(message, field);
    if (size == 0 || below(3) != 0) set_field(message, field);
    if (size == 0) return;
    const int last = access.FieldSize(message, field) - 1;
    access.SwapElements(&message, field, below(last + 1), last);
    if (last < size || below(2) == 0) access.RemoveLast(&message, field);
  }

  void set_field(Message& message, const Field* field) {
    using Access = google::protobuf::Reflection;
    const Access& access = *message.GetReflection();
    const auto put = [&](auto set, auto add, auto value) {
      (access.*(field->is_repeated() ? add : set))(&message, field, value);
    };
    switch (field->cpp_type()) {
      case Field::CPPTYPE_INT64:
        return put(&Access::SetInt64, &Access::AddInt64, integer());
      case Field::CPPTYPE_INT32:
        return put(&Access::SetInt32, &Access::AddInt32, below(30) - 1);
      case Field::CPPTYPE_FLOAT:
        return put(&Access::SetFloat, &Access::AddFloat, static_cast<float>(integer()));
      case Field::CPPTYPE_ENUM:
        return put(&Access::SetEnumValue, &Access::AddEnumValue,
                   below(field->enum_type()->value_count()));
      case Field::CPPTYPE_STRING:
        return field->is_repeated() ? access.AddString(&message, field, text_for(*field))
                                    : access.SetString(&message, field, text_for(*field));
      case Field::CPPTYPE_MESSAGE:
        return copy_any(field->is_repeated() ? *access.AddMessage(&message, field)
                                             : *access.MutableMessage(&message, field));
      default:
        return;
    }
  }

  std::string text_for(const Field& field) {
    if (field.name() == "op_type") return pick(tensor::standard_operators()).first;
    if (field.name() == "key" || field.name() == "value") return pick(locations_);
    return below(4) == 0 ? fresh_name() : pick(names_);
  }

  // Setting a member of a union destroys the others, so the model is walked again.
  void copy_any(Message& target) {
    std::vector<Message*> alike = messages_in(*messages_.front());
    std::erase_if(alike,
                  [&](Message* each) { return each->GetDescriptor() != target.GetDescriptor(); });
    target.ParseFromString(pick(alike)->SerializeAsString());
  }

  // The operators that the optimiser has rules for.
  static inline const std::vector<std::string> simple_ = {"Add",       "BatchNormalization",
                                                          "Cast",      "Concat",
                                                          "Conv",      "Dropout",
                                                          "Expand",    "Gather",
                                                          "Identity",  "MatMul",
                                                          "Mul",       "Pad",
                                                          "Reshape",   "Shape",
                                                          "Slice",     "Squeeze",
                                                          "Transpose", "Unsqueeze"};
  static inline const std::vector<std::string> locations_ = {"location", "offset", "length",
                                                             "data",     "4",      "2048"};

  std::mt19937 random_;
  std::vector<Message*> messages_;
  std::vector<Graph*> graphs_;
  std::vector<std::string> names_ = {""};
};

}  // namespace pleach::test

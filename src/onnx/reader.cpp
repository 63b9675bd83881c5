#include <pleach/onnx/document.hpp>

#include "onnx/data_text.hpp"
#include "onnx/order.hpp"
#include "onnx/proto.hpp"
#include "onnx/reader.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <memory_resource>
#include <set>
#include <unordered_map>
#include <utility>

namespace pleach::onnx {
namespace {

using Attribute = proto::AttributeProto;
using Imports = google::protobuf::RepeatedPtrField<proto::OperatorSetIdProto>;

// The numbers of fields that older releases of ONNX do not have.
constexpr int node_overload = 8;
constexpr int function_defaults = 11;
constexpr int function_overload = 13;
constexpr int model_configuration = 26;

std::string plain_domain(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

std::string text_field(const google::protobuf::Message& message, int number) {
  std::vector<std::string> values = field_values(message, number);
  return values.empty() ? "" : std::move(values.back());
}

// Files of IR version 1 leave the type out.
Attribute::AttributeType type_of(const Attribute& message) {
  if (message.type() != Attribute::UNDEFINED) return message.type();
  if (message.has_i()) return Attribute::INT;
  if (message.has_f()) return Attribute::FLOAT;
  if (message.has_s()) return Attribute::STRING;
  if (message.has_t()) return Attribute::TENSOR;
  if (message.has_g()) return Attribute::GRAPH;
  if (message.ints_size() > 0) return Attribute::INTS;
  if (message.floats_size() > 0) return Attribute::FLOATS;
  if (message.strings_size() > 0) return Attribute::STRINGS;
  return Attribute::UNDEFINED;
}

Encoded encoded(Attribute message) {
  message.clear_name();
  message.clear_doc_string();
  const std::string& reference = message.ref_attr_name();
  return {message.SerializeAsString(), !reference.empty() ? '@' + printable(reference)
                                       : message.has_tp()
                                           ? type_text(to_type(message.tp()))
                                           : Attribute::AttributeType_Name(message.type())};
}

template <class Items, class Convert = std::identity>
auto to_vector(const Items& items, const Convert& convert = {}) {
  std::vector<std::decay_t<decltype(convert(*items.begin()))>> list;
  list.reserve(items.size());
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

// One graph or function, while it is read.
class Scope {
 public:
  Scope(Scope* outer, bool sealed, std::size_t value_count)
      : depth{outer == nullptr ? 0 : outer->depth + 1}, is_sealed{sealed}, outer_{outer} {
    values_.reserve(value_count);
  }

  const std::uint32_t depth;
  const bool is_sealed;

  // The values defined from now on belong to `part`. Inputs come before the first.
  void list(Ref<Initializer, Node> part) { unread_.push_back(std::move(part)); }

  void define(std::string_view name, const Value& value) {
    if (name.empty()) throw Error("an input or an initializer has no name");
    if (!values_.emplace(name, std::pair{value, unread_.size() - 1}).second) {
      throw Error("the value " + to_text(std::string{name}) + " is defined twice");
    }
  }

  const Value& use(const std::string& name) {
    const auto found = values_.find(name);
    if (found == values_.end()) {
      if (outer_ == nullptr) throw Error("the value " + to_text(name) + " is never defined");
      return outer_->use(name);
    }
    const auto& [value, owner] = found->second;
    unread_[owner] = {};
    return value;
  }

  std::vector<Ref<Initializer, Node>> unused() {
    std::erase_if(unread_, std::logical_not{});
    return std::move(unread_);
  }

 private:
  Scope* outer_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, std::pair<Value, std::size_t>> values_{&memory_};
  std::vector<Ref<Initializer, Node>> unread_ = decltype(unread_)(1);  // null once read
};

class Reader {
 public:
  Reader(const std::filesystem::path& file, std::shared_ptr<const proto::ModelProto> model)
      : model_{std::move(model)}, tensors_{file, model_} {}

  detail::Contents run() {
    Root root{.graph = read_graph(model_->graph(), nullptr, false)};
    root.opsets = used_opsets(model_->opset_import());
    for (const proto::FunctionProto& each : model_->functions()) {
      const std::string name = operator_name(plain_domain(each.domain()), each.name(),
                                             text_field(each, function_overload));
      support::about("function", name, [&] {
        if (!root.functions.emplace(name, read_function(each)).second) throw Error("there are two");
      });
    }
    for (const auto& each : model_->training_info())
      root.training.push_back(each.SerializeAsString());
    is_pinned_ |= !root.training.empty() || !field_values(*model_, model_configuration).empty();
    return {nodes_, make(*nodes_, std::move(root)), model_, is_pinned_};
  }

 private:
  template <class Message>
  Source<Message> source(const Message& message) const {
    return {model_, message};
  }

  // The versions of the domains met since the last call.
  Opsets used_opsets(const Imports& imports) {
    Opsets opsets;
    for (const std::string& domain : std::exchange(domains_, {})) opsets[domain] = 0;
    for (const proto::OperatorSetIdProto& each : imports) {
      const auto used = opsets.find(plain_domain(each.domain()));
      if (used != opsets.end()) used->second = std::max(used->second, each.version());
    }
    if (opsets.contains("") && opsets[""] == 0) {
      // Before IR version 3 there were no imports, and one opset.
      if (model_->ir_version() >= 3) {
        throw Error("the model does not say which opset it uses; it may be truncated");
      }
      opsets[""] = 1;
    }
    return opsets;
  }

  Ref<Graph> read_graph(const proto::GraphProto& message, Scope* outer, bool is_sealed) {
    is_pinned_ |= message.quantization_annotation_size() > 0;
    Scope scope(outer, is_sealed, message.node_size() + message.initializer_size());
    Graph graph{.depth = scope.depth,
                .inputs = add_inputs_and_initializers(message, scope),
                .is_sealed = is_sealed,
                .source = source(message)};
    add_nodes(message.node(), scope);
    for (const proto::ValueInfoProto& each : message.output()) {
      graph.outputs.push_back(
          {scope.use(each.name()), to_type(each.type()), each.name(), source(each)});
    }
    graph.unused = scope.unused();
    return make(*nodes_, std::move(graph));
  }

  LocalFunction read_function(const proto::FunctionProto& message) {
    Scope scope(nullptr, true, message.node_size());
    Graph body{.is_sealed = true};
    for (const std::string& name : message.input()) {
      body.inputs.push_back(make(*nodes_, Input{.identity = nodes_->fresh(), .name = name}));
      scope.define(name, body.inputs.back());
    }
    add_nodes(message.node(), scope);
    for (const std::string& name : message.output()) {
      body.outputs.push_back({.value = scope.use(name), .name = name});
    }
    LocalFunction function{.parameters = to_vector(message.attribute()), .source = source(message)};
    std::sort(function.parameters.begin(), function.parameters.end());
    for (const std::string& bytes : field_values(message, function_defaults)) {
      Attribute fallback;
      if (!fallback.ParseFromString(bytes)) throw Error("the default of an attribute is damaged");
      function.defaults.emplace(fallback.name(), encoded(fallback));
    }
    body.unused = scope.unused();
    function.body = make(*nodes_, std::move(body));
    function.opsets = used_opsets(message.opset_import().empty() ? model_->opset_import()
                                                                 : message.opset_import());
    return function;
  }

  std::vector<Ref<Input>> add_inputs_and_initializers(const proto::GraphProto& graph,
                                                      Scope& scope) {
    std::map<std::string_view, Data> constants;
    const auto add = [&](const std::string& name, const auto& message) {
      support::about("initializer", name, [&] {
        if (!constants.emplace(name, tensors_.read(message)).second) throw Error("there are two");
      });
    };
    for (const auto& each : graph.initializer()) add(each.name(), each);
    for (const auto& each : graph.sparse_initializer()) add(each.values().name(), each);

    std::vector<Ref<Input>> inputs;
    for (const proto::ValueInfoProto& each : graph.input()) {
      // Before IR version 4 every initializer had to be listed here, and none is a default.
      if (model_->ir_version() < 4 && constants.contains(each.name())) continue;
      Input input{nodes_->fresh(), scope.depth, to_type(each.type()), {},
                  each.name(),     source(each)};
      if (auto entry = constants.extract(each.name())) input.fallback = std::move(entry.mapped());
      scope.define(each.name(), inputs.emplace_back(make(*nodes_, std::move(input))));
    }
    for (auto& [name, data] : constants) {
      const Ref<Initializer> made = make(
          *nodes_, Initializer{nodes_->fresh(), scope.depth, std::move(data), std::string{name}});
      scope.list(made);
      scope.define(name, made);
    }
    return inputs;
  }

  void add_nodes(const NodeList& messages, Scope& scope) {
    for (const int position : dependency_order(messages)) {
      const proto::NodeProto& message = messages[position];
      Node node{.identity = nodes_->fresh(),
                .depth = scope.depth,
                .domain = plain_domain(message.domain()),
                .type = message.op_type(),
                .overload = text_field(message, node_overload),
                .output_count = static_cast<std::uint32_t>(message.output_size()),
                .origin = {message.name(), to_vector(message.output()),
                           static_cast<std::uint32_t>(position), scope.is_sealed, source(message)}};
      domains_.insert(node.domain);
      support::located([&] { return describe(node); },
                       [&] { read_operands(message, scope, node); });
      const Ref<Node> made = make(*nodes_, std::move(node));
      scope.list(made);
      for (int index = 0; index < message.output_size(); ++index) {
        if (!message.output(index).empty())
          scope.define(message.output(index), result_of(made, index));
      }
    }
  }

  void read_operands(const proto::NodeProto& message, Scope& scope, Node& node) {
    if (node.type.empty()) throw Error("it names no operator");
    node.inputs = to_vector(message.input(), [&](const std::string& name) {
      return name.empty() ? Value{make(*nodes_, Omitted{})} : scope.use(name);
    });
    for (std::uint32_t index = 0; index < node.output_count; ++index) {
      if (node.origin.outputs[index].empty()) node.omitted_outputs.push_back(index);
    }
    const bool seals = scope.is_sealed || !node.is("If");
    for (const Attribute& each : message.attribute()) {
      support::about("attribute", each.name(), [&] {
        if (!node.attributes.emplace(each.name(), read_setting(each, scope, seals)).second) {
          throw Error("there are two");
        }
      });
    }
  }

  Setting read_setting(const Attribute& message, Scope& scope, bool seals) {
    const auto data = [&](const auto& each) { return tensors_.read(each); };
    const auto graph = [&](const proto::GraphProto& each) {
      return read_graph(each, &scope, seals);
    };
    if (!message.ref_attr_name().empty()) return encoded(message);
    switch (type_of(message)) {
      case Attribute::INT:
        return message.i();
      case Attribute::FLOAT:
        return message.f();
      case Attribute::STRING:
        return message.s();
      case Attribute::TENSOR:
        return data(message.t());
      case Attribute::SPARSE_TENSOR:
        return data(message.sparse_tensor());
      case Attribute::GRAPH:
        return graph(message.g());
      case Attribute::INTS:
        return to_vector(message.ints());
      case Attribute::FLOATS:
        return to_vector(message.floats());
      case Attribute::STRINGS:
        return to_vector(message.strings());
      case Attribute::TENSORS:
        return to_vector(message.tensors(), data);
      case Attribute::GRAPHS:
        return to_vector(message.graphs(), graph);
      default:
        return encoded(message);
    }
  }

  std::shared_ptr<const proto::ModelProto> model_;
  TensorReader tensors_;
  std::shared_ptr<Factory> nodes_ = std::make_shared<Factory>();
  std::set<std::string> domains_;
  bool is_pinned_ = false;
};

}  // namespace

Document read_message(std::shared_ptr<const proto::ModelProto> model) {
  return Reader{{}, std::move(model)}.run().to_document();
}

std::string reference_in(const Encoded& attribute) {
  Attribute message;
  return message.ParseFromString(attribute.bytes) ? message.ref_attr_name() : "";
}

Setting decoded(const Encoded& attribute) {
  const auto model = std::make_shared<proto::ModelProto>();
  proto::NodeProto& node = *model->mutable_graph()->add_node();
  node.set_op_type("Default");
  node.add_attribute()->ParseFromString(attribute.bytes);
  const Document document = read_message(model);
  return cast<Node>(detail::Contents::of(document).root->graph->unused.front())
      ->attributes.begin()
      ->second;
}

Document read_document(const std::filesystem::path& given) {
  std::error_code ignored;
  const std::filesystem::path file = is_directory(given, ignored) ? given / "model.onnx" : given;
  return support::about_file(file, [&] {
    const auto arena = std::make_shared<google::protobuf::Arena>();
    const std::shared_ptr<proto::ModelProto> model{
        arena, proto::ModelProto::default_instance().New(arena.get())};
    parse_file(file, "an ONNX model", *model);
    if (!model->has_graph()) throw Error("not an ONNX model: it has no graph");
    if (model->ir_version() < 1) throw Error("not an ONNX model: it has no IR version");
    return Reader{file, model}.run().to_document();
  });
}

}  // namespace pleach::onnx

#include "onnx/writer.hpp"

#include "onnx/data.hpp"
#include "onnx/names.hpp"
#include "onnx/proto.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <google/protobuf/reflection.h>

#include <algorithm>
#include <limits>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace pleach::onnx {
namespace {

using Attribute = proto::AttributeProto;
using google::protobuf::Message;

constexpr std::size_t least_external_bytes = 1024;
constexpr std::size_t longest_list_bytes = 64 << 10;
// The most that the name of a data file adds to a tensor, and to the messages around it.
constexpr std::size_t location_bytes = 512;

// Whether a tensor goes into the data file. Every reader takes a dense initializer of the main
// graph from there, and only such a one `may_move` there. But none looks there for what shapes
// depend on, such as the sizes of a Split. Those are int32 or int64, and a list of them comes back
// inline, since optimising can put it where a shape depends on it.
bool belongs_outside(const Data& data, bool may_move) {
  const std::size_t size = data.elements.bytes().size();
  if (data.element == string_element || size < least_external_bytes) return false;
  if (data.element != proto::TensorProto::INT32 && data.element != proto::TensorProto::INT64) {
    return data.is_external || may_move;
  }
  return data.is_external && (data.shape.size() > 1 || size > longest_list_bytes);
}

// Copies the texts, numbers and messages that the graph does not hold, known to this build or not.
void copy_except(const Message* from, Message& to,
                 std::initializer_list<std::string_view> skipped) {
  if (from == nullptr) return;
  const google::protobuf::Reflection& access = *from->GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  access.ListFields(*from, &fields);
  for (const auto* field : fields) {
    if (std::find(skipped.begin(), skipped.end(), field->name()) != skipped.end()) continue;
    if (field->cpp_type() == field->CPPTYPE_MESSAGE) {
      access.GetMutableRepeatedFieldRef<Message>(&to, field)
          .MergeFrom(access.GetRepeatedFieldRef<Message>(*from, field));
    } else if (field->is_repeated()) {
      access.GetMutableRepeatedFieldRef<std::string>(&to, field)
          .MergeFrom(access.GetRepeatedFieldRef<std::string>(*from, field));
    } else if (field->cpp_type() == field->CPPTYPE_STRING) {
      access.SetString(&to, field, access.GetString(*from, field));
    } else {
      access.SetInt64(&to, field, access.GetInt64(*from, field));
    }
  }
  access.MutableUnknownFields(&to)->MergeFrom(access.GetUnknownFields(*from));
}

void declare(const std::string& name, const Data& data, proto::ValueInfoProto& out) {
  out.set_name(name);
  proto::TypeProto::Tensor& type = *out.mutable_type()->mutable_tensor_type();
  type.set_elem_type(data.element);
  proto::TensorShapeProto& shape = *type.mutable_shape();
  for (const std::int64_t size : data.shape) shape.add_dim()->set_dim_value(size);
}

class Writer {
 public:
  Writer(const detail::Contents& contents, bool moves_weights)
      : ir_version_{contents.source->ir_version()}, moves_weights_{moves_weights} {
    copy_except(contents.source.get(), model_, {"graph", "functions"});
    write_graph(contents.root->graph, nullptr, *model_.mutable_graph());
    std::unordered_map<const proto::FunctionProto*, Ref<Graph>> bodies;
    for (const auto& [name, each] : contents.root->functions) bodies[each.source.get()] = each.body;
    for (const proto::FunctionProto& source : contents.source->functions()) {
      proto::GraphProto body;
      write_graph(bodies.at(&source), nullptr, body);
      proto::FunctionProto& function = *model_.add_functions();
      copy_except(&source, function, {"node"});
      function.mutable_node()->Swap(body.mutable_node());
    }
  }

  bool fits(std::size_t limit) const {
    return model_.ByteSizeLong() + locations_.size() * location_bytes <= limit;
  }

  void save(const std::filesystem::path& file) {
    std::optional<ExternalWriter::Written> data;
    if (!locations_.empty()) data = external_.write(file);
    try {
      for (std::string* location : locations_) *location = data->file.filename();
      const std::string bytes = model_.SerializeAsString();
      support::replace_file(file, {std::as_bytes(std::span{bytes})});
    } catch (...) {
      std::error_code ignored;
      if (data && data->is_new) std::filesystem::remove(data->file, ignored);
      throw;
    }
  }

 private:
  // The inputs and outputs of a main graph keep their names, and all else does where it can.
  void name_values(const Graph& graph, const Members& members, Names& names) {
    std::vector<std::string*> wishes;
    std::pmr::unordered_set<Value> named{&memory_};
    const auto wish = [&](const Value& value, const std::string& name) {
      if (named.insert(value).second) wishes.push_back(&(names_[value] = name));
    };
    for (const Ref<Input>& input : graph.inputs) wish(input, input->name);
    for (const Output& output : graph.outputs) {
      if (graph.depth == 0) wish(output.value, output.name);
    }
    for (const Ref<Node>& node : members.nodes) {
      for (std::uint32_t index = 0; index < node->output_count; ++index) {
        wish(result_of(node, index), node->origin.outputs[index]);
      }
    }
    for (const Ref<Initializer>& each : members.initializers) wish(each, each->name);
    names.claim_all(wishes);
  }

  void write_graph(const Ref<Graph>& graph, const Names* outer, proto::GraphProto& out) {
    const Members members = members_of(graph);
    Names names{outer};
    name_values(*graph, members, names);
    copy_except(graph->source.get(), out,
                {"node", "initializer", "sparse_initializer", "input", "output", "value_info"});
    for (const Ref<Input>& input : graph->inputs) {
      write_port(input->source, input, *out.add_input());
      if (input->fallback) write_initializer(names_[input], *input->fallback, graph->depth, out);
    }
    for (const Ref<Initializer>& each : members.initializers) {
      write_initializer(names_[each], each->data, graph->depth, out);
      if (ir_version_ < 4) declare(names_[each], each->data, *out.add_input());
    }
    std::vector<std::string*> node_names;
    for (const Ref<Node>& node : members.nodes) {
      proto::NodeProto& written = *out.add_node();
      write_node(node, names, written);
      if (written.has_name()) node_names.push_back(written.mutable_name());
    }
    Names{}.claim_all(node_names);
    for (const Output& each : graph->outputs)
      write_port(each.source, each.value, *out.add_output());
    if (graph->source.get() != nullptr) write_value_info(*graph->source.get(), members, out);
  }

  void write_port(const Source<proto::ValueInfoProto>& source, const Value& value,
                  proto::ValueInfoProto& out) {
    if (source.get() != nullptr) out = *source.get();
    out.set_name(names_[value]);
  }

  // A declaration holds for as long as its name stands for the same value.
  void write_value_info(const proto::GraphProto& source, const Members& members,
                        proto::GraphProto& out) {
    if (source.value_info().empty()) return;
    std::unordered_set<std::string_view> kept;
    const auto keep = [&](const Value& value) {
      if (names_[value] == name_of(value)) kept.insert(name_of(value));
    };
    for (const Ref<Initializer>& each : members.initializers) {
      if (each->data.source.get() != nullptr) keep(each);
    }
    for (const Ref<Node>& node : members.nodes) {
      for (std::uint32_t index = 0; index < node->output_count; ++index)
        keep(result_of(node, index));
    }
    for (const proto::ValueInfoProto& each : source.value_info()) {
      if (kept.contains(each.name())) *out.add_value_info() = each;
    }
  }

  void write_node(const Ref<Node>& node, const Names& names, proto::NodeProto& out) {
    const proto::NodeProto* source = node->origin.source.get();
    copy_except(source, out, {"input", "output", "attribute"});
    out.set_op_type(node->type);
    if (!node->origin.name.empty()) out.set_name(node->origin.name);
    for (const Value& input : node->inputs) out.add_input(names_[input]);
    for (std::uint32_t index = 0; index < node->output_count; ++index) {
      out.add_output(names_[result_of(node, index)]);
    }
    Settings unwritten = node->attributes;
    for (int index = 0; source != nullptr && index < source->attribute_size(); ++index) {
      const Attribute& old = source->attribute(index);
      if (const auto entry = unwritten.extract(old.name())) {
        Attribute& written = write_attribute(old.name(), entry.mapped(), names, out);
        if (old.has_doc_string()) written.set_doc_string(old.doc_string());
      }
    }
    for (const auto& [name, setting] : unwritten) write_attribute(name, setting, names, out);
  }

  Attribute& write_attribute(const std::string& name, const Setting& setting, const Names& names,
                             proto::NodeProto& node) {
    Attribute& out = *node.add_attribute();
    const auto type =
        std::visit([&](const auto& value) { return put(value, names, out); }, setting);
    if (type != Attribute::UNDEFINED) out.set_type(type);
    out.set_name(name);
    return out;
  }

  template <class T>
  Attribute::AttributeType put(const T& value, const Names& names, Attribute& out) {
    if constexpr (std::is_same_v<T, std::int64_t>) {
      out.set_i(value);
      return Attribute::INT;
    } else if constexpr (std::is_same_v<T, float>) {
      out.set_f(value);
      return Attribute::FLOAT;
    } else if constexpr (std::is_same_v<T, std::string>) {
      out.set_s(value);
      return Attribute::STRING;
    } else if constexpr (std::is_same_v<T, Data>) {
      value.indices ? write_sparse(value, *out.mutable_sparse_tensor())
                    : write_dense(value, *out.mutable_t());
      return value.indices ? Attribute::SPARSE_TENSOR : Attribute::TENSOR;
    } else if constexpr (std::is_same_v<T, Ref<Graph>>) {
      write_graph(value, &names, *out.mutable_g());
      return Attribute::GRAPH;
    } else if constexpr (std::is_same_v<T, tensor::Integers>) {
      out.mutable_ints()->Add(value.begin(), value.end());
      return Attribute::INTS;
    } else if constexpr (std::is_same_v<T, std::vector<float>>) {
      out.mutable_floats()->Add(value.begin(), value.end());
      return Attribute::FLOATS;
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      for (const std::string& each : value) out.add_strings(each);
      return Attribute::STRINGS;
    } else if constexpr (std::is_same_v<T, std::vector<Data>>) {
      for (const Data& each : value) write_dense(each, *out.add_tensors());
      return Attribute::TENSORS;
    } else if constexpr (std::is_same_v<T, std::vector<Ref<Graph>>>) {
      for (const Ref<Graph>& each : value) write_graph(each, &names, *out.add_graphs());
      return Attribute::GRAPHS;
    } else {
      out.ParseFromString(value.bytes);
      return out.type();
    }
  }

  void write_initializer(const std::string& name, const Data& data, std::uint32_t depth,
                         proto::GraphProto& graph) {
    if (data.indices) {
      proto::SparseTensorProto& out = *graph.add_sparse_initializer();
      write_sparse(data, out);
      out.mutable_values()->set_name(name);
    } else {
      proto::TensorProto& out = *graph.add_initializer();
      write_dense(data, out, moves_weights_ && depth == 0);
      out.set_name(name);
    }
  }

  void write_sparse(const Data& data, proto::SparseTensorProto& out) {
    const auto& dims = data.source.get()->dims();
    write_dense({data.element,
                 {dims.begin(), dims.end()},
                 data.elements,
                 {},
                 data.source,
                 data.is_external},
                *out.mutable_values());
    write_dense(to_data(*data.indices), *out.mutable_indices());
    out.mutable_dims()->Add(data.shape.begin(), data.shape.end());
  }

  void write_dense(const Data& data, proto::TensorProto& out, bool may_move = false) {
    const proto::TensorProto* source = data.source.get();
    const std::span<const std::byte> bytes = data.elements.bytes();
    const bool goes_out = belongs_outside(data, may_move);
    if (source != nullptr && !goes_out && (data.element == string_element || !data.is_external)) {
      out = *source;
      return;
    }
    copy_except(source, out,
                {"dims", "data_type", "float_data", "int32_data", "string_data", "int64_data",
                 "raw_data", "double_data", "uint64_data", "external_data", "data_location"});
    out.set_data_type(data.element);
    out.mutable_dims()->Add(data.shape.begin(), data.shape.end());
    if (!goes_out) return out.set_raw_data(bytes.data(), bytes.size());
    const auto add = [&](const char* key) {
      proto::StringStringEntryProto& entry = *out.add_external_data();
      entry.set_key(key);
      return entry.mutable_value();
    };
    out.set_data_location(out.EXTERNAL);
    locations_.push_back(add("location"));
    *add("offset") = std::to_string(external_.add(bytes));
    *add("length") = std::to_string(bytes.size());
  }

  std::int64_t ir_version_;
  bool moves_weights_;
  proto::ModelProto model_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Value, std::string> names_{&memory_};
  ExternalWriter external_;
  std::vector<std::string*> locations_;
};

}  // namespace

void write_document(const std::filesystem::path& file, const Document& document,
                    std::size_t limit) {
  support::about_file(file, [&] {
    for (const bool moves_weights : {false, true}) {
      Writer writer{detail::Contents::of(document), moves_weights};
      if (writer.fits(limit)) return writer.save(file);
    }
    throw Error(
        "the model is over 2 GiB even with its weights in a data file; save it with its "
        "other large tensors as external data, which then stay so");
  });
}

void write_document(const std::filesystem::path& file, const Document& document) {
  write_document(file, document, std::numeric_limits<int>::max());
}

}  // namespace pleach::onnx

#pragma once

#include <pleach/onnx/document.hpp>
#include <pleach/tensor/nodes.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

// An ONNX file as nodes, operator for operator. What `hash` must not see is in ignored fields, and
// an `Identity` keeps apart what the file lists twice. The other fields and the stored names decide
// every digest, so they cannot change.

namespace onnx {
class FunctionProto;
class GraphProto;
class ModelProto;
class NodeProto;
class TensorProto;
class ValueInfoProto;
}  // namespace onnx

namespace pleach::onnx {

namespace proto = ::onnx;

/// The message that something was read from, if any. It has what the writer passes on unread.
template <class Message>
class Source {
 public:
  Source() = default;
  Source(const std::shared_ptr<const void>& file, const Message& message)
      : message_{file, &message} {}

  const Message* get() const noexcept { return message_.get(); }

  friend bool operator==(const Source&, const Source&) = default;
  friend std::size_t hash_value(const Source& source) {
    return std::hash<const void*>{}(source.get());
  }

 private:
  std::shared_ptr<const Message> message_;
};

/// A tensor of any element type.
struct Data {
  /// ONNX's number for the type.
  std::int32_t element = 0;
  tensor::Shape shape = {};
  /// The tensor itself, for the types of `held_element`. Otherwise uint8: the bytes of `raw_data`,
  /// or each string after its length in 8 bytes.
  tensor::Tensor elements = {};
  /// For a sparse tensor, where `elements` go.
  std::optional<tensor::Tensor> indices = {};
  Source<proto::TensorProto> source = {};
  /// Whether it was read from a data file, or computed from a tensor that was.
  bool is_external = false;
};
PLEACH_FIELDS(Data, element, shape, elements, indices, ignore(source), ignore(is_external));

/// A symbolic dimension. Its identity stands for its name, so names are paired one to one.
struct NamedSize {
  Identity identity;
  std::string name;
};
PLEACH_FIELDS(NamedSize, identity, ignore(name));

/// The size of an axis: -1 if nothing is known.
using Size = std::variant<std::int64_t, NamedSize>;

/// The declared type of an input or an output.
struct DeclaredType {
  /// What holds the tensor, outermost first, such as "sequence of" or "map from int64 to".
  std::vector<std::string> containers = {};
  /// 0 if none is declared.
  std::int32_t element = 0;
  std::optional<std::vector<Size>> shape = {};
};
PLEACH_FIELDS(DeclaredType, containers, element, shape);

struct Input;
struct Initializer;
struct Result;
struct Omitted;
struct Node;
struct Graph;

/// What a node can read.
using Value = Ref<Input, Initializer, Result, Omitted>;

// A `depth` is 0 in the main graph, and 1 more in each subgraph. It says which of the graphs
// around a use is the one that defines the value.

struct Input {
  Identity identity;
  std::uint32_t depth = 0;
  DeclaredType type = {};
  /// The initializer of the same name, from IR version 4.
  std::optional<Data> fallback = {};
  std::string name = {};
  Source<proto::ValueInfoProto> source = {};
};
PLEACH_FIELDS(Input, identity, depth, type, fallback, ignore(name), ignore(source));
PLEACH_NAME(Input, "onnx.Input");

/// An initializer that cannot be overridden.
struct Initializer {
  Identity identity = {};
  std::uint32_t depth = 0;
  Data data = {};
  std::string name = {};
};
PLEACH_FIELDS(Initializer, identity, depth, data, ignore(name));
PLEACH_NAME(Initializer, "onnx.Initializer");

/// An optional input that is left out.
struct Omitted {};
PLEACH_FIELDS(Omitted);
PLEACH_NAME(Omitted, "onnx.Omitted");

/// An attribute that is kept as its message: a type, or a reference to a function's attribute.
struct Encoded {
  std::string bytes;
  std::string text;
};
PLEACH_FIELDS(Encoded, bytes, ignore(text));

using Setting = std::variant<std::int64_t, float, std::string, Data, tensor::Integers,
                             std::vector<float>, std::vector<std::string>, std::vector<Data>,
                             Ref<Graph>, std::vector<Ref<Graph>>, Encoded>;
using Settings = std::map<std::string, Setting, std::less<>>;

/// How a node stands in its file.
struct Origin {
  std::string name = {};
  std::vector<std::string> outputs = {};
  /// Its place in the graph's list.
  std::uint32_t position = 0;
  /// Whether it is within a function or a subgraph other than an If's, where nothing is optimised.
  bool is_sealed = false;
  Source<proto::NodeProto> source = {};
};
PLEACH_FIELDS(Origin, name, outputs, position, is_sealed, source);

struct Node {
  Identity identity = {};
  std::uint32_t depth = 0;
  /// Empty for ONNX's own.
  std::string domain = {};
  std::string type = {};
  std::string overload = {};
  std::vector<Value> inputs = {};
  Settings attributes = {};
  std::uint32_t output_count = 1;
  /// The optional outputs that have no name, in order.
  std::vector<std::uint32_t> omitted_outputs = {};
  Origin origin = {};

  /// Whether this is ONNX's operator of that name.
  bool is(std::string_view name) const { return domain.empty() && type == name; }

  /// An attribute, or null if there is none or it is not a `T`.
  template <class T>
  const T* find(std::string_view name) const {
    const auto found = attributes.find(name);
    return found == attributes.end() ? nullptr : std::get_if<T>(&found->second);
  }
};
PLEACH_FIELDS(Node, identity, depth, domain, type, overload, inputs, attributes, output_count,
              omitted_outputs, ignore(origin));
PLEACH_NAME(Node, "onnx.Node");

/// One output of a node.
struct Result {
  Ref<Node> node;
  std::uint32_t index = 0;
};
PLEACH_FIELDS(Result, node, index);
PLEACH_NAME(Result, "onnx.Result");

struct Output {
  Value value;
  DeclaredType type = {};
  std::string name = {};
  Source<proto::ValueInfoProto> source = {};
};
PLEACH_FIELDS(Output, value, type, ignore(name), ignore(source));

struct Graph {
  std::uint32_t depth = 0;
  std::vector<Ref<Input>> inputs = {};
  std::vector<Output> outputs = {};
  /// What the graph lists and nothing reads.
  std::vector<Ref<Initializer, Node>> unused = {};
  /// As in `Origin`.
  bool is_sealed = false;
  Source<proto::GraphProto> source = {};
};
PLEACH_FIELDS(Graph, depth, inputs, outputs, unused, ignore(is_sealed), ignore(source));
PLEACH_NAME(Graph, "onnx.Graph");

/// The version of each domain that some node uses.
using Opsets = std::map<std::string, std::int64_t>;

/// A function that the model defines.
struct LocalFunction {
  Opsets opsets = {};
  /// The attributes that have no default, sorted.
  std::vector<std::string> parameters = {};
  Settings defaults = {};
  Ref<Graph> body = {};
  Source<proto::FunctionProto> source = {};
};
PLEACH_FIELDS(LocalFunction, opsets, parameters, defaults, body, ignore(source));

struct Root {
  Opsets opsets = {};
  Ref<Graph> graph = {};
  /// By `operator_name`.
  std::map<std::string, LocalFunction> functions = {};
  /// The messages of `training_info`.
  std::vector<std::string> training = {};
};
PLEACH_FIELDS(Root, opsets, graph, functions, training);
PLEACH_NAME(Root, "onnx.Model");

struct detail::Contents {
  std::shared_ptr<Factory> nodes;
  Ref<Root> root;
  std::shared_ptr<const proto::ModelProto> source;
  /// Whether a part that Pleach does not read, such as `training_info`, refers to values by name.
  bool is_pinned = false;

  static const Contents& of(const Document& document) { return *document.contents_; }

  Document to_document() && { return Document{std::make_shared<Contents>(std::move(*this))}; }
};

// `Factory::make`, compiled once.
Ref<Input> make(Factory& nodes, Input input);
Ref<Initializer> make(Factory& nodes, Initializer initializer);
Ref<Omitted> make(Factory& nodes, Omitted omitted);
Ref<Node> make(Factory& nodes, Node node);
Ref<Graph> make(Factory& nodes, Graph graph);
Ref<Root> make(Factory& nodes, Root root);

Ref<Result> result_of(const Ref<Node>& node, std::uint32_t index = 0);

/// The version of ONNX's own operators, or 0 if none is used.
std::int64_t standard_opset(const Opsets& opsets);

/// "Relu", "com.example.Fused" or "com.example.Fused:overload".
std::string operator_name(std::string_view domain, const std::string& type,
                          const std::string& overload);
std::string operator_name(const Node& node);

inline bool has_input(const Node& node, std::size_t index) {
  return index < node.inputs.size() && !is<Omitted>(node.inputs[index]);
}

/// What the file calls a value.
const std::string& name_of(const Value& value);

/// A name in quotes, and whole, since long ones often differ only at the end.
inline std::string quoted_name(const std::string& name) { return to_text(name, std::string::npos); }

/// For errors: `Relu node "name"`, or else `Relu node that gives "y"`.
std::string describe(const Node& node);

/// The depth of a value, a node or a graph.
std::uint32_t depth_of(const Ref<>& part);

/// The subgraphs in a node's attributes, each with the attribute's name.
std::vector<std::pair<std::string, Ref<Graph>>> subgraphs_of(const Node& node);

/// How many readers each input, each initializer, and each node's outputs together have, by
/// identity, which outlasts the rebuilding of a node. A graph reads its outputs, its inputs and
/// what it lists as unused. Digests depend on these counts.
std::unordered_map<Identity, std::size_t> count_readers(const Ref<Root, Graph>& root);

/// What a graph itself defines.
struct Members {
  std::vector<Ref<Initializer>> initializers;
  /// Each after those that it reads, and otherwise in the file's order.
  std::vector<Ref<Node>> nodes;
};

/// Linear in the graph and its subgraphs.
Members members_of(const Ref<Graph>& graph);

}  // namespace pleach::onnx

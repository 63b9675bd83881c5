// Hashing, writing and showing any model.
#include "onnx/text.hpp"

#include <filesystem>
#include <set>

using namespace pleach::test;
using onnx::ModelProto;
using onnx::TensorProto;
using pleach::onnx::read_document;

namespace {

const std::string network =
    R"((float[N, 1, 2, 2] x, float[M] u) => (float[N, 1, 2, 2] y, float[M] v)
  <float[1, 1, 1, 1] w = {2.0}, int64[1] idle = {7}, float[1] spare = {1.0}> {
    a = Conv(x, w)
    b = Softmax(a)
    y = custom.Mix<gain = 0.5, taps = [1, 2]>(a, b)
    v = Relu(u)
    dead = Neg(a)
    deader = Neg(b)
  })";

const std::string dead_twins = R"((float x) => (float y) <float v = {1.0}, float w = {1.0}> {
    y = Neg(x)  a = Relu(v)  b = Exp(v)  c = Relu(w)  d = Exp(w)
  })";

// Every kind of thing that Pleach cannot run.
const std::string foreign = R"((float[2] x, int64 n, bool go) => (float[2] y, float[2] z)
  <float[2] step = {1.0, 1.0}, string[2] words = {"a", "bc"}> {
    y = Loop<body = b (int64 i, bool c, float[2] s) => (bool more, float[2] t) {
      more = Identity(c)
      idle = Neg(s)
      first = Add(s, step)
      second = Add(s, step)
      t = Sub(first, second)
    }>(n, go, x)
    r = custom.Twice<k = 3>(x)
    z = custom.Lookup(r, words)
  }
  <domain: "custom", opset_import: ["": 13]>
  Twice<k>(p) => (q) {
    o = Identity(p)
    f = Flatten<axis: int = @k>(o)
    q = Add(f, f)
  })";

// Other names for everything, and another order for whatever has none that counts.
template <class Nodes>
void scramble_nodes(Nodes& nodes, std::mt19937& random);

void scramble_name(std::string& name) { name = "名/" + std::string{name.rbegin(), name.rend()}; }

void scramble(onnx::GraphProto& graph, std::mt19937& random) {
  for (auto* ports : {graph.mutable_input(), graph.mutable_output()}) {
    for (onnx::ValueInfoProto& port : *ports) {
      scramble_name(*port.mutable_name());
      for (auto& size :
           *port.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim()) {
        if (size.has_dim_param()) scramble_name(*size.mutable_dim_param());
      }
    }
  }
  auto& initializers = *graph.mutable_initializer();
  for (TensorProto& each : initializers) scramble_name(*each.mutable_name());
  std::shuffle(initializers.pointer_begin(), initializers.pointer_end(), random);
  scramble_nodes(*graph.mutable_node(), random);
}

template <class Nodes>
void scramble_nodes(Nodes& nodes, std::mt19937& random) {
  std::shuffle(nodes.pointer_begin(), nodes.pointer_end(), random);
  for (onnx::NodeProto& node : nodes) {
    node.set_name(std::to_string(random()));
    for (std::string& name : *node.mutable_input()) scramble_name(name);
    for (std::string& name : *node.mutable_output()) scramble_name(name);
    auto& attributes = *node.mutable_attribute();
    std::shuffle(attributes.pointer_begin(), attributes.pointer_end(), random);
    for (onnx::AttributeProto& each : attributes) {
      if (each.has_g()) scramble(*each.mutable_g(), random);
    }
  }
}

ModelProto scrambled(ModelProto model, std::mt19937& random) {
  scramble(*model.mutable_graph(), random);
  for (onnx::FunctionProto& function : *model.mutable_functions()) {
    for (std::string& name : *function.mutable_input()) scramble_name(name);
    for (std::string& name : *function.mutable_output()) scramble_name(name);
    scramble_nodes(*function.mutable_node(), random);
  }
  return model;
}

struct Hasher : Files {
  pleach::Digest hash(const ModelProto& model, bool weights = true) const {
    return pleach::onnx::hash(document(model), {.weights = weights});
  }
};

// `x + w`, for a `w` of 512 floats that lies in the file `location`.
ModelProto with_external_weight(const std::string& location) {
  ModelProto model = parsed("(float[512] x) => (float[512] y) { s = Identity(x) y = Add(s, w) }");
  TensorProto& weight = *model.mutable_graph()->add_initializer();
  weight = to_proto(Random{1}.tensor({512}), "w");
  if (location.empty()) return model;
  weight.clear_raw_data();
  weight.set_data_location(TensorProto::EXTERNAL);
  weight.add_external_data()->set_key("location");
  weight.mutable_external_data(0)->set_value(location);
  return model;
}

}  // namespace

TEST_CASE_METHOD(Hasher, "a hash sees through names and order, in subgraphs and functions too") {
  std::mt19937 random{1};
  for (const ModelProto& model : {parsed(network), parsed(foreign), parsed(dead_twins)}) {
    const pleach::Digest expected = hash(model);
    for (int round = 0; round < 20; ++round) CHECK(hash(scrambled(model, random)) == expected);
  }
}

TEST_CASE_METHOD(Hasher, "a hash sees through defaults, metadata and unused imports") {
  ModelProto other = parsed(edited(
      edited(network, "Softmax", "Softmax<axis = -1>"), "Conv",
      R"(Conv<group = 1, auto_pad = "NOTSET", strides = [1, 1], pads = [0, 0, 0, 0], kernel_shape = [1, 1]>)"));
  other.set_producer_name("another");
  other.add_metadata_props()->set_key("note");
  other.add_opset_import()->set_domain("unused");
  onnx::GraphProto& graph = *other.mutable_graph();
  graph.set_name("other");
  graph.mutable_node(0)->set_doc_string("words");
  graph.mutable_node(0)->add_input("");
  graph.mutable_node(1)->set_domain("ai.onnx");
  graph.add_value_info()->set_name("a");
  CHECK(hash(other) == hash(parsed(network)));
  CHECK(hash(parsed(edited(network, "Softmax", "Softmax<axis = 1>"), 11)) ==
        hash(parsed(network, 11)));
}

TEST_CASE_METHOD(Hasher, "a hash sees everything else") {
  std::set<pleach::Digest> digests{hash(parsed(network)), hash(parsed(foreign)),
                                   hash(parsed(network, 14))};
  const auto differs = [&](const std::string& text, const char* from, const char* to) {
    CAPTURE(from, to);
    CHECK(digests.insert(hash(parsed(edited(text, from, to)))).second);
  };
  differs(network, "{2.0}", "{2.5}");
  differs(network, "{7}", "{8}");
  differs(network, "int64[1] idle", "int64[1, 1] idle");
  differs(network, "int64[1] idle", "int32[1] idle");
  differs(network, "Softmax", "Softmax<axis = 1>");
  differs(network, "Softmax", "LogSoftmax");
  differs(network, "(a, b)", "(b, a)");
  differs(network, "0.5", "0.25");
  differs(network, "float[M] u", "float[N] u");
  differs(network, "float[M] v", "double[M] v");
  differs(network, "float[N, 1, 2, 2] x, float[M] u", "float[M] u, float[N, 1, 2, 2] x");
  differs(network, "float[M] u", "float[M] u, float[1] spare");
  differs(network, "dead = Neg(a)", "");
  differs(network, "dead = Neg(a)", "dead = Neg(b)");
  differs(network, "b = Softmax(a)", "twin = Conv(x, w) b = Softmax(twin)");
  differs(foreign, "Sub(first, second)", "Sub(first, first)");
  differs(foreign, "Add(f, f)", "Mul(f, f)");
  differs(foreign, R"("a", "bc")", R"("ab", "c")");
}

TEST_CASE_METHOD(Hasher,
                 "without weights, only the elements of floating-point initializers are lost") {
  const auto blind = [&](const char* from, const char* to) {
    return hash(parsed(edited(network, from, to)), false) == hash(parsed(network), false);
  };
  CHECK(blind("{2.0}", "{3.0}"));
  CHECK(blind("{1.0}", "{-1.0}"));
  CHECK(!blind("{7}", "{8}"));
  CHECK(!blind("float[1] spare", "double[1] spare"));
  CHECK(!blind("float[1] spare", "float[1, 1] spare"));
  CHECK(!blind("0.5", "0.25"));
}

TEST_CASE_METHOD(Hasher, "stored hashes stay valid") {
  CHECK(hash(parsed(network)).hex() ==
        "5e8da8691ca6d31033c39d07f8d6b00f7290250323791879046dac1a96153b2b");
  CHECK(hash(parsed(foreign)).hex() ==
        "a5e0a4e9add160989626e7b6c6350e9280399bb8e155e4b4dcd36044e28cc627");
}

TEST_CASE_METHOD(
    Hasher, "a tensor of any element type is the same raw and typed, and is written as it was") {
  const auto same = [&](int type, std::int64_t count, const std::string& raw, const auto& add) {
    ModelProto model = parsed("() => (float y) { y = custom.Read(w) }");
    TensorProto& weight = *model.mutable_graph()->add_initializer();
    weight.set_name("w");
    weight.set_data_type(type);
    weight.add_dims(count);
    add(weight);
    const ModelProto typed = model;
    CHECK(written(document(typed)).SerializeAsString() == typed.SerializeAsString());
    weight.clear_int32_data();
    weight.clear_uint64_data();
    weight.clear_float_data();
    weight.set_raw_data(raw);
    CHECK(hash(model) == hash(typed));
    weight.mutable_raw_data()->front() ^= 1;
    CHECK(hash(model) != hash(typed));
  };
  using namespace std::string_literals;
  constexpr int int4 = 22;
  same(TensorProto::FLOAT16, 1, "\0\x3c"s, [](auto& w) { w.add_int32_data(0x3c00); });
  same(TensorProto::INT8, 1, "\xfe", [](auto& w) { w.add_int32_data(-2); });
  same(TensorProto::UINT32, 1, "\1\0\0\x80"s, [](auto& w) { w.add_uint64_data(0x80000001); });
  same(int4, 2, "\x21", [](auto& w) { w.add_int32_data(0x21); });
  same(TensorProto::COMPLEX64, 1, "\0\0\0\0\0\0\x80\x3f"s, [](auto& w) {
    w.add_float_data(0);
    w.add_float_data(1);
  });
}

TEST_CASE_METHOD(Hasher, "what Pleach cannot run is written and optimised untouched") {
  ModelProto model = parsed(foreign);
  model.set_doc_string("kept");
  model.mutable_graph()->mutable_node(1)->set_doc_string("also kept");
  onnx::NodeProto& lookup = *model.mutable_graph()->mutable_node(2);
  lookup.mutable_unknown_fields()->AddLengthDelimited(900, "from a later ONNX");
  CHECK(written(document(model)).DebugString() == model.DebugString());

  ModelProto with_dead_node = model;
  onnx::NodeProto& dead = *with_dead_node.mutable_graph()->add_node();
  dead.set_op_type("Neg");
  dead.add_input("x");
  dead.add_output("dead");
  CHECK(written(optimize(document(with_dead_node)).document).DebugString() == model.DebugString());
}

TEST_CASE_METHOD(Hasher, "external data is written beside the model, and no file loses its own") {
  const std::string bytes = with_external_weight("").graph().initializer(0).raw_data();
  write("a/m.onnx.data", "padding" + bytes);
  ModelProto model = with_external_weight("m.onnx.data");
  auto& offset = *model.mutable_graph()->mutable_initializer(0)->add_external_data();
  offset.set_key("offset");
  offset.set_value("7");
  const std::string file = write("a/m.onnx", model.SerializeAsString());
  const pleach::onnx::Document original = read_document(file);
  CHECK(pleach::onnx::hash(original) == hash(with_external_weight("")));

  const pleach::onnx::Document smaller = optimize(original).document;
  for (int round = 0; round < 2; ++round) write_document(file, smaller);
  CHECK(count("a") == 3);
  CHECK(read("a/m.onnx.data") == "padding" + bytes);
  CHECK(read("a/m.onnx.1.data") == bytes);
  CHECK(pleach::onnx::hash(read_document(file)) == pleach::onnx::hash(smaller));

  write("b/taken/file", "");
  CHECK_THROWS_WITH(write_document(*this / "b/taken", smaller), ContainsSubstring("cannot write"));
  CHECK(count("b") == 1);
}

TEST_CASE_METHOD(Files, "any model is shown, with the types that can be inferred or are declared") {
  const ModelProto model = parsed(R"((float16[N, 4] x) => (float[N] z) <int64[2] s = {0, -1}> {
    a = Relu(x)
    b = Shape(a)
    c = custom.Op<mode = "fast">(a)
    d = Reshape(c, s)
    z = custom.Op(d, b)
  })");
  CHECK(to_string(document(model)) ==
        "input x : float16[N, 4]\n"
        "s = int64[2] {0, -1}\n"
        "a = Relu(x) : float16[N, 4]\n"
        "b = Shape(a) : int64[2]\n"
        "c = custom.Op(a) {mode: \"fast\"} : ?\n"
        "d = Reshape(c, s) : ?[?, ?]\n"
        "z = custom.Op(d, b) : float32[N]\n"
        "output z : float32[N]\n");
  CHECK_THAT(to_string(document(parsed(foreign))),
             ContainsSubstring("  body:\n    input i : int64[]\n") &&
                 ContainsSubstring("    t = Sub(first, second) : float32[2]\n") &&
                 ContainsSubstring("function custom.Twice:\n") && ContainsSubstring("{axis: @k}"));
  CHECK_THAT(graphviz(document(parsed(foreign))),
             ContainsSubstring("custom.Lookup") && ContainsSubstring("Sub"));
}

TEST_CASE_METHOD(Files, "a declaration fills in whatever part of a type cannot be inferred") {
  const auto shown = [&](const std::string& graph) { return to_string(document(parsed(graph))); };
  CHECK_THAT(
      shown("(float[2] x) => (float[2] y) { b = GreaterOrEqual(x, x)  y = Cast<to = 1>(b) }"),
      ContainsSubstring("{to: 1} : float32[2]\noutput y : float32[2]\n"));
  const std::string reshaping =
      "(float[6] x, int64[2] s) => (float[N, 3] y) { y = Reshape(x, s)  z = Relu(y) }";
  CHECK_THAT(shown(reshaping), ContainsSubstring("z = Relu(y) : float32[N, 3]\n"));
  CHECK_THAT(shown("(float[2] x) => (double[?, 3] y) <int64[2] s = {2, -1}> { c = custom.Op(x)  y "
                   "= Reshape(c, s) }"),
             ContainsSubstring("output y : float64[2, 3]\n"));

  ModelProto twice = parsed("(float[2] x) => (float[5] y) { y = custom.Op(x) }");
  *twice.mutable_graph()->add_value_info() = twice.graph().output(0);
  twice.mutable_graph()->mutable_output(0)->mutable_type()->mutable_tensor_type()->clear_shape();
  CHECK_THAT(to_string(document(twice)), ContainsSubstring("output y : float32[5]\n"));
}

TEST_CASE_METHOD(Files, "a stale declaration neither hides a type or an error, nor causes one") {
  const auto shown = [&](const std::string& graph) { return to_string(document(parsed(graph))); };
  CHECK_THAT(shown("(float[2, ?] x) => (float[3, 4] y) { y = Relu(x) }"),
             ContainsSubstring("output y : float32[2, ?]\n"));
  const std::string start = "(float[6] x, int64[2] s) => (float[2, 3] y) { y = Reshape(x, s)  ";
  CHECK_THAT(shown(start + "z = Add(y, x) }"), ContainsSubstring("z = Add(y, x) : ?\n"));
  CHECK_THROWS_WITH(shown(start + "z = Add(y, s) }"), ContainsSubstring("element types differ"));
}

TEST_CASE_METHOD(Files, "a window is not folded where runtimes dispute its place") {
  const auto nodes_left = [&](const std::string& call) {
    return optimize(document(parsed("() => (float[1, 1, ?] y) <float[1, 1, 4] c = {0.0, 1.0, 2.0, "
                                    "3.0}, float[1, 1, 1] w = {1.0}> { y = " +
                                    call + " }")))
        .nodes_after;
  };
  CHECK(nodes_left(R"(Conv<auto_pad = "SAME_UPPER", strides = [4]>(c, w))") == 1);
  CHECK(nodes_left(R"(MaxPool<auto_pad = "SAME_LOWER", strides = [4], kernel_shape = [2]>(c))") ==
        1);
  CHECK(nodes_left(R"(MaxPool<auto_pad = "SAME_LOWER", strides = [2], kernel_shape = [2]>(c))") ==
        0);
}

TEST_CASE_METHOD(Files, "a model of over 2 GiB is written and read", "[.][long]") {
  constexpr std::int64_t count = 600'000'000;
  ModelProto model = with_external_weight("big");
  model.mutable_graph()->mutable_initializer(0)->set_dims(0, count);
  std::filesystem::resize_file(write("big", "first"), count * sizeof(float));
  const pleach::onnx::Document big = document(model);
  write_document(*this / "out.onnx", big);
  CHECK(std::filesystem::file_size(*this / "out.onnx.data") == count * sizeof(float));
  CHECK(hash(read_document(*this / "out.onnx")) == hash(big));
}

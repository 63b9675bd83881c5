#include <pleach/onnx.hpp>

#include "onnx/builder.hpp"

using namespace pleach::tensor;
using namespace pleach::test;
using pleach::onnx::Model;

namespace {

struct Reader {
  Scratch scratch;
  pleach::Factory nodes;
  pleach::Engine engine{nodes};

  Model read(const std::string& bytes) {
    return pleach::onnx::read_model(nodes, scratch.write("model.onnx", bytes));
  }

  Expr first_output(const Builder& model) { return read(model.bytes()).function->outputs.front(); }

  Tensor read_tensor(const onnx::TensorProto& message) {
    return pleach::onnx::read_tensor(scratch.write("a.pb", message.SerializeAsString())).value;
  }

  void refuses(const std::string& bytes, const std::string& cause) {
    CHECK_THROWS_WITH(read(bytes), ContainsSubstring("model.onnx: ") && ContainsSubstring(cause));
  }

  void refuses(const Builder& model, const std::string& cause) { refuses(model.bytes(), cause); }
};

// The start of a model from x to y.
Builder x_to_y(int opset = 13, int ir_version = 8) {
  return Builder{opset, ir_version}.input("x", {2}).output("y");
}

Builder biased(const std::string& bias, const std::string& sum, int ir_version = 8) {
  return x_to_y(13, ir_version)
      .initializer(bias, floats({2}, {1, -5}))
      .node("Add", {"x", bias}, {sum})
      .node("Relu", {sum}, {"y"});
}

}  // namespace

TEST_CASE_METHOD(Reader, "a model is read as the expression that the DSL would build") {
  const Model model = read(biased("b", "sum").bytes());
  const Expr x = variable(nodes, "x", {ElementType::float32, {2}});
  CHECK(model.function->inputs.front() == x);
  CHECK(model.function->outputs == std::vector{relu(x + constant(nodes, floats({2}, {1, -5})))});
  CHECK(model.output_names == std::vector<std::string>{"y"});
  CHECK(model.operator_count == 2);
}

TEST_CASE_METHOD(Reader, "inner names, node order and spelled-out defaults make no difference") {
  Builder other = biased("bias", "total");
  other.graph().mutable_node()->SwapElements(0, 1);
  other.graph().mutable_node(0)->set_domain("ai.onnx");
  CHECK(first_output(other) == first_output(biased("b", "sum")));

  CHECK(first_output(x_to_y().node("Conv", {"x", "x", ""}, {"y"}).with("group", 1)) ==
        first_output(x_to_y().node("Conv", {"x", "x"}, {"y"})));
}

TEST_CASE_METHOD(Reader, "an initializer that is also an input is a default from IR version 4") {
  CHECK(read(biased("b", "sum", 3).input("b", {2}).bytes()).function->inputs.size() == 1);

  const Expr y = first_output(biased("b", "sum", 4).input("b", {2}));
  engine.set<Feed>("x", floats({2}, {1, 1}));
  CHECK(engine.get<evaluate>(y) == floats({2}, {2, 0}));
  engine.set<Feed>("b", floats({2}, {7, 8}));
  CHECK(engine.get<evaluate>(y) == floats({2}, {8, 9}));
}

TEST_CASE_METHOD(Reader, "inputs keep their symbolic, unknown and missing dimensions") {
  Builder builder = Builder{}.input("a", {-1, 3, 0}).input("b", {}).output("a");
  const auto type = [&](int index) {
    return builder.graph().mutable_input(index)->mutable_type()->mutable_tensor_type();
  };
  type(0)->mutable_shape()->add_dim()->set_dim_value(-1);
  type(1)->clear_shape();
  const Model model = read(builder.bytes());
  CHECK(to_string(model.function->inputs[0]->type) == "float32[batch, 3, 0, ?]");
  CHECK(to_string(model.function->inputs[1]->type) == "float32[...]");
}

TEST_CASE_METHOD(Reader, "old forms of an operator are read as the current one") {
  const Expr x = variable(nodes, "x", {ElementType::float32, {2}});
  CHECK(first_output(x_to_y(4).node("Reshape", {"x"}, {"y"}).with("shape", Integers{2, 1})) ==
        reshape(x, {2, 1}));
  CHECK(first_output(x_to_y(5).node("Relu", {"x"}, {"y"}).with("consumed_inputs", Integers{0})) ==
        relu(x));
  CHECK(first_output(x_to_y(6).node("Add", {"x", "x"}, {"y"})) ==
        call("Add", {x, x}, {{"broadcast", 0}}));
}

TEST_CASE_METHOD(Reader, "Split and Unsqueeze are read in the form of every opset") {
  const Expr x = variable(nodes, "x", {ElementType::float32, {2}});
  const Expr second = split(x, 0, {1, 1})[1];
  const auto bare = [](int opset) { return x_to_y(opset).node("Split", {"x"}, {"a", "y"}); };
  const auto with_input = [](int opset, const Tensor& sizes) {
    return x_to_y(opset).initializer("sizes", sizes).node("Split", {"x", "sizes"}, {"a", "y"});
  };
  CHECK(first_output(with_input(1, floats({2}, {1, 1}))) == second);
  CHECK(first_output(bare(12).with("split", Integers{1, 1}).with("axis", 0)) == second);
  CHECK(first_output(with_input(18, integers({1, 1}))) == second);
  engine.set<Feed>("x", floats({2}, {5, 6}));
  CHECK(engine.get<evaluate>(first_output(x_to_y().node("Split", {"x"}, {"y", ""}))) ==
        floats({1}, {5}));
  CHECK(engine.get<evaluate>(first_output(bare(17))) == floats({1}, {6}));
  CHECK(engine.get<evaluate>(first_output(bare(18).with("num_outputs", 2))) == floats({1}, {6}));

  refuses(with_input(1, floats({2}, {0.5, 1.5})), "whole numbers");
  refuses(with_input(12, integers({1, 1})), "only one input");
  refuses(bare(13).with("split", Integers{1, 1}), "does not exist in opset 13");
  refuses(bare(17).with("num_outputs", 2), "does not exist in opset 17");
  refuses(bare(18), "the sizes or num_outputs");

  CHECK(first_output(x_to_y(11).node("Unsqueeze", {"x"}, {"y"}).with("axes", Integers{1})) ==
        expand_dims(x, 1));
}

TEST_CASE_METHOD(Reader, "the list of an old operator never stands in for its missing input") {
  const auto bare = [](const std::string& op) { return x_to_y(9).node(op, {}, {"y"}); };
  const Integers list{0};
  refuses(bare("Squeeze").with("axes", list), "it has no input");
  refuses(bare("Split").with("split", Integers{1}), "it has no input");
  refuses(bare("ReduceSum").with("axes", list), "it has no input");
  refuses(bare("Slice").with("starts", list).with("ends", list).with("axes", list),
          "it has no input");
  refuses(x_to_y(9).node("Squeeze", {"x", "x"}, {"y"}), "only one input");
}

TEST_CASE_METHOD(Reader, "a model cannot reach an operator that is not ONNX's") {
  refuses(x_to_y().node("BiasAdd", {"x", "x"}, {"y"}).with("axis", 0),
          "unsupported operator: BiasAdd");
}

TEST_CASE_METHOD(Reader, "each call of an operator that is not pure gets its own identity") {
  Operators own = standard_operators();
  own.at("Relu").is_pure = false;
  const Builder builder =
      x_to_y().node("Relu", {"x"}, {"y"}).node("Relu", {"x"}, {"z"}).output("z");
  const Model model = pleach::onnx::read_model(nodes, scratch.write("m", builder.bytes()), own);
  CHECK(model.function->outputs[0] != model.function->outputs[1]);
}

TEST_CASE_METHOD(Reader, "a model may use operators that the caller supplies") {
  Builder builder = x_to_y().node("Relu", {"x"}, {"y"});
  builder.graph().mutable_node(0)->set_domain("org.example");
  refuses(builder, "unsupported operator: org.example.Relu");

  const Operators own = {{"org.example.Relu", standard_operators().at("Relu")}};
  const Model model = pleach::onnx::read_model(nodes, scratch / "model.onnx", own);
  CHECK(pleach::cast<Operation>(model.function->outputs[0])->name == "org.example.Relu");
}

TEST_CASE_METHOD(Reader, "a long chain is read from its end backwards") {
  constexpr int length = is_sanitized ? 5000 : 100'000;
  Builder builder = Builder{}.input("0", {}).output(std::to_string(length));
  for (int link = length; link > 0; --link) {
    builder.node("Add", {std::to_string(link - 1), "0"}, {std::to_string(link)});
  }
  engine.set<Feed>("0", floats({}, {1}));
  CHECK(engine.get<evaluate>(first_output(builder)) == floats({}, {length + 1}));
}

TEST_CASE_METHOD(Reader, "a tensor is the same whether its data is raw or typed") {
  const auto typed = [&](const Tensor& value, const auto& add_data) {
    onnx::TensorProto message = to_proto(value);
    CHECK(read_tensor(message) == value);
    message.clear_raw_data();
    add_data(message);
    CHECK(read_tensor(message) == value);
  };
  typed(floats({}, {1.5}), [](auto& message) { message.add_float_data(1.5); });
  typed(floats({0, 3}, {}), [](auto&) {});
  typed(Tensor::of<double>({1}, {0.1}), [](auto& message) { message.add_double_data(0.1); });
  typed(integers({1LL << 40}), [](auto& message) { message.add_int64_data(1LL << 40); });
  typed(Tensor::of<std::int32_t>({}, {-3}), [](auto& message) { message.add_int32_data(-3); });
  typed(Tensor::of<std::uint8_t>({}, {200}), [](auto& message) { message.add_int32_data(200); });
  typed(Tensor::of<bool>({}, {true}), [](auto& message) { message.add_int32_data(1); });
}

TEST_CASE_METHOD(Reader, "a tensor that cannot be read is refused before it is allocated") {
  Builder builder = biased("b", "sum");
  onnx::TensorProto& bias = *builder.graph().mutable_initializer(0);
  bias.set_dims(0, 1LL << 40);
  refuses(builder, "initializer \"b\": float32[1099511627776] needs 4398046511104 bytes");
  bias.clear_raw_data();
  refuses(builder, "needs 4398046511104 bytes, but the data has 0");
  bias.add_dims(1LL << 40);
  refuses(builder, "too large");
  bias.set_data_type(256 + onnx::TensorProto::FLOAT);
  refuses(builder, "element type 257 is not known");
}

TEST_CASE_METHOD(Reader, "a model with an element type that cannot be run is still a document") {
  Builder builder = biased("b", "sum");
  builder.graph().mutable_initializer(0)->set_data_type(onnx::TensorProto::COMPLEX64);
  builder.graph().mutable_initializer(0)->set_dims(0, 1);
  refuses(builder, "element type complex64 is not supported");
  CHECK_THAT(to_string(pleach::onnx::read_document(scratch / "model.onnx")),
             ContainsSubstring("b = complex64[1]"));
}

TEST_CASE_METHOD(Reader, "a file that is no model is refused") {
  refuses("", "empty");
  refuses("plain text\n", "not an ONNX model");
  refuses("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer");
  refuses(to_proto(floats({1}, {1})).SerializeAsString(), "not an ONNX model");
  CHECK_THROWS_WITH(pleach::onnx::read_model(nodes, "/dev"),
                    ContainsSubstring("/dev/model.onnx: cannot read"));

  const std::string whole = biased("b", "sum").bytes();
  for (std::size_t size = 1; size < whole.size(); ++size) refuses(whole.substr(0, size), "");
}

TEST_CASE_METHOD(Reader, "a graph that is not well formed is refused") {
  refuses(x_to_y().node("Relu", {"a"}, {"y"}).node("Relu", {"y"}, {"a"}), "cycle");
  refuses(x_to_y().node("Relu", {"y"}, {"y"}), "\"y\" depends on itself");
  refuses(x_to_y().node("Relu", {"z"}, {"y"}),
          "Relu node that gives \"y\": the value \"z\" is never");
  refuses(x_to_y(), "\"y\" is never defined");
  refuses(x_to_y().node("Relu", {"x"}, {"y"}).node("Relu", {"x"}, {"y"}), "defined twice");
  refuses(x_to_y().input("x", {2}), "defined twice");
  refuses(biased("b", "sum").initializer("b", {}), "there are two");
  refuses(Builder{}.input("x", {2}), "no outputs");
}

TEST_CASE_METHOD(Reader, "whatever is not implemented is refused, never ignored") {
  refuses(x_to_y().node("Det", {"x"}, {"a"}).node("DFT", {"a"}, {"b"}).node("Det", {"b"}, {"y"}),
          "unsupported operators: DFT, Det");
  refuses(x_to_y(99).node("Relu", {"x"}, {"y"}), "opset 99");
  refuses(x_to_y().node("Relu", {"x"}, {"y"}).with("alpha", 1), "\"alpha\" is not supported");
  refuses(x_to_y().node("Relu", {"x"}, {"y", "z"}), "1 output, not 2");
  refuses(x_to_y().node("Add", {"", "x"}, {"y"}), "input 0 is left out");
  refuses(x_to_y(7).node("Add", {"x", "x"}, {"y"}).with("axis", 0), "does not exist in opset 7");
  refuses(x_to_y(7).node("MaxPool", {"x"}, {"y", "z"}), "before opset 8");
  refuses(x_to_y(4).node("Reshape", {"x"}, {"y"}), "shape, a list of integers, is required");
}

TEST_CASE_METHOD(Reader, "a model with damaged bytes either runs or throws an Error") {
  Random random{7};
  const std::string whole = Builder{}
                                .initializer("x", random.tensor({1, 2, 3, 3}))
                                .initializer("w", random.tensor({2, 1, 1, 2}))
                                .initializer("s", integers({0, 2, -1, 2}))
                                .node("Conv", {"x", "w"}, {"a"})
                                .with("group", 2)
                                .with("pads", Integers{1, 0, 0, 1})
                                .node("MaxPool", {"a"}, {"b", "i"})
                                .with("kernel_shape", Integers{2, 2})
                                .with("strides", Integers{2, 1})
                                .node("Reshape", {"b", "s"}, {"c"})
                                .node("MatMul", {"w", "c"}, {"d"})
                                .node("Add", {"d", "w"}, {"y"})
                                .output("y")
                                .bytes();
  int ran = 0;
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = whole;
    bytes[random.between(0, std::ssize(bytes) - 1)] =
        static_cast<char>(random.between(0, round % 2 == 0 ? 4 : 255));
    try {
      engine.get<evaluate>(read(bytes).function->outputs.front());
      ++ran;
    } catch (const pleach::Error&) {
      ++refused;
    }
  }
  CHECK(ran > 100);
  CHECK(refused > 100);
}

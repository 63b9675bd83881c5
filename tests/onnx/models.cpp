#include <pleach/onnx/check.hpp>
#include <pleach/onnx/run.hpp>

#include "onnx/builder.hpp"

#include <limits>

using namespace pleach::tensor;
using namespace pleach::test;
using pleach::onnx::Feeds;
using pleach::onnx::Model;
using pleach::onnx::Runner;
namespace fs = std::filesystem;

namespace {

using Tensors = std::vector<Tensor>;
using Proto = onnx::AttributeProto;

struct Models : Scratch {
  pleach::Factory nodes;

  Model load(const std::string& file) { return pleach::onnx::read_model(nodes, *this / file); }

  Model load(const Builder& model) {
    write("model.onnx", model.bytes());
    return load("model.onnx");
  }

  // The outputs, on which the engine and a compiled program must agree.
  Tensors run(const Builder& builder, const Feeds& feeds = {}) {
    const Model model = load(builder);
    Tensors outputs = Runner{nodes}.run(model, feeds).outputs;
    pleach::CompileCache cache{{pleach::memory_store()}};
    CHECK(Runner{nodes, {.cache = &cache}}.run(model, feeds).outputs == outputs);
    return outputs;
  }
};

// Gives the last node an attribute, for the caller to fill.
Proto& attribute(Builder& model, const std::string& name, Proto::AttributeType type) {
  Proto& added = *model.graph().mutable_node()->rbegin()->add_attribute();
  added.set_name(name);
  added.set_type(type);
  return added;
}

void set(Builder& model, const std::string& name, const Attribute& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    model.with(name, *integer);
  } else if (const auto* list = std::get_if<Integers>(&value)) {
    model.with(name, *list);
  } else if (const auto* real = std::get_if<float>(&value)) {
    attribute(model, name, Proto::FLOAT).set_f(*real);
  } else if (const auto* reals = std::get_if<std::vector<float>>(&value)) {
    attribute(model, name, Proto::FLOATS).mutable_floats()->Add(reals->begin(), reals->end());
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    attribute(model, name, Proto::STRING).set_s(*text);
  } else {
    *attribute(model, name, Proto::TENSOR).mutable_t() = to_proto(std::get<Tensor>(value));
  }
}

// One node, and what it gives in each opset from `first` to `last`.
struct Form {
  std::string op;
  int first;
  int last;
  Tensors inputs;
  Attributes attributes;
  Tensors outputs;

  Builder model(int opset) const {
    Builder builder{opset};
    Builder::Names reads;
    Builder::Names gives;
    for (const Tensor& input : inputs) {
      builder.initializer(reads.emplace_back("x" + std::to_string(reads.size())), input);
    }
    while (gives.size() < outputs.size()) {
      builder.output(gives.emplace_back("y" + std::to_string(gives.size())));
    }
    builder.node(op, reads, gives);
    for (const auto& [name, value] : attributes) set(builder, name, value);
    return builder;
  }
};

Tensor flag(bool value) { return Tensor::of<bool>({}, {value}); }

std::vector<Form> old_math_forms() {
  const Tensor square = floats({2, 2}, {1, 2, 3, 4});
  const Tensor pair = floats({2}, {1, 2});
  const Tensor ones = floats({2}, {1, 1});
  const Tensor zeros = floats({1, 2, 2}, {0, 0, 0, 0});
  const Tensor fours = floats({2}, {4, 4});
  const Attributes by_row = {{"broadcast", 1}, {"axis", 0}};
  const Attributes over_rows = {{"axes", Integers{1}}, {"keepdims", 0}};
  const Attributes in_place = {{"consumed_inputs", Integers{0}}};
  const Tensors statistics = {square, fours, ones, pair, fours};
  const Tensor normalized = floats({2, 2}, {1, 1, 5, 5});
  const auto bools = [](std::initializer_list<bool> all) { return Tensor::of<bool>({2, 2}, all); };
  // clang-format off
  return {
      {"Abs", 1, 5, {pair}, in_place, {pair}},
      {"Add", 1, 6, {square, pair}, by_row, {floats({2, 2}, {2, 3, 5, 6})}},
      {"Add", 1, 6, {square, pair}, {{"broadcast", 1}}, {floats({2, 2}, {2, 4, 4, 6})}},
      {"Sub", 1, 6, {square, pair}, by_row, {floats({2, 2}, {0, 1, 1, 2})}},
      {"Mul", 1, 6, {square, pair}, by_row, {floats({2, 2}, {1, 2, 6, 8})}},
      {"Div", 1, 6, {square, pair}, by_row, {floats({2, 2}, {1, 2, 1.5, 2})}},
      {"Pow", 1, 6, {square, pair}, by_row, {floats({2, 2}, {1, 2, 9, 16})}},
      {"Greater", 1, 6, {square, floats({2}, {1, 4})}, by_row, {bools({false, true, false, false})}},
      {"Less", 1, 6, {square, floats({2}, {1, 4})}, by_row, {bools({false, false, true, false})}},
      {"Equal", 1, 6, {integers({1, 2, 1, 2}).reshaped({2, 2}), integers({1, 2})}, by_row,
       {bools({true, false, false, true})}},
      {"BatchNormalization", 1, 6, statistics, {{"epsilon", 0.0F}, {"is_test", 1}, {"spatial", 0}},
       {normalized}},
      {"BatchNormalization", 7, 8, statistics, {{"epsilon", 0.0F}, {"spatial", 1}}, {normalized}},
      {"Cast", 1, 5, {pair}, {{"to", "INT64"}}, {integers({1, 2})}},
      {"Clip", 1, 10, {square}, {{"min", 2.0F}, {"max", 3.0F}}, {floats({2, 2}, {2, 2, 3, 3})}},
      {"Clip", 6, 10, {Tensor::of<double>({}, {1e300})}, {},
       {Tensor::of<double>({}, {std::numeric_limits<float>::max()})}},
      {"Dropout", 1, 6, {pair}, {{"is_test", 1}}, {pair}},
      {"Dropout", 7, 9, {pair}, {{"ratio", 0.25F}}, {pair, ones}},
      {"Dropout", 10, 11, {square}, {{"ratio", 0.25F}}, {square, bools({true, true, true, true})}},
      {"Gemm", 1, 6, {square, square, pair}, {{"broadcast", 1}}, {floats({2, 2}, {8, 12, 16, 24})}},
      {"Max", 1, 5, {pair, ones}, in_place, {pair}},
      {"ReduceMax", 1, 17, {square}, over_rows, {floats({2}, {2, 4})}},
      {"ReduceMean", 1, 17, {square}, over_rows, {floats({2}, {1.5, 3.5})}},
      {"ReduceMin", 1, 17, {square}, over_rows, {floats({2}, {1, 3})}},
      {"ReduceSum", 1, 12, {square}, over_rows, {floats({2}, {3, 7})}},
      {"ReduceSum", 1, 27, {square}, {}, {floats({1, 1}, {10})}},
      {"Softmax", 1, 12, {zeros}, {}, {floats({1, 2, 2}, {0.25, 0.25, 0.25, 0.25})}},
      {"Softmax", 13, 27, {zeros}, {{"axis", 1}}, {floats({1, 2, 2}, {0.5, 0.5, 0.5, 0.5})}},
  };
  // clang-format on
}

std::vector<Form> old_layout_forms() {
  const Tensor row = floats({1, 2}, {1, 2});
  const Tensor four = floats({4}, {1, 2, 3, 4});
  const Tensor wider = floats({2}, {1, 2});
  const Integers in_front = {0, 1, 0, 0};
  // clang-format off
  return {
      {"Concat", 1, 3, {row, row}, {}, {floats({1, 4}, {1, 2, 1, 2})}},
      {"Pad", 1, 1, {row}, {{"paddings", in_front}}, {floats({1, 3}, {0, 1, 2})}},
      {"Pad", 2, 10, {row}, {{"pads", in_front}, {"value", 7.0F}}, {floats({1, 3}, {7, 1, 2})}},
      {"Pad", 2, 10, {row}, {{"pads", in_front}, {"mode", "reflect"}}, {floats({1, 3}, {2, 1, 2})}},
      {"Reshape", 1, 4, {row}, {{"shape", Integers{-1, 1}}}, {row.reshaped({2, 1})}},
      {"Resize", 10, 10, {row, wider}, {}, {floats({1, 4}, {1, 1, 2, 2})}},
      {"Resize", 10, 10, {row, wider}, {{"mode", "linear"}}, {floats({1, 4}, {1, 1.5, 2, 2})}},
      {"Slice", 1, 9, {four}, {{"starts", Integers{1}}, {"ends", Integers{-1}}},
       {floats({2}, {2, 3})}},
      {"Slice", 1, 9, {row}, {{"starts", Integers{1}}, {"ends", Integers{9}}, {"axes", Integers{1}}},
       {floats({1, 1}, {2})}},
      {"Split", 1, 12, {four}, {{"split", Integers{1, 3}}},
       {floats({1}, {1}), floats({3}, {2, 3, 4})}},
      {"Squeeze", 1, 12, {row.reshaped({1, 2, 1})}, {{"axes", Integers{2}}}, {row}},
      {"Squeeze", 1, 27, {row}, {}, {row.reshaped({2})}},
      {"Unsqueeze", 1, 12, {row}, {{"axes", Integers{0, 3}}}, {row.reshaped({1, 1, 2, 1})}},
  };
  // clang-format on
}

Builder& choose(Builder& model, const std::string& condition, const Builder& then,
                const Builder& otherwise, const Builder::Names& outputs) {
  model.node("If", {condition}, outputs);
  *attribute(model, "then_branch", Proto::GRAPH).mutable_g() = then.model.graph();
  *attribute(model, "else_branch", Proto::GRAPH).mutable_g() = otherwise.model.graph();
  return model;
}

// The start of a model of x, and of the conditions c and d.
Builder conditional() {
  Builder model = Builder{}.input("c", {}).input("d", {}).input("x", {2});
  for (const int index : {0, 1}) {
    model.graph().mutable_input(index)->mutable_type()->mutable_tensor_type()->set_elem_type(
        onnx::TensorProto::BOOL);
  }
  return model;
}

Feeds conditions(bool c, bool d = false) {
  return {{"c", flag(c)}, {"d", flag(d)}, {"x", floats({2}, {-1, 2})}};
}

Builder branch(const std::string& op, const Builder::Names& inputs) {
  return Builder{}.node(op, inputs, {"inner"}).output("inner");
}

// y = relu(x) + b
Builder shifted(float bias, const std::string& x = "x") {
  return Builder{}
      .input(x, {2})
      .initializer("b", floats({}, {bias}))
      .node("Relu", {x}, {"positive"})
      .node("Add", {"positive", "b"}, {"y"})
      .output("y");
}

const Tensor weights = floats({2}, {1.5, -2});
const std::string weight_bytes = to_proto(weights).raw_data();

struct External : Models {
  using Entries = std::map<std::string, std::string>;

  void save(const std::string& file, const Entries& entries) const {
    Builder model = Builder{}.initializer("w", weights).node("Identity", {"w"}, {"y"}).output("y");
    onnx::TensorProto& message = *model.graph().mutable_initializer(0);
    message.clear_raw_data();
    message.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : entries) {
      onnx::StringStringEntryProto& entry = *message.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    write(file, model.bytes());
  }

  Tensor output_of(const std::string& file) { return Runner{nodes}.run(load(file), {}).outputs[0]; }

  Tensor stored(const Entries& entries) {
    save("m/model.onnx", entries);
    return output_of("m/model.onnx");
  }

  void refuses(const Entries& entries, const std::string& cause) {
    CAPTURE(entries);
    CHECK_THROWS_WITH(stored(entries), ContainsSubstring("model.onnx: initializer \"w\": ") &&
                                           ContainsSubstring(cause));
  }
};

}  // namespace

TEST_CASE_METHOD(Models, "each old form of an operator computes what its opsets say") {
  for (const Form& form : GENERATE(old_math_forms(), old_layout_forms())) {
    for (const int opset : {form.first, form.last}) {
      CAPTURE(form.op, opset);
      CHECK(run(form.model(opset)) == form.outputs);
    }
  }
}

TEST_CASE_METHOD(Models, "a Constant may be a tensor, a number or a list") {
  const auto value = [&](const std::string& name, const Attribute& setting) {
    return run(Form{"Constant", 13, 13, {}, {{name, setting}}, {{}}}.model(13))[0];
  };
  CHECK(value("value", flag(true)) == flag(true));
  CHECK(value("value_float", 1.5F) == floats({}, {1.5}));
  CHECK(value("value_floats", std::vector{1.5F, -2.0F}) == weights);
  CHECK(value("value_int", 3) == integers({3}).reshaped({}));
  CHECK(value("value_ints", Integers{3, 4}) == integers({3, 4}));
  CHECK(value("value_ints", Integers{}) == integers({}));
  CHECK_THROWS_WITH(value("value_string", "text"), ContainsSubstring("is not supported"));
  CHECK_THROWS_WITH(value("value_int", 1.5F), ContainsSubstring("is not supported"));

  Builder model = Builder{}.node("Constant", {}, {"y"}).output("y");
  CHECK_THROWS_WITH(load(model), ContainsSubstring("one attribute"));
  model.with("value_int", 1).with("value_ints", Integers{1});
  CHECK_THROWS_WITH(load(model), ContainsSubstring("one attribute"));
}

TEST_CASE_METHOD(Models, "a sparse Constant has offsets or coordinates") {
  const auto dense = [&](const Tensor& indices) {
    Builder model = Builder{}.node("Constant", {}, {"y"}).output("y");
    auto& sparse = *attribute(model, "sparse_value", Proto::SPARSE_TENSOR).mutable_sparse_tensor();
    *sparse.mutable_values() = to_proto(weights);
    *sparse.mutable_indices() = to_proto(indices);
    for (const int size : {2, 3}) sparse.add_dims(size);
    return run(model)[0];
  };
  const Tensor expected = floats({2, 3}, {0, 1.5, 0, 0, 0, -2});
  CHECK(dense(integers({1, 5})) == expected);
  CHECK(dense(integers({0, 1, 1, 2}).reshaped({2, 2})) == expected);
  CHECK_THROWS_WITH(dense(integers({1, 6})), ContainsSubstring("out of range"));
  CHECK_THROWS_WITH(dense(integers({1})), ContainsSubstring("one index for each value"));
}

TEST_CASE_METHOD(Models, "If runs only the branch that is taken, even one of constants") {
  const bool is_ill_typed = GENERATE(false, true);
  const Builder failing = is_ill_typed
                              ? branch("Add", {"w", "x"}).initializer("w", floats({3}, {1, 2, 3}))
                              : branch("Gather", {"w", "i"})
                                    .initializer("w", weights)
                                    .initializer("i", integers({0, 9}));
  Builder model = conditional().output("y");
  choose(model, "c", branch("Neg", {"x"}), failing, {"y"});
  CHECK(run(model, conditions(true))[0] == floats({2}, {1, -2}));

  CHECK_THROWS_AS(Runner{nodes}.run(load(model), conditions(false)), pleach::Error);
  pleach::CompileCache cache{{pleach::memory_store()}};
  Runner compiled{nodes, {.cache = &cache}};
  CHECK(compiled.run(load(model), conditions(true)).outputs[0] == floats({2}, {1, -2}));
  CHECK_THROWS_AS(compiled.run(load(model), conditions(false)), pleach::Error);
  CHECK(cache.counters().hits == 1);
}

TEST_CASE_METHOD(Models, "a nested branch reads outer values, also those that are listed later") {
  Builder middle = Builder{}.output("chosen");
  choose(middle, "d", branch("Add", {"near", "far"}), branch("Mul", {"near", "x"}), {"chosen"})
      .node("Neg", {"x"}, {"near"});
  Builder model = conditional().output("y");
  choose(model, "c", middle, Builder{}.output("x"), {"y"}).node("Relu", {"x"}, {"far"});
  CHECK(run(model, conditions(true, true))[0] == floats({2}, {1, 0}));
  CHECK(run(model, conditions(true, false))[0] == floats({2}, {-1, -4}));
  CHECK(run(model, conditions(false))[0] == floats({2}, {-1, 2}));
}

TEST_CASE_METHOD(Models, "If may have several outputs, whose shapes depend on the branch") {
  const Builder then = branch("Neg", {"x"}).output("x");
  Builder model = conditional().output("z").output("y");
  choose(model, "c", then, branch("ReduceSum", {"x"}).output("inner"), {"y", "z"});
  CHECK(run(model, conditions(true)) == Tensors{floats({2}, {-1, 2}), floats({2}, {1, -2})});
  CHECK(run(model, conditions(false)) == Tensors(2, floats({1}, {1})));

  Builder uneven = conditional().output("y");
  CHECK_THROWS_WITH(load(choose(uneven, "c", then, branch("Neg", {"x"}), {"y", "z"})),
                    ContainsSubstring("else_branch must have no inputs and 2 outputs"));
}

TEST_CASE_METHOD(Models, "a branch's values stay inside it, and it cannot read its own If") {
  Builder leak = conditional().output("inner");
  CHECK_THROWS_WITH(load(choose(leak, "c", branch("Neg", {"x"}), branch("Abs", {"x"}), {"y"})),
                    ContainsSubstring("\"inner\" is never defined"));
  Builder loop = conditional().output("y");
  CHECK_THROWS_WITH(load(choose(loop, "c", branch("Neg", {"x"}), branch("Abs", {"y"}), {"y"})),
                    ContainsSubstring("cycle"));
}

TEST_CASE_METHOD(Models, "an optional input may be left out before another") {
  const auto result = [&](const std::string& op, const Builder::Names& inputs) {
    return run(Builder{18}
                   .initializer("x", floats({4}, {1, 2, 3, 4}))
                   .initializer("top", floats({}, {2}))
                   .initializer("zero", integers({0}))
                   .initializer("two", integers({2}))
                   .initializer("four", integers({4}))
                   .initializer("pads", integers({1, 0}))
                   .node(op, inputs, {"y"})
                   .output("y"))[0];
  };
  CHECK(result("Clip", {"x", "", "top"}) == floats({4}, {1, 2, 2, 2}));
  CHECK(result("Pad", {"x", "pads", "", "zero"}) == floats({5}, {0, 1, 2, 3, 4}));
  CHECK(result("Slice", {"x", "zero", "four", "", "two"}) == floats({2}, {1, 3}));
  CHECK(result("Resize", {"x", "", "", "two"}) == floats({2}, {1, 3}));
  CHECK(result("ReduceMax", {"x", ""}) == floats({1}, {4}));
}

TEST_CASE_METHOD(Models, "tensors may be empty, and names in any script") {
  const Builder model = Builder{}
                            .input("入力/0", {-1, 2})
                            .initializer("βάρη", floats({2, 0}, {}))
                            .node("MatMul", {"βάρη", "入力/0"}, {"نتيجة"})
                            .node("Concat", {"入力/0", "نتيجة"}, {"вывод 🌿"})
                            .with("axis", 0)
                            .output("вывод 🌿");
  CHECK(run(model, {{"入力/0", floats({0, 2}, {})}})[0] == floats({2, 2}, {0, 0, 0, 0}));
  CHECK(load(model).output_names[0] == "вывод 🌿");
}

TEST_CASE_METHOD(External, "external data is read from any offset, with or without a length") {
  const std::size_t offset = GENERATE(0, 1, 3, 4096);
  write("m/data/w.bin", std::string(offset, 'x') + weight_bytes + "more");
  Entries entries = {{"location", "data/w.bin"}};
  if (offset != 0) entries["offset"] = std::to_string(offset);
  CHECK(stored(entries) == weights);
  entries["length"] = "8";
  CHECK(stored(entries) == weights);
}

TEST_CASE_METHOD(External, "external data that is not all there is refused") {
  write("m/w", weight_bytes);
  write("m/short", weight_bytes.substr(1));
  write("m/empty", "");
  write("m/pointer", "version https://git-lfs.github.com/spec/v1\n");
  refuses({}, "not the name of a file");
  refuses({{"location", "absent"}}, "\"absent\": cannot read");
  refuses({{"location", "."}}, "cannot read");
  refuses({{"location", "short"}}, "truncated");
  refuses({{"location", "empty"}}, "truncated");
  refuses({{"location", "pointer"}}, "Git LFS pointer");
  refuses({{"location", "w"}, {"offset", "1"}}, "truncated");
  refuses({{"location", "w"}, {"offset", "18446744073709551615"}}, "truncated");
  refuses({{"location", "w"}, {"offset", "-1"}}, "is no size");
  refuses({{"location", "w"}, {"length", "4"}}, "needs 8 bytes, but the data has 4");
}

TEST_CASE_METHOD(External, "external data must lie under the model's folder") {
  write("m/w", weight_bytes);
  const std::string outside = write("more/w", weight_bytes);
  fs::create_symlink("../more/w", *this / "m/file");
  fs::create_symlink("../more", *this / "m/folder");
  for (const char* location : {"../more/w", outside.c_str(), "file", "folder/w"}) {
    refuses({{"location", location}}, "outside the model's folder");
  }
  fs::create_symlink("w", *this / "m/inside");
  CHECK(stored({{"location", "inside"}}) == weights);
}

TEST_CASE_METHOD(External, "a model and its data may be links into a hub's cache") {
  save("blobs/1a", {{"location", "model.data"}});
  write("blobs/2b", weight_bytes);
  fs::create_directories(*this / "snapshots/main");
  fs::create_symlink("../../blobs/1a", *this / "snapshots/main/model.onnx");
  fs::create_symlink("../../blobs/2b", *this / "snapshots/main/model.data");
  CHECK(output_of("snapshots/main/model.onnx") == weights);

  fs::copy_file(*this / "blobs/1a", *this / "snapshots/main/copy.onnx");
  CHECK_THROWS_WITH(load("snapshots/main/copy.onnx"), ContainsSubstring("outside"));
}

TEST_CASE_METHOD(Models, "a runner shares work between models, as far as its budget allows") {
  const bool keeps = GENERATE(true, false);
  std::pair<std::size_t, std::size_t> reported;
  Runner runner{nodes,
                {.budget = keeps ? 1000 : 0, .progress = [&](std::size_t done, std::size_t all) {
                   reported = {done, all};
                 }}};
  CHECK(runner.run(load(shifted(10)), {{"x", weights}}).computed == 2);
  CHECK(reported == std::pair<std::size_t, std::size_t>{2, 2});
  const auto second = runner.run(load(shifted(20, "image")), {{"image", weights}});
  CHECK(second.outputs[0] == floats({2}, {21.5, 20}));
  CHECK(second.computed == (keeps ? 1 : 2));
}

TEST_CASE_METHOD(Models, "replacing an initializer recomputes only what depends on it") {
  const bool is_default = GENERATE(false, true);
  const Tensor zeros = floats({2}, {0, 0});
  Builder builder;
  builder.input("x", {2}).initializer("first", zeros).initializer("last", zeros);
  if (is_default) builder.input("last", {2});
  builder.node("Add", {"x", "first"}, {"a"}).node("Neg", {"a"}, {"b"});
  builder.node("Add", {"b", "last"}, {"c"}).node("Relu", {"c"}, {"y"}).output("y");
  const Model model = load(builder);
  const Feeds feeds{{"x", floats({2}, {1, 2})}};
  Runner runner{nodes};
  CHECK(runner.run(model, feeds).computed == 4);

  const Model edited = with_initializer(model, "last", floats({2}, {10, 20}));
  const auto after = runner.run(edited, feeds);
  CHECK(after.outputs[0] == floats({2}, {9, 18}));
  CHECK(after.computed == 2);
  CHECK(edited.output_names == model.output_names);
  CHECK(edited.operator_count == 4);

  const auto both = runner.run(with_initializer(edited, "first", floats({2}, {1, 1})), feeds);
  CHECK(both.outputs[0] == floats({2}, {8, 17}));
  CHECK(both.computed == 4);
  CHECK(with_initializer(edited, "last", zeros).function == model.function);
}

TEST_CASE_METHOD(Models, "a feed overrides a default for one run only") {
  Builder builder;
  builder.input("b", {1}).initializer("b", floats({1}, {1})).node("Neg", {"b"}, {"y"}).output("y");
  const Model model = load(builder);
  Runner runner{nodes};
  CHECK(runner.run(model, {{"b", floats({1}, {5})}}).outputs[0] == floats({1}, {-5}));
  CHECK(runner.run(model, {}).outputs[0] == floats({1}, {-1}));
}

TEST_CASE_METHOD(Models, "replacing an initializer parts the nodes that it had made equal") {
  Builder builder;
  builder.initializer("a", floats({1}, {1})).initializer("b", floats({1}, {1}));
  builder.node("Neg", {"a"}, {"y"}).node("Neg", {"b"}, {"z"}).output("y").output("z").output("b");
  const Model edited = with_initializer(load(builder), "b", floats({1}, {5}));
  CHECK(Runner{nodes}.run(edited, {}).outputs ==
        Tensors{floats({1}, {-1}), floats({1}, {-5}), floats({1}, {5})});
}

TEST_CASE_METHOD(Models, "only an initializer can be replaced, and only by a value of its type") {
  Model model = load(shifted(10));
  CHECK_THROWS_WITH(with_initializer(model, "x", weights), "there is no initializer \"x\"");
  CHECK_THROWS_WITH(with_initializer(model, "b", Tensor{}), ContainsSubstring("not float32[0]"));
  model.function = load(shifted(20)).function;
  CHECK_THROWS_WITH(with_initializer(model, "b", weights), ContainsSubstring("from its file"));
}

TEST_CASE_METHOD(Models, "a runner checks its feeds, and takes the caller's operators") {
  pleach::CompileCache cache{{pleach::memory_store()}};
  Operator negate = standard_operators().at("Neg");
  negate.name = "Relu";
  Runner runner{
      nodes, {.operators = {{"Relu", negate}}, .cache = GENERATE(false, true) ? &cache : nullptr}};
  const Model model = load(shifted(10));
  CHECK(runner.run(model, {{"x", weights}}).outputs[0] == floats({2}, {8.5, 12}));
  CHECK_THROWS_WITH(runner.run(model, {}), ContainsSubstring("has no value"));
  CHECK_THROWS_WITH(runner.run(model, {{"x", Tensor{}}}), ContainsSubstring("wrong shape"));
  CHECK_THROWS_WITH(runner.run(model, {{"x", weights}, {"b", weights}}), "there is no input \"b\"");
}

TEST_CASE_METHOD(Models, "a run that fails names the node, compiled or not, and every time") {
  pleach::CompileCache cache{{pleach::memory_store()}};
  Runner runner{nodes, {.cache = GENERATE(false, true) ? &cache : nullptr}};
  const auto failure = [&](const Builder& model, const Feeds& feeds) -> std::string {
    try {
      runner.run(load(model), feeds);
    } catch (const pleach::Error& error) {
      return error.what();
    }
    return "";
  };
  using Catch::Matchers::EndsWith;
  for (const std::string& name : {std::string{"my_conv"}, std::string(200, 'n')}) {
    Builder conv = Builder{}.input("x", {1, 1, -1}).initializer("w", floats({1, 1, 3}, {1, 2, 3}));
    conv.node("Relu", {"x"}, {"r"})
        .node("Conv", {"r", "w"}, {"c"})
        .node("Neg", {"c"}, {"y"})
        .output("y");
    conv.graph().mutable_node(1)->set_name(name);
    CHECK_THAT(failure(conv, {{"x", floats({1, 1, 2}, {1, 2})}}),
               EndsWith(", in Conv node \"" + name + '"') && ContainsSubstring("window is larger"));
  }
  // This one fails by its values, so its program is compiled once and then found under other names.
  for (const std::string name : {"first", "second"}) {
    Builder gather = Builder{}.input("x", {2}).node("Cast", {"x"}, {"i"}).with("to", 7);
    gather.node("Gather", {"x", "i"}, {name}).output(name);
    CHECK_THAT(failure(gather, {{"x", floats({2}, {0, 9})}}),
               EndsWith("Gather node that gives \"" + name + '"'));
  }
  Builder choice = Builder{}.input("x", {2}).node("If", {"x"}, {"y"}).output("y");
  for (const std::string name : {"then_branch", "else_branch"}) {
    *attribute(choice, name, Proto::GRAPH).mutable_g() =
        Builder{}.node("Split", {"x"}, {"a", "b", name}).output(name).graph();
  }
  CHECK_THAT(failure(choice, {{"x", weights}}), EndsWith("If node that gives \"y\""));
  choice.initializer("go", Tensor::of<bool>({}, {true}))
      .graph()
      .mutable_node(0)
      ->set_input(0, "go");
  CHECK_THAT(failure(choice, {{"x", weights}}), EndsWith("Split node that gives \"a\""));
}

TEST_CASE_METHOD(Models, "checking a folder gives its failures, and throws for none of them") {
  using pleach::onnx::check_folder;
  write("t/model.onnx", shifted(1).bytes());
  for (const int set : {0, 1}) {
    const std::string folder = "t/test_data_set_" + std::to_string(set);
    write(folder + "/input_0.pb", to_proto(weights).SerializeAsString());
    write(folder + "/output_0.pb",
          to_proto(floats({2}, {2.5, set == 0 ? 1.0F : 2.0F})).SerializeAsString());
  }
  const pleach::onnx::Checked checked = check_folder(*this / "t");
  CHECK(checked.data_sets == 2);
  REQUIRE(checked.failures.size() == 1);
  CHECK_THAT(checked.failures[0], ContainsSubstring("set_1: the output \"y\" differs in 1 of 2"));
  CHECK(check_folder(*this / "t", {.absolute_tolerance = 1}).failures.empty());
  CHECK(check_folder(*this / "absent").failures.size() == 1);
  CHECK_THROWS_WITH(check_folder(*this / "t", {.relative_tolerance = -1}),
                    ContainsSubstring("not negative"));
}

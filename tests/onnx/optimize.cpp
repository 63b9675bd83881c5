#include "onnx/text.hpp"

#include <cmath>
#include <filesystem>

using namespace pleach::tensor;
using namespace pleach::test;
using onnx::ModelProto;
using pleach::onnx::Document;
using pleach::onnx::OptimizeOptions;

namespace {

template <class Ports>
std::string texts_of(const Ports& ports) {
  std::string text;
  for (const auto& port : ports) text += port.DebugString();
  return text;
}

// The outputs for seeded inputs. Each axis that is not fixed has size `open`, and a bool is its
// lowest bit.
std::vector<Tensor> outputs_of(const Document& document, std::int64_t open) {
  pleach::Engine engine;
  Random random{3};
  const pleach::Ref<Function> function = to_model(engine.factory(), document).function;
  for (const pleach::Ref<Variable>& input : function->inputs) {
    if (input->fallback) continue;
    Shape shape;
    for (const Dimension& each : input->type.shape) {
      shape.push_back(std::holds_alternative<std::int64_t>(each) ? std::get<std::int64_t>(each)
                                                                 : open);
    }
    engine.set<Feed>(input->name, input->type.element == ElementType::boolean
                                      ? Tensor::of<bool>({}, {open % 2 == 1})
                                      : dispatch(input->type.element, [&]<class T>(T) {
                                          return random.tensor<T>(shape);
                                        }));
  }
  return evaluate_all(engine, function->outputs);
}

bool is_close(const Tensor& a, const Tensor& b) {
  if (a == b) return true;
  if (type_of(a) != type_of(b) || a.element_type() != ElementType::float32) return false;
  const std::span<const float> xs = a.elements<float>();
  return std::equal(xs.begin(), xs.end(), b.elements<float>().begin(),
                    [](float x, float y) { return std::abs(x - y) <= 1e-4 + 1e-3 * std::abs(y); });
}

struct Optimizer : Files {
  OptimizeOptions options;
  std::vector<std::int64_t> open_sizes{0, 3};
  ModelProto result;
  std::map<std::string, std::size_t> changes;

  // The operators that are left, after checking all that must hold for any model.
  std::string left_of(const ModelProto& model) {
    const Document before = document(model);
    const pleach::onnx::Optimized once = optimize(before, options);
    result = written(once.document);
    changes = once.changes;
    CHECK_NOTHROW(onnx::checker::check_model(result));
    CHECK(texts_of(result.graph().output()) == texts_of(model.graph().output()));
    if (!options.freeze_initializers && model.ir_version() >= 4) {
      CHECK(texts_of(result.graph().input()) == texts_of(model.graph().input()));
    }
    const Document after = document(result);
    CHECK(hash(after) == hash(once.document));
    const pleach::onnx::Optimized twice = optimize(after, options);
    CHECK(twice.changes.empty());
    CHECK(written(twice.document).SerializeAsString() == result.SerializeAsString());
    for (const std::int64_t open : open_sizes) {
      const std::vector<Tensor> expected = outputs_of(before, open);
      const std::vector<Tensor> actual = outputs_of(after, open);
      if (options.exact) CHECK(actual == expected);
      CHECK(std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(), is_close));
    }
    std::string names;
    for (const auto& node : result.graph().node())
      names += (names.empty() ? "" : " ") + node.op_type();
    return names;
  }

  std::string left_of(const std::string& text, int opset = 13) {
    CAPTURE(text);
    return left_of(parsed(text, opset));
  }

  // For `y = Relu(a)`, where `body` makes `a` from `x` and any constants.
  std::string before_relu(const std::string& constants, const std::string& body, int opset = 13) {
    return left_of(
        "(float[N, 2] x) => (float[?, ?] y) <" + constants + "> {" + body + " y = Relu(a) }",
        opset);
  }
};

std::string conv_then(const std::string& body, const std::string& more_outputs = "") {
  return "(float[N, 1, 2, 2] x) => (float[N, 2, ?, ?] y" + more_outputs + R"()
    <float[2, 1, 1, 1] w = {2.0, -3.0}, float[2] p = {0.5, 4.0}, float[2] q = {1.0, -2.0},
     float[2, 1, 1] channel = {7.0, 8.0}, int64[8] pads = {0, 0, 1, 0, 0, 0, 0, 2}> {)" +
         body + "}";
}

// A graph of float[N, 2] values, dense in what the optimiser looks for.
std::string random_nodes(Random& random, std::vector<std::string>& values, int count, int& names) {
  const std::vector<std::string> forms{"$ = Identity(#)",
                                       "$ = Neg(#)",
                                       "$ = Add(#, #)",
                                       "$ = Mul(one, #)",
                                       "$ = Add(#, zero)",
                                       "$ = Sub(#, zero)",
                                       "$ = Add(#, pair)",
                                       "$ = MatMul(#, square)",
                                       "$ = Cast<to = 1>(#)",
                                       "$k = Neg(pair) $ = Mul(#, $k)",
                                       "$t = Transpose(#) $ = Transpose<perm = [1, 0]>($t)",
                                       "$s = Shape(#) $ = Reshape(#, $s)",
                                       "$k = Constant<value = float[1] {2.0}>() $ = Div(#, $k)"};
  const auto pick = [&](const auto& list) { return list[random.between(0, std::ssize(list) - 1)]; };
  std::string text;
  for (int node = 0; node < count; ++node) {
    const std::string name = 'v' + std::to_string(names++);
    const auto branch = [&] {
      std::vector<std::string> inner = values;
      const std::string body = random_nodes(random, inner, count / 3, names);
      return "b () => (float[N, 2] " + inner.back() + ") {" + body + '}';
    };
    std::string form = pick(forms);
    if (count >= 3 && random.between(0, 5) == 0) {
      form = "$ = If<then_branch = " + branch();
      form += ", else_branch = " + branch();
      form += random.between(0, 1) == 0 ? ">(c)" : ">(yes)";
    }
    for (const char each : form)
      text += each == '$' ? name : each == '#' ? pick(values) : std::string{each};
    text += '\n';
    values.push_back(name);
  }
  return text;
}

}  // namespace

TEST_CASE_METHOD(Optimizer, "what repeats is merged and what is dead is dropped") {
  CHECK(
      left_of(
          R"((float[2] x) => (float[2] y) <float[1] p = {3.0}, float[1] q = {3.0}, float idle = {1.0}> {
    a = Mul(x, p)  b = Mul(x, q)  c = Softmax(a)  d = Softmax<axis = -1>(b)  dead = Exp(x)  y = Sub(c, d)
  })") == "Mul Softmax Sub");
  CHECK(result.graph().initializer_size() == 1);
  CHECK(changes == std::map<std::string, std::size_t>{{"common subexpressions merged", 2},
                                                      {"dead nodes removed", 1},
                                                      {"duplicate weights merged", 1},
                                                      {"unused initializers removed", 1}});
}

TEST_CASE_METHOD(Optimizer, "every output keeps its name") {
  CHECK(left_of("(float[2] x) => (float[2] y, float[2] z) { y = Relu(x) z = Relu(x) }") ==
        "Relu Identity");
  CHECK(left_of("(float[2] x) => (float[2] y) { a = Identity(x) y = Identity(a) }") == "Identity");
  CHECK(left_of("(float[2] x) => (float[2] y) { a = Neg(x) y = Identity(a) }") == "Neg");
  CHECK(left_of("(float[2] x) => (float[2] z, float[2] y) { y = Neg(x) z = Identity(y) }") ==
        "Neg Identity");
  CHECK(left_of("() => (float y, float z) <float w = {1.0}> { y = Neg(w) z = Neg(w) }") ==
        "Identity");
}

TEST_CASE_METHOD(Optimizer, "what only looks alike is not merged") {
  options.exact = true;
  CHECK(left_of(R"((float[2] x) => (float[2] y, float[2] z) <float p = {0.0}> {
    n = Neg(p)  y = Div(x, p)  z = Div(x, n) })") == "Div Div");
  open_sizes.clear();
  for (const std::string call :
       {"RandomUniformLike(w)", "custom.Op(w)", "Dropout(w, r, yes)", "Dropout(w, r, c)"}) {
    left_of(
        "(bool c) => (float[1] y) <float[1] w = {1.0}, float r = {0.5}, bool yes = {1}> { a = " +
        call + " b = " + call + " y = Sub(a, b) }");
    CHECK(changes.count("common subexpressions merged") == 0);
    CHECK(result.graph().node_size() == 3);
  }
}

TEST_CASE_METHOD(Optimizer, "no-ops go, and near misses stay") {
  options.exact = true;
  CHECK(before_relu("float k = {1.0}",
                    "b = Mul(k, x) c = Div(b, k) d = Cast<to = 1>(c) a = Dropout(d)") == "Relu");
  CHECK(before_relu("float[2] k = {0.0, 0.0}", "a = Sub(x, k)") == "Relu");
  CHECK(before_relu("int64[4] k = {0, 0, 0, 0}", "a = Pad(x, k)") == "Relu");
  CHECK(before_relu("float k = {0.0}", "b = Pad<pads = [0, 0, 0, 0]>(x) a = Concat<axis = 0>(b)",
                    9) == "Relu");
  CHECK(before_relu("float k = {0.0}", "b = Transpose(x) a = Transpose<perm = [1, 0]>(b)") ==
        "Relu");

  CHECK(before_relu("float k = {0.0}", "a = Add(x, k)") == "Add Relu");
  CHECK(before_relu("float k = {1.0}", "a = Div(k, x)") == "Div Relu");
  CHECK(before_relu("float[1, 1, 1] k = {1.0}", "a = Mul(x, k)") == "Mul Relu");
  CHECK(before_relu("int64[4] k = {0, -1, 0, 1}", "a = Pad(x, k)") == "Pad Relu");
  CHECK(before_relu("float k = {0.0}", "b = Cast<to = 6>(x) a = Cast<to = 1>(b)") ==
        "Cast Cast Relu");
  CHECK(before_relu("int64[1] m = {-1}, int64[1] e = {-9}", "a = Slice(x, m, e, m, m)") ==
        "Slice Relu");
  open_sizes = {1, 3};
  CHECK(left_of("(float[N] x) => (float[3] y) <float[3] k = {1.0, 1.0, 1.0}> { y = Mul(x, k) }") ==
        "Mul");
  CHECK(left_of("(float[2, 3, 4] x) => (float[4, 2, 3] y) { a = Transpose<perm = [1, 2, 0]>(x) y = "
                "Transpose<perm = [1, 2, 0]>(a) }") == "Transpose");
}

TEST_CASE_METHOD(Optimizer, "shape arithmetic is folded as far as every size allows") {
  const auto reshaped = [&](const std::string& source, const std::string& list) {
    return left_of(
        "(float[N, 2, 3] x, float[N] u) => (float[?, ?] y) <int64[1] i = {0}, int64[1] six = {6}> {"
        "s = Shape(" +
        source + ") n = Gather(s, i) t = Concat<axis = 0>(" + list + ") y = Reshape(x, t) }");
  };
  CHECK(reshaped("x", "n, six") == "Reshape");
  open_sizes = {3};
  CHECK(reshaped("x", "six, n") == "Reshape");
  // A runtime does not hold two inputs to one name for a size, so this is -1 and not 0.
  CHECK(reshaped("u", "n, six") == "Reshape");
  CHECK(result.graph().initializer(0).raw_data() == to_proto(integers({-1, 6})).raw_data());
  open_sizes = {6};
  CHECK(reshaped("u", "n, n") == "Shape Concat Reshape");
}

TEST_CASE_METHOD(Optimizer, "constants are folded, but no large fill and no default") {
  CHECK(left_of("() => (float[4] y) <int64[1] s = {4}> { a = ConstantOfShape(s) y = Exp(a) }")
            .empty());
  CHECK(left_of("() => (float[9999] y) <int64[1] s = {9999}> { y = ConstantOfShape(s) }") ==
        "ConstantOfShape");
  const std::string with_default =
      "(float[2] x, float w) => (float[2] y) <float w = {2.0}> { a = Neg(w) y = Mul(x, a) }";
  CHECK(left_of(with_default) == "Neg Mul");
  CHECK(left_of(parsed(with_default, 8, 3)) == "Mul");
  options.freeze_initializers = true;
  CHECK(left_of(with_default) == "Mul");
  CHECK(result.graph().input_size() == 1);
}

TEST_CASE_METHOD(Optimizer, "folding neither doubles a tied weight nor grows without bound") {
  const auto with_weight = [&](const std::string& body) {
    ModelProto model = parsed("(float[64, 64] x) => (float[?, ?] y) {" + body + '}');
    *model.mutable_graph()->add_initializer() = to_proto(Random{1}.tensor({64, 64}), "w");
    return left_of(model);
  };
  CHECK(with_weight("t = Transpose(w) y = Mul(x, t)") == "Mul");
  CHECK(with_weight("t = Transpose(w) a = Mul(x, w) y = Mul(a, t)") == "Transpose Mul Mul");
  CHECK(with_weight("n = Neg(w) a = Concat<axis = 0>(w, n) y = Concat<axis = 0>(a, a)") ==
        "Neg Concat Concat");
}

TEST_CASE_METHOD(Optimizer,
                 "types are followed through what Pleach cannot run, but never guessed") {
  open_sizes.clear();
  CHECK(left_of("(float[2, 3] x) => (int64[2] y) { a = Softplus(x) y = Shape(a) }").empty());
  CHECK(left_of("(float[2, 3] x) => (int64[2] y) { a = custom.Op(x) y = Shape(a) }") == "Op Shape");
  CHECK(
      left_of("(float[1, 1, 7] x) => (int64[3] y) { a = MaxPool<kernel_shape = [2], strides = [2], "
              "auto_pad = \"VALID\", ceil_mode = 1>(x) y = Shape(a) }") == "MaxPool Shape");
  CHECK(left_of("(float16[2] x) => (float[2] y) { a = Relu(x) b = Cast<to = 10>(a) y = Cast<to = "
                "1>(b) }") == "Relu Cast");
  CHECK(left_of("(float16[2] x) => (float16[1] y) { a, m = LayerNormalization(x, x) y = Cast<to = "
                "10>(m) }",
                17) == "LayerNormalization Cast");
}

TEST_CASE_METHOD(Optimizer, "a fusion is made only where nothing else reads the inner node") {
  const std::string conv = "a = Conv(x, w) ";
  for (const std::string outer : {"y = BatchNormalization<epsilon = 0.25>(a, q, q, q, p)",
                                  "y = Add(channel, a)", "y = Mul(a, channel)"}) {
    CHECK(left_of(conv_then(conv + outer)) == "Conv");
    CHECK(left_of(conv_then(conv + outer, ", float[N, 2, 2, 2] a")) != "Conv");
    left_of(conv_then(conv + outer + " z = Neg(a)", ", float[N, 2, 2, 2] z"));
    CHECK(result.graph().node_size() == 3);
  }
  CHECK(left_of(conv_then("e = Pad(x, pads) a = Conv(e, w, q) b = BatchNormalization(a, q, p, q, "
                          "p) c = Mul(b, channel) y = Add(c, channel)")) == "Conv");
  CHECK(left_of(conv_then(conv + "y = Add(a, p)")) == "Conv Add");
  CHECK(left_of(conv_then(R"(e = Pad<mode = "edge">(x, pads) y = Conv(e, w))")) == "Pad Conv");

  const auto product = [&](const std::string& x, const std::string& bias,
                           const std::string& outputs = "") {
    return left_of("(float[" + x + "] x) => (float[?] y" + outputs +
                   ") <float[2, 2] w = {1.0, 2.0, 3.0, 4.0}, float[" + bias +
                   "] b = {5.0, 6.0}> { a = MatMul(x, w) y = Add(b, a) }");
  };
  CHECK(product("N, 2", "2") == "Gemm");
  CHECK(product("N, 2", "2", ", float[N, 2] a") == "MatMul Add");
  CHECK(product("N, 1, 2", "2") == "MatMul Add");
  CHECK(product("1, 2", "2, 1") == "MatMul Add");
  options.exact = true;
  CHECK(product("N, 2", "2") == "MatMul Add");
  CHECK(left_of(conv_then(conv + "y = Add(a, channel)")) == "Conv Add");
}

TEST_CASE_METHOD(Optimizer, "Ifs are merged only with equal branches, and resolved when known") {
  const auto choice = [](const std::string& name, const std::string& then, const char* condition) {
    return name + " = If<then_branch = t () => (float[2] o) { o = " + then +
           " }, else_branch = e () => (float[2] o) { o = Abs(x) }>(" + condition + ") ";
  };
  const auto difference = [&](const std::string& first, const std::string& second) {
    return left_of(
        "(float[2] x, bool c) => (float[2] y) <bool no = {0}, int64[2] far = {8, 9}, float[2] w = "
        "{1.0, 2.0}> {" +
        first + second + "y = Sub(a, b) }");
  };
  CHECK(difference(choice("a", "Neg(x)", "c"), choice("b", "Exp(x)", "c")) == "If If Sub");
  CHECK(difference(choice("a", "Neg(x)", "c"), choice("b", "Neg(x)", "c")) == "If Sub");
  CHECK(difference(choice("a", "Neg(w)", "c"), choice("b", "Gather(w, far)", "no")) ==
        "If Abs Sub");
}

TEST_CASE_METHOD(Optimizer, "random models compute the same after optimising") {
  Random random{11};
  std::map<std::string, std::size_t> seen;
  for (int round = 0; round < 60; ++round) {
    std::vector<std::string> values{"x"};
    int names = 0;
    const std::string body = random_nodes(random, values, 10, names);
    options.exact = round % 2 == 0;
    left_of(
        "(float[N, 2] x, bool c) => (float[N, 2] " + values[10] + ", float[N, 2] " +
        values[random.between(1, 9)] +
        ") <float one = {1.0}, float zero = {0.0}, float[2] pair = {1.0, -2.0}, bool yes = {1}, "
        "float[2, 2] square = {1.0, 0.5, 0.0, -1.0}> {" +
        body + '}');
    seen.insert(changes.begin(), changes.end());
  }
  CHECK(seen.size() >= 9);
}

TEST_CASE_METHOD(Optimizer, "real models shrink, and traps survive", "[.][shared]") {
  const char* const variable = std::getenv("PLEACH_SHARED");
  const std::string shared = variable == nullptr ? "" : variable;
  if (!std::filesystem::exists(shared + "/traps")) skip("there is no ../shared");
  const auto model = [&](const std::string& folder) {
    return message_in(shared + '/' + folder + "/model.onnx");
  };
  for (const char* trap : {"dup_outputs", "if_cse", "overridable", "signed_zero", "unsorted"}) {
    left_of(model(std::string{"traps/"} + trap));
  }
  open_sizes = {2};
  const auto count = [&](const std::string& name) {
    left_of(model("models/" + name));
    return result.graph().node_size();
  };
  CHECK(count("mnist8") <= 8);
  CHECK(count("vespa_transformer") <= 129);
  open_sizes.clear();
  CHECK(left_of(model("traps/random_cse")) == "RandomUniformLike RandomUniformLike Sub");
  CHECK(count("magika_v3_3") <= 94);
  CHECK(count("ultraface_rfb320") <= 160);
  count("light_resnet50");
  CHECK(result.ByteSizeLong() <= model("models/light_resnet50").ByteSizeLong());
  options.freeze_initializers = true;
  CHECK(count("ultraface_rfb320") <= 125);

  for (const auto& entry : std::filesystem::directory_iterator{shared + "/models"}) {
    const auto digest = [&](const char* file) {
      return hash(pleach::onnx::read_document(entry.path() / file));
    };
    if (exists(entry.path() / "scrambled.onnx"))
      CHECK(digest("scrambled.onnx") == digest("model.onnx"));
  }
}

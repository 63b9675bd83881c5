// Nodes that stand for graphs: Loops, local functions, and ONNX's own bodies.
#include "onnx/text.hpp"

using namespace pleach::tensor;
using namespace pleach::test;

namespace {

struct Running : Files {
  pleach::onnx::Model model(const std::string& text, int opset = 16) {
    return to_model(nodes, document(parsed(text, opset)));
  }

  std::vector<Tensor> run(const std::string& text, const pleach::onnx::Feeds& feeds) {
    return runner.run(model(text), feeds).outputs;
  }

  pleach::Factory nodes;
  pleach::onnx::Runner runner{nodes};
};

std::string function(const std::string& text) {
  return R"( <domain: "custom", opset_import: ["": 16, "custom": 1]> )" + text;
}

Tensor scalar(std::int64_t value) { return integers({value}).reshaped({}); }

const std::string doubling =
    R"((int64 n, float[1] x, float[1] step) => (float[1] y, float[?, 1] all) {
  y, all = Loop (n, , x) <body = b (int64 i, bool c, float[1] v) => (bool more, float[1] next, float[1] seen) {
    bound = Constant <value = float[1] {20}> ()
    twice = Add (v, v)
    next = Add (twice, step)
    more = Less (next, bound)
    seen = Identity (v)
  }>
})";

}  // namespace

TEST_CASE_METHOD(Running, "a Loop ends by its count or its condition, and scans each step") {
  const auto looped = [&](std::int64_t steps) {
    return run(doubling,
               {{"n", scalar(steps)}, {"x", floats({1}, {1})}, {"step", floats({1}, {1})}});
  };
  CHECK(looped(2) == std::vector{floats({1}, {7}), floats({2, 1}, {1, 3})});
  CHECK(looped(100) == std::vector{floats({1}, {31}), floats({4, 1}, {1, 3, 7, 15})});
  CHECK(looped(0) == std::vector{floats({1}, {1}), floats({0, 1}, {})});
  CHECK(model(doubling).function ==
        model(edited(edited(doubling, "twice", "t"), "twice", "t")).function);

  pleach::onnx::Runner tight{nodes, {.max_result = 8}};
  CHECK_THROWS_WITH(
      tight.run(model(doubling),
                {{"n", scalar(9)}, {"x", floats({1}, {1})}, {"step", floats({1}, {1})}}),
      ContainsSubstring("over the limit") && ContainsSubstring("Loop node"));
}

TEST_CASE_METHOD(Running, "a Loop within an If within a Loop reads values from every level") {
  const std::string text = R"((int64 n, int64 start) => (int64 y) {
    y = Loop (n, , start) <body = outer (int64 i, bool c, int64 v) => (bool c2, int64 v2) {
      c2 = Identity (c)
      small = Less (i, start)
      v2 = If (small) <then_branch = t () => (int64 same) { same = Identity (v) }, else_branch = e () => (int64 more) {
        more = Loop (i, , v) <body = inner (int64 j, bool d, int64 w) => (bool d2, int64 w2) {
          d2 = Identity (d)
          term = Mul (i, n)
          w2 = Add (w, term)
        }>
      }>
    }>
  })";
  CHECK(run(text, {{"n", scalar(4)}, {"start", scalar(2)}}).front() ==
        scalar(2 + 2 * 2 * 4 + 3 * 3 * 4));
}

TEST_CASE_METHOD(
    Running,
    "a function is inlined with its caller's attributes, and without what that leaves out") {
  const std::string functions =
      function(
          "Leak <slope> (x, top) => (y) { l = LeakyRelu <alpha: float = @slope> (x) y = Clip (l, , "
          "top) }") +
      function("Outer <k> (x) => (y, z) { y = custom.Leak <slope: float = @k> (x) z = Neg (y) }");
  const std::string head = "(float[2] x, float top) => (float[2] a, float[2] b) ";
  const pleach::onnx::Feeds feeds{{"x", floats({2}, {-100, 8})}, {"top", floats({}, {5})}};
  CHECK(run(head + "{ a = custom.Outer <k = 0.5> (x) b = custom.Leak (x, top) }" + functions,
            feeds) == std::vector{floats({2}, {-50, 8}), floats({2}, {-1, 5})});
  CHECK_THROWS_WITH(model(head + "{ a, b = custom.Outer <other = 1> (x) }" + functions),
                    ContainsSubstring("\"other\" is not supported"));
}

TEST_CASE_METHOD(Running, "functions that are endless, huge or unsupported are refused") {
  const std::string head = "(float[2] x) => (float[2] y) { y = custom.F0 (x) }";
  CHECK_THROWS_WITH(model(head + function("F0 (x) => (y) { y = custom.F0 (x) }")),
                    ContainsSubstring("in a cycle"));
  CHECK_THROWS_WITH(model(head + function("F0 (x) => (y) { t = Det (x) y = custom.G (t) }")),
                    ContainsSubstring("unsupported operators: Det, custom.G"));
  std::string doubled = head + function("F40 (x) => (y) { y = Neg (x) }");
  for (int level = 0; level != 40; ++level) {
    const std::string next = "custom.F" + std::to_string(level + 1);
    doubled += function("F" + std::to_string(level) + " (x) => (y) { t = " + next +
                        " (x) y = " + next + " (t) }");
  }
  if (!is_sanitized) CHECK_THROWS_WITH(model(doubled), ContainsSubstring("over 1000000 nodes"));
}

TEST_CASE_METHOD(Running,
                 "ONNX's own bodies take defaults and element types, and refuse what they lack") {
  const pleach::onnx::Feeds feeds{{"x", floats({2}, {-4, 5})},
                                  {"like", Tensor::of<std::int8_t>({1}, {0})}};
  const auto typed = [&](const std::string& body) {
    return "(float[2] x, int8[1] like) => (float[2] y) " + body;
  };
  CHECK(run(typed("{ y = CastLike (x, like) }"), feeds).front() ==
        Tensor::of<std::int8_t>({2}, {-4, 5}));
  CHECK(run(typed("{ y = MeanVarianceNormalization <axes = [0]> (x) }"), feeds).front() ==
        floats({2}, {-1, 1}));
  CHECK_THROWS_WITH(model(typed("{ y = Celu <alpha = 1> (x) }")), ContainsSubstring("alpha"));
  CHECK_THROWS_WITH(model(typed("{ y = HardSwish (x) }"), 13),
                    ContainsSubstring("unsupported operator: HardSwish"));
}

TEST_CASE_METHOD(Running,
                 "shapes are folded behind open sizes, and behind operators that do not run") {
  const auto left = [&](const std::string& head, const std::string& source) {
    return optimize(document(parsed(head +
                                        " => (float[?, ?, ?] y) <int64[1] zero = {0}, int64[2] "
                                        "rest = {-1, 3}> { t = " +
                                        source +
                                        " s = Shape (t) n = Gather (s, zero) all = Concat <axis = "
                                        "0> (n, rest) y = Reshape (t, all) }",
                                    16)))
        .nodes_after;
  };
  CHECK(left("(float[n, 6] a, float[m, 6] b)", "Add (a, b)") == 2);
  CHECK(left("(float[4, 6] a)", "RandomNormalLike (a)") == 2);
  CHECK(left("(float[n, 1, 5, 5] a, float[n, 2, 3, 2] grid)", "GridSample (a, grid)") == 2);
  CHECK(left("(float[4, 6] a)", "custom.Unknown (a)") == 5);
}

TEST_CASE_METHOD(Running,
                 "a BatchNormalization joins its MatMul, and a fill is stored only if asked") {
  const auto product = document(parsed(R"((float[1, 2] x) => (float[1, 2] y)
      <float[2, 2] w = {1, 2, 3, 4}, float[2] scale = {2, 4}, float[2] shift = {1, 0}, float[2] variance = {4, 1}> {
    p = MatMul (x, w)
    y = BatchNormalization <epsilon = 0.0> (p, scale, shift, shift, variance)
  })"));
  const pleach::onnx::Optimized fused = optimize(product);
  CHECK(fused.nodes_after == 1);
  CHECK(runner.run(to_model(nodes, fused.document), {{"x", floats({1, 2}, {1, 1})}}).outputs[0] ==
        floats({1, 2}, {4, 24}));

  const auto fill =
      document(parsed("(float[1] x) => (float[999] y) <int64[1] n = {999}> { z = ConstantOfShape "
                      "(n) y = Pow (x, z) }"));
  CHECK(optimize(fill).nodes_after == 2);
  CHECK(optimize(fill, {.fold_all = true}).nodes_after == 1);
}

TEST_CASE_METHOD(Running, "a node takes in the one before it only where the results stay") {
  const auto [body, left] = GENERATE(table<std::string, std::size_t>(
      {{"t = Relu (x) y = Clip (t, half)", 1},
       {"t = Relu (x) y = Clip (t, , half)", 2},
       {"c = Less (x, half) n = Not (c) y = Where (n, x, half)", 2},
       {"t = Cast <to = 11> (x) y = Cast <to = 1> (t)", 1},
       {"t = Cast <to = 10> (x) y = Cast <to = 1> (t)", 2},
       {"t = Pad (x, pads) y = AveragePool <kernel_shape = [2]> (t)", 1},
       {"t = Pad (x, pads) y = AveragePool <kernel_shape = [2], pads = [0, 1]> (t)", 2},
       {"m = Flatten <axis = 2> (x) t = Transpose (m) y = Gemm (m, t)", 2}}));
  CAPTURE(body);
  const auto original =
      document(parsed("(float[1, 2, 2] x) => (float[] y) <float half = {0.5}, int64[6] pads = {0, "
                      "0, 1, 0, 0, 0}> {" +
                      body + "}"));
  const pleach::onnx::Optimized smaller = optimize(original);
  const pleach::onnx::Feeds feeds{{"x", floats({1, 2, 2}, {-1, 0.25, 2049, 3})}};
  CHECK(smaller.nodes_after == left);
  CHECK(runner.run(to_model(nodes, smaller.document), feeds).outputs ==
        runner.run(to_model(nodes, original), feeds).outputs);
}

// Models against their fused and quantised copies, and weights that barely moved.
#include "onnx/text.hpp"

#include <algorithm>
#include <cmath>
#include <set>

using namespace pleach::test;
using Catch::Matchers::EndsWith;
using Catch::Matchers::StartsWith;
using onnx::ModelProto;
using pleach::onnx::Cause;
using pleach::onnx::Diff;
using Lines = std::multiset<std::string>;

namespace {

// The model with `prefix` before the name of every value.
ModelProto renamed(ModelProto model, const std::string& prefix) {
  onnx::GraphProto& graph = *model.mutable_graph();
  for (auto& each : *graph.mutable_input()) each.mutable_name()->insert(0, prefix);
  for (auto& each : *graph.mutable_output()) each.mutable_name()->insert(0, prefix);
  for (auto& each : *graph.mutable_initializer()) each.mutable_name()->insert(0, prefix);
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    for (std::string& name : *node.mutable_input()) name.insert(0, prefix);
    for (std::string& name : *node.mutable_output()) name.insert(0, prefix);
  }
  return model;
}

// Names the nodes of an operator `tag` and a number, in the file's order.
ModelProto numbered(ModelProto model, const std::string& op, const std::string& tag) {
  int count = 0;
  for (onnx::NodeProto& node : *model.mutable_graph()->mutable_node()) {
    if (node.op_type() == op) node.set_name(tag + std::to_string(++count));
  }
  return model;
}

// The names in each cause of that kind, or its detail if it has only one.
Lines of_kind(const Diff& found, Cause::Kind kind) {
  Lines lines;
  for (const Cause& cause : found.causes) {
    if (cause.kind != kind) continue;
    lines.insert(cause.a.empty() || cause.b.empty() ? cause.detail : cause.a + ' ' + cause.b);
  }
  return lines;
}

const std::string products = R"((float[1, 1] x) => (float[1, 1] y)
    <float[1, 1] v = {1.0}, float[1, 1] w = {2.0}> { a = MatMul(x, v)  y = MatMul(a, w) })";

}  // namespace

TEST_CASE_METHOD(Files, "each Conv pairs with the one that its BatchNormalization was fused into") {
  const ModelProto model = parsed(R"((float[1, 1, 4] x) => (float[1, 1, 4] y)
      <float[1, 1, 1] u = {2.0}, float[1, 1, 1] v = {3.0}, float[1, 1, 1] w = {5.0},
       float[1] s = {7.0}, float[1] t = {0.5}, float[1] m = {0.25}, float[1] q = {4.0}> {
    a = Conv(x, u)  b = BatchNormalization(a, s, t, m, q)
    c = Conv(b, v)  d = BatchNormalization(c, s, t, m, q)
    e = Conv(d, w)  y = BatchNormalization(e, s, t, m, q)
  })");
  const ModelProto fused = numbered(written(optimize(document(model)).document), "Conv", "f");
  const pleach::onnx::Document before = document(numbered(model, "Conv", "c"));
  for (const std::string prefix : {"", "new."}) {
    const pleach::onnx::Document after = document(renamed(fused, prefix));
    const Diff found = diff(before, after);
    INFO(to_string(found));
    CHECK(of_kind(found, Cause::Kind::rewired) == Lines{"c1 f1", "c2 f2", "c3 f3"});
    CHECK(of_kind(found, Cause::Kind::operator_removed).count("BatchNormalization") == 3);
    CHECK(of_kind(found, Cause::Kind::weight_changed).size() == 3);
    CHECK(found.causes.size() == 9);
    CHECK(of_kind(diff(after, before), Cause::Kind::rewired) == Lines{"f1 c1", "f2 c2", "f3 c3"});
  }
}

TEST_CASE_METHOD(Files, "quantising around a MatMul only inserts nodes") {
  const ModelProto quantized = parsed(R"((float[1, 1] x) => (float[1, 1] y)
      <int32[1, 1] v = {2}, int32[1, 1] w = {4}, float s = {0.5}> {
    xq = QuantizeLinear(x, s)  xd = DequantizeLinear(xq, s)  vd = DequantizeLinear(v, s)
    a = MatMul(xd, vd)
    aq = QuantizeLinear(a, s)  ad = DequantizeLinear(aq, s)  wd = DequantizeLinear(w, s)
    b = MatMul(ad, wd)
    bq = QuantizeLinear(b, s)  y = DequantizeLinear(bq, s)
  })");
  const pleach::onnx::Document before = document(parsed(products));
  for (const std::string prefix : {"", "new."}) {
    const Diff found = diff(before, document(renamed(quantized, prefix)));
    INFO(to_string(found));
    const Lines inserted = of_kind(found, Cause::Kind::operator_inserted);
    CHECK(inserted.count("QuantizeLinear") == 3);
    CHECK(inserted.count("DequantizeLinear") == 5);
    CHECK(found.causes.size() == 8);
  }
}

TEST_CASE_METHOD(Files, "a MatMul pairs with its integer form, and a long report has a summary") {
  const ModelProto quantized = parsed(R"((float[1, 1] x) => (float[1, 1] y)
      <int32[1, 1] vq = {2}, int32[1, 1] wq = {4}> {
    xq, xs, xz = DynamicQuantizeLinear(x)
    i = MatMulInteger(xq, vq, xz)  f = Cast<to = 1>(i)  a = Mul(f, xs)
    aq, as, az = DynamicQuantizeLinear(a)
    j = MatMulInteger(aq, wq, az)  g = Cast<to = 1>(j)  b = Mul(g, as)
    y = Relu(b)
  })");
  const pleach::onnx::Document before = document(parsed(products));
  const Diff found = diff(before, document(quantized));
  CHECK(of_kind(found, Cause::Kind::operator_replaced) == Lines{"a i", "y j"});
  CHECK(of_kind(found, Cause::Kind::weight_changed) == Lines{"v vq", "w wq"});
  CHECK_THAT(
      to_string(found),
      StartsWith("11 causes:\n"
                 "  2 weight changed\n"
                 "  2 operator replaced: 2 MatMul -> MatMulInteger\n"
                 "  7 operator inserted: 2 Cast, 2 DynamicQuantizeLinear, 2 Mul, 1 Relu\n\n"));
}

TEST_CASE_METHOD(Files, "a tolerance passes over floating-point weights that barely moved") {
  const std::string model = R"((float[1] x) => (float[1] y)
      <float v = {1.0}, float w = {2.0}, int64[1] i = {0}> {
    a = Add(x, v)  b = Mul(a, w)  y = Gather(b, i)
  })";
  const pleach::onnx::Document before = document(parsed(model));
  const auto within = [&](double tolerance, const ModelProto& after) {
    return diff(before, document(after), {.absolute_tolerance = tolerance});
  };
  ModelProto moved = parsed(edited(edited(model, "1.0", "1.25"), "2.0", "2.5"));
  CHECK(to_string(within(0.5, moved)) ==
        "2 weights within the tolerance (not counted)\n"
        "the models are the same within the tolerance\n");
  CHECK(of_kind(within(0.25, moved), Cause::Kind::weight_changed) == Lines{"w w"});
  CHECK_THAT(json(within(0.25, moved)), EndsWith("\"passed_over\": 1}\n"));
  CHECK(within(9, parsed(edited(model, "{0}", "{-1}"))).causes.size() == 1);

  moved.mutable_graph()->mutable_initializer(0)->set_float_data(0, NAN);
  CHECK(of_kind(within(9, moved), Cause::Kind::weight_changed) == Lines{"v v"});
  CHECK_THROWS_WITH(within(-1, moved), ContainsSubstring("tolerance"));
  CHECK_THROWS_WITH(within(NAN, moved), ContainsSubstring("tolerance"));
}

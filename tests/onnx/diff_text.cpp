// Whether what a cause says points a reader to the edit.
#include "onnx/mutator.hpp"
#include "onnx/text.hpp"

#include <bit>
#include <limits>

using namespace pleach::test;
using onnx::AttributeProto;
using onnx::ModelProto;
using pleach::onnx::Cause;
using pleach::onnx::Diff;

namespace {

// Whether the text before some arrow, back to a space or further, is all that follows it in its
// clause.
bool repeats_itself(const std::string& detail) {
  const std::string text = ' ' + detail + ',';
  for (std::size_t at = 0; (at = text.find(" -> ", at)) != text.npos; ++at) {
    const std::string before = text.substr(0, at);
    for (std::size_t end = at + 4; (end = text.find(',', end)) != text.npos; ++end) {
      if (before.ends_with(text.substr(at + 3, end - at - 3))) return true;
    }
  }
  return false;
}

struct Reporter : Files {
  Diff between(const ModelProto& a, const ModelProto& b) const {
    const pleach::onnx::Document x = document(a);
    const pleach::onnx::Document y = document(b);
    Diff found = diff(x, y);
    INFO(to_string(found));
    CHECK(found.causes.empty() == (hash(x) == hash(y)));
    for (const Cause& cause : found.causes) {
      CHECK_FALSE(repeats_itself(cause.detail));
      if (cause.attribute) CHECK(cause.attribute->a != cause.attribute->b);
    }
    return found;
  }

  std::string text(const std::string& a, const std::string& b) const {
    return to_string(between(parsed(a), parsed(b)));
  }

  Cause only(const ModelProto& a, const ModelProto& b) const {
    const Diff found = between(a, b);
    REQUIRE(found.causes.size() == 1);
    return found.causes.front();
  }

  // The cause between two models whose one attribute `fill` sets, given false and then true.
  template <class Fill>
  Cause of_attribute(const Fill& fill) const {
    const auto model = [&](bool is_edited) {
      ModelProto made = parsed("(float x) => (float y) { y = Op(x) }");
      AttributeProto& attribute = *made.mutable_graph()->mutable_node(0)->add_attribute();
      attribute.set_name("k");
      fill(attribute, is_edited);
      return made;
    };
    return only(model(false), model(true));
  }
};

// Few operators and equal weights, so that many parts are alike.
Builder full_of_twins(Random& random, const std::string& prefix) {
  Builder model;
  Builder::Names values;
  const auto fresh = [&] { return values.emplace_back(prefix + std::to_string(values.size())); };
  for (int at = 0; at < 2; ++at) model.input(fresh(), {2});
  for (int at = 0; at < 3; ++at) model.initializer(fresh(), floats({}, {2}));
  for (int at = 0; at < 6; ++at) {
    const auto any = [&] { return values[random.between(0, std::ssize(values) - 1)]; };
    const Builder::Names inputs{any(), any()};
    model.node(random.between(0, 1) == 0 ? "Mul" : "Pow", inputs, {fresh()});
    if (at % 3 == 0) model.with("taps", pleach::tensor::Integers(30, 1'000'000));
    if (at >= 4) model.output(values.back());
  }
  return model;
}

}  // namespace

TEST_CASE_METHOD(Reporter, "of two readers of equal values, the one that was edited is the cause") {
  const std::string weights =
      "(float[2] x) => (float[2] y) <float a = {2.0}, float b = {2.0}> { p = Mul(x, a)  y = Pow(p, "
      "b) }";
  const std::string tied = edited(weights, "(p, b)", "(p, a)");
  CHECK(text(weights, tied) ==
        "rewired \"y\": Pow input 1 \"b\" -> \"a\"\nthe models differ: 1 cause\n");
  CHECK(text(tied, weights) ==
        "rewired \"y\": Pow input 1 \"a\" -> \"b\"\nthe models differ: 1 cause\n");
  CHECK(only(parsed(weights), parsed(edited(tied, ", float b = {2.0}", ""))).a == "y");
}

TEST_CASE_METHOD(Reporter, "a random rewiring among twins is reported at its node") {
  Random random{1};
  for (int round = 0; round < (is_sanitized ? 20 : 200); ++round) {
    const Builder before = full_of_twins(random, "v");
    Builder after = before;
    const int at = static_cast<int>(random.between(0, 5));
    onnx::NodeProto& node = *after.graph().mutable_node(at);
    node.set_input(round % 2, 'v' + std::to_string(random.between(0, 4 + at)));
    const Diff found = between(before.model, after.model);
    INFO("round " << round << '\n' << to_string(found));
    if (found.causes.empty()) continue;
    REQUIRE(found.causes.size() == 1);
    CHECK(found.causes[0].a == node.output(0));
  }
}

TEST_CASE_METHOD(Reporter, "no cause of any random edits has the same text on both sides") {
  REQUIRE(repeats_itself(R"(Mul input 1 "a" -> "a")"));
  REQUIRE(repeats_itself("Op k [1, 2, ... -> [1, 2, ..., in function \"F\""));
  Random random{2};
  const unsigned rounds = is_sanitized ? 60 : 1000;
  unsigned compared = 0;
  for (unsigned round = 0; round < rounds; ++round) {
    const ModelProto before =
        full_of_twins(random, std::string(round % 2 == 0 ? 1 : 200, 'v')).model;
    ModelProto after = before;
    onnx::GraphProto& graph = *after.mutable_graph();
    if (round % 3 == 0) graph.mutable_input()->SwapElements(0, 1);
    if (round % 5 == 0)
      graph.mutable_node(0)->mutable_attribute(0)->set_ints(static_cast<int>(random.between(0, 29)),
                                                            1);
    if (round % 7 == 0)
      graph.mutable_node(4)->mutable_output(0)->swap(*graph.mutable_node(3)->mutable_output(0));
    for (unsigned edit = 0; edit <= round % 4; ++edit) Mutator{after, 4 * round + edit}.mutate();
    try {
      document(after);
    } catch (const pleach::Error&) {
      continue;  // The edits made it invalid.
    }
    CAPTURE(round);
    between(before, after);
    ++compared;
  }
  CHECK(compared > rounds / 3);
}

TEST_CASE_METHOD(Reporter, "two values of one name are told apart by what makes them") {
  CHECK_THAT(
      text("(float a, float b) => (float y) { y = Sub(a, b) }",
           "(float b, float a) => (float y) { y = Sub(a, b) }"),
      ContainsSubstring(R"(input 0 "a" (the graph's input 0) -> "a" (the graph's input 1))"));
  CHECK_THAT(
      text("(float[2] x) => (float[1] y) { y, z = Split(x) }",
           "(float[2] x) => (float[1] y) { z, y = Split(x) }"),
      ContainsSubstring(R"("y" (output 0 of Split of "x") -> "y" (output 1 of Split of "x"))"));
}

TEST_CASE_METHOD(Reporter, "a long list is shown where it first differs") {
  const Cause one = of_attribute([](AttributeProto& k, bool is_edited) {
    for (int at = 0; at < 20; ++at) k.add_ints(is_edited && at == 16 ? 7 : 1'000'000'000);
  });
  CHECK(one.detail == "Op k[16] 1000000000 -> 7");
  CHECK(one.attribute->b == "[16]: 7");
  CHECK(of_attribute([](AttributeProto& k, bool is_edited) {
          for (int at = 0; at < 100; ++at) k.add_floats(is_edited && at >= 97 ? 0.5F : 1);
        }).detail == "Op k[97] 1.0 -> 0.5, and 2 later elements");
  CHECK(of_attribute([](AttributeProto& k, bool is_edited) {
          for (int at = is_edited ? 0 : 1; at < 100; ++at) k.add_strings("LEAF");
        }).detail == "Op k[99] none -> \"LEAF\", length 99 -> 100");
}

TEST_CASE_METHOD(Reporter, "attributes of any kind that look alike are told apart") {
  CHECK(of_attribute([](AttributeProto& k, bool is_edited) {
          k.set_s(std::string(300, '.') + (is_edited ? 'b' : 'a'));
        }).detail == R"(Op k[from byte 288] "............a" -> "............b")");
  CHECK(of_attribute([](AttributeProto& k, bool is_edited) {
          k.set_type(is_edited ? k.FLOATS : k.INTS);
        }).detail == "Op k integers -> floats");
  CHECK(of_attribute([](AttributeProto& k, bool is_edited) {
          k.set_f(std::bit_cast<float>(is_edited ? 0x7fc00001 : 0x7fc00000));
        }).detail == "Op k nan -> a NaN of other bits");
  const auto table = [](bool is_edited) {
    pleach::tensor::Integers elements(20, 1);
    elements[16] = is_edited ? 3 : 1;
    return to_proto(integers(elements));
  };
  CHECK(of_attribute([&](AttributeProto& k, bool is_edited) {
          *k.mutable_t() = table(is_edited);
        }).detail ==
        "Op k int64[20], 1 of 20 elements differs, by at most 2, first at [16]: 1 -> 3");
  CHECK(of_attribute([&](AttributeProto& k, bool is_edited) {
          k.set_type(k.TENSORS);
          *k.add_tensors() = table(is_edited);
        }).detail == "Op k[0][16] 1 -> 3");
  CHECK_THAT(of_attribute([](AttributeProto& k, bool is_edited) {
               k.set_ref_attr_name("outer");
               k.set_type(is_edited ? k.INT : k.FLOAT);
             }).detail,
             ContainsSubstring("k[byte "));
}

TEST_CASE_METHOD(Reporter, "names that change places get a warning, and are no cause") {
  const std::string model =
      "(float a, float b) => (float y, float z) { y = Sub(a, b)  z = Neg(y) }";
  const Diff swapped =
      between(parsed(model),
              parsed("(float b, float a) => (float y, float z) { y = Sub(b, a)  z = Neg(y) }"));
  CHECK(swapped.causes.empty());
  CHECK_THAT(to_string(swapped), ContainsSubstring("callers who feed by name get other results") &&
                                     !ContainsSubstring("the same"));
  CHECK_THAT(json(swapped), ContainsSubstring(R"("warning": "names have changed places)"));
  CHECK_THAT(text(model, "(float b, float c) => (float y, float z) { y = Sub(b, c)  z = Exp(y) }"),
             ContainsSubstring("feed by name"));
  CHECK_THAT(text(model, "(float a, float b) => (float z, float y) { z = Sub(a, b)  y = Neg(z) }"),
             ContainsSubstring("read outputs by name"));
  CHECK_THAT(text(model, "(float y, float c) => (float a, float z) { a = Sub(y, c)  z = Neg(a) }"),
             ContainsSubstring("the models are the same"));
}

#include "onnx/text.hpp"

using namespace pleach::test;
using Catch::Matchers::StartsWith;
using onnx::ModelProto;
using pleach::onnx::Shown;

TEST_CASE_METHOD(Files, "a model is shown after what its file says of it, and what it holds") {
  ModelProto model = parsed(
      "(float[2] x) => (float[2] y) <float[2] w = {1.0, 2.0}> { a = Add(x, w)  b = Relu(a)  y = "
      "Relu(b) }");
  model.set_producer_name("maker");
  model.set_producer_version("1.2");
  model.add_metadata_props()->set_key("licence");
  model.mutable_metadata_props(0)->set_value("MIT\n\x1b");
  CHECK(show(document(model)).text ==
        "IR version: 8\n"
        "opsets: ai.onnx 13, custom 1\n"
        "producer: \"maker\" 1.2\n"
        "metadata licence: \"MIT\\n\\x1b\"\n"
        "operators: 2 Relu, 1 Add\n"
        "size: 3 nodes, 8 bytes in 1 weight\n\n" +
            to_string(document(model)));
}

TEST_CASE_METHOD(Files, "a type error is marked at its node, and not at those that read it") {
  const pleach::onnx::Document model = document(parsed(
      "(float[2] a, float[3] b) => (float[2] y) { c = Add(a, b)  d = Mul(a, b)  y = Sub(c, d) }"));
  const Shown shown = show(model);
  REQUIRE(shown.type_errors.size() == 2);
  CHECK_THAT(shown.type_errors[1], StartsWith("Mul node that gives \"d\": "));
  CHECK_THAT(shown.text, ContainsSubstring("c = Add(a, b) : ?  <- type error: ") &&
                             ContainsSubstring("y = Sub(c, d) : float32[2]\n"));
  CHECK_THAT(show(model, Shown::Format::dot).text, ContainsSubstring("type error: "));
  CHECK_THROWS_WITH(to_string(model), shown.type_errors[0]);
  CHECK_THROWS_WITH(graphviz(model), shown.type_errors[0]);
}

TEST_CASE_METHOD(Files, "a picture has the file's names as text, and arrows that follow the data") {
  ModelProto model = parsed("(float[2] x) => (float[2] y) { a = Relu(x)  y = Sub(x, a) }");
  model.mutable_graph()->mutable_node(0)->set_name("<b>\\N&\n");
  CHECK_THAT(graphviz(document(model)),
             ContainsSubstring("n0 [label=<<b>input</b><br/>x<") &&
                 ContainsSubstring(R"(n1 [label=<<b>Relu</b><br/>&lt;b&gt;\\N&amp;\\n<)") &&
                 ContainsSubstring("n3 [label=<<b>output</b><br/>y<") &&
                 ContainsSubstring("n0 -> n1 ") && ContainsSubstring("n1 -> n2 [label=< 1: a>]") &&
                 ContainsSubstring("n2 -> n3 [label=< y>]"));
}

#include <pleach/onnx/diff.hpp>
#include <pleach/onnx/hash.hpp>

#include "onnx/builder.hpp"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

using namespace pleach::test;
using pleach::onnx::Cause;
using pleach::onnx::Diff;
using Kind = Cause::Kind;
using Names = Builder::Names;

namespace {

struct Differ {
  Scratch scratch;

  Diff diff(const Builder& a, const Builder& b) {
    const auto x = pleach::onnx::read_document(scratch.write("a.onnx", a.bytes()));
    const auto y = pleach::onnx::read_document(scratch.write("b.onnx", b.bytes()));
    Diff found = pleach::onnx::diff(x, y);
    CHECK(found.causes.empty() == (pleach::onnx::hash(x) == pleach::onnx::hash(y)));
    return found;
  }

  Cause only(const Builder& a, const Builder& b) {
    const Diff found = diff(a, b);
    INFO(to_string(found));
    REQUIRE(found.causes.size() == 1);
    return found.causes.front();
  }

  std::string line(const Builder& a, const Builder& b) {
    const std::string text = to_string(Diff{{only(a, b)}, {}});
    return text.substr(0, text.find('\n'));
  }
};

Builder x_to_y(int opset = 13) { return Builder{opset}.input("x", {2}).output("y"); }

Builder chain(const Names& operators) {
  Builder model = Builder{}.input("v0", {2});
  for (std::size_t at = 0; at < operators.size(); ++at) {
    model.node(operators[at], {"v" + std::to_string(at)}, {"v" + std::to_string(at + 1)});
  }
  return model.output("v" + std::to_string(operators.size()));
}

Builder weighted(float last, const std::string& name = "w") {
  return x_to_y()
      .initializer(name, floats({2}, {1, last}))
      .node("Add", {"x", name}, {"sum"})
      .node("Mul", {"sum", name}, {"y"});
}

Builder raw(int type, std::int64_t count, const std::string& bytes) {
  Builder model = weighted(0);
  onnx::TensorProto& tensor = *model.graph().mutable_initializer(0);
  tensor.set_data_type(type);
  tensor.set_dims(0, count);
  tensor.set_raw_data(bytes);
  return model;
}

onnx::AttributeProto& add_attribute(Builder& model, const std::string& name) {
  onnx::AttributeProto& attribute = *model.graph().mutable_node()->rbegin()->add_attribute();
  attribute.set_name(name);
  return attribute;
}

// A random graph, and edits to it that are too far apart to be explained in another way.
class Edited {
 public:
  explicit Edited(unsigned seed) : random_{seed} {
    for (int at = 0; at < size; ++at) add_node(at);
    after_ = before_;
    for (int at = 6; at < size - 4; at += 12) {
      if (pick(3) > 0) edit(at + pick(3));
    }
  }

  Builder before() { return write(before_, "a."); }
  Builder after() { return write(after_, "b."); }
  Builder before_renamed() { return write(before_, "b."); }

  std::multiset<std::string> expected;

  static std::string key(Kind kind, const std::string& a, const std::string& b) {
    return std::to_string(static_cast<int>(kind)) + ' ' + a + ' ' + b;
  }

 private:
  static constexpr int size = 60;

  struct Step {
    std::string op;
    Names inputs;
    std::string output;
    float weight = 0;
    std::int64_t axis = 0;
  };

  int pick(int count) { return static_cast<int>(random_.between(0, count - 1)); }
  static std::string value(int at) { return at < 0 ? "x" : "v" + std::to_string(at); }

  void add_node(int at) {
    Step step{Names{"Relu", "Exp", "Softmax", "Mul", "MatMul", "Add"}[pick(6)],
              {value(at - 1)},
              value(at)};
    if (step.op == "Add") step.inputs.push_back(value(at - 2 - pick(3)));
    if (step.op.starts_with('M')) step.weight = static_cast<float>(at + 1);
    if (step.op == "Softmax") step.axis = 1;
    before_.push_back(step);
  }

  void redirect(const std::string& from, const std::string& to) {
    for (Step& step : after_) std::replace(step.inputs.begin(), step.inputs.end(), from, to);
  }

  void edit(int at) {
    Step& step = after_[at];
    const std::string name = step.output;
    const auto changed = [&](Kind kind, const std::string& part) {
      expected.insert(key(kind, "a." + part, "b." + part));
    };
    const int choice = pick(4);
    if (choice == 0) {
      insert_after(at);
    } else if (choice == 1) {
      step.op = step.inputs.size() == 2 || step.weight != 0 ? "Div" : "Tanh";
      step.axis = 0;
      changed(Kind::operator_replaced, name);
    } else if (step.weight != 0 && choice == 2) {
      step.weight += 0.5F;
      changed(Kind::weight_changed, name + "w");
    } else if (step.weight != 0) {
      redirect(name, std::string{step.inputs[0]});
      step.op.clear();
      expected.insert(key(Kind::operator_removed, "a." + name, ""));
    } else if (step.axis != 0) {
      step.axis = 2;
      changed(Kind::attribute_changed, name);
    } else if (step.op == "Add") {
      step.inputs[1] = value(at - 5);
      changed(Kind::rewired, name);
    }
  }

  // Before all the readers of a value, or only the next.
  void insert_after(int at) {
    const int count = 1 + pick(3);
    const auto name = [&](int index) { return value(at) + std::string(index, '+'); };
    if (pick(2) == 0) {
      redirect(name(0), name(count));
    } else {
      after_[at + 1].inputs[0] = name(count);
    }
    for (int index = 1; index <= count; ++index) {
      const bool has_weight = pick(2) == 0;
      after_.push_back({has_weight ? "Mul" : "Neg",
                        {name(index - 1)},
                        name(index),
                        has_weight ? static_cast<float>(-at - index) : 0});
      expected.insert(key(Kind::operator_inserted, "", "b." + name(index)));
    }
  }

  Builder write(std::vector<Step> steps, const std::string& prefix) {
    for (int at = static_cast<int>(steps.size()); at > 1; --at) {
      std::swap(steps[at - 1], steps[pick(at)]);
    }
    Builder model = Builder{}.input(prefix + "x", {2}).output(prefix + value(size - 1));
    for (Step& step : steps) {
      if (step.op.empty()) continue;
      if (step.weight != 0) {
        step.inputs.push_back(step.output + "w");
        model.initializer(prefix + step.inputs.back(), floats({1}, {step.weight}));
      }
      for (std::string& input : step.inputs) input.insert(0, prefix);
      model.node(step.op, step.inputs, {prefix + step.output});
      if (step.axis != 0) model.with("axis", step.axis);
    }
    return model;
  }

  Random random_;
  std::vector<Step> before_;
  std::vector<Step> after_;
};

}  // namespace

TEST_CASE_METHOD(Differ, "renamed inputs and outputs are mentioned and not counted") {
  const Diff found = diff(chain({"Relu"}), x_to_y().node("Relu", {"x"}, {"y"}));
  CHECK(to_string(found) ==
        "input renamed \"v0\" -> \"x\" (not counted)\n"
        "output renamed \"v1\" -> \"y\" (not counted)\n"
        "the models are the same\n");
  CHECK(diff(chain({"Exp"}), x_to_y().node("Relu", {"x"}, {"y"})).renames.size() == 2);
}

TEST_CASE_METHOD(Differ, "a changed weight is one cause however it is held and read") {
  CHECK(line(weighted(2), weighted(2.5, "v")) ==
        R"(weight changed "w" -> "v": float32[2], 1 of 2 elements differs, by at most 0.5)");
  CHECK(only(weighted(2).input("w", {2}), weighted(3).input("w", {2})).kind ==
        Kind::weight_changed);
  CHECK(line(weighted(2), raw(onnx::TensorProto::INT8, 1, "a")) ==
        R"(weight changed "w": float32[2] -> int8[1])");

  const auto constant = [](float last) {
    Builder model = weighted(last).node("Constant", {}, {"w"});
    *add_attribute(model, "value").mutable_t() = model.graph().initializer(0);
    model.graph().clear_initializer();
    return model;
  };
  CHECK(only(constant(2), constant(5)).elements->largest_difference == 3);
  CHECK(line(constant(2), weighted(2)) == R"(operator replaced "w": Constant -> initializer)");
  CHECK(only(weighted(2), weighted(2).input("w", {2})).kind == Kind::input_added);
}

TEST_CASE_METHOD(Differ, "a change is measured in every element type") {
  using namespace std::string_literals;
  using Type = onnx::TensorProto;
  const auto gap = [&](int type, std::int64_t count, const std::string& a, const std::string& b) {
    const Cause cause = only(raw(type, count, a), raw(type, count, b));
    CHECK(cause.elements.value().differing == 1);
    return cause.elements->largest_difference.value();
  };
  CHECK(gap(Type::FLOAT16, 1, "\x00\x3c"s, "\x00\xc1"s) == 3.5);
  CHECK(gap(Type::FLOAT16, 1, "\x00\x00"s, "\x01\x00"s) == 0x1p-24);
  CHECK(std::isinf(gap(Type::FLOAT16, 1, "\x00\x3c"s, "\x00\x7c"s)));
  CHECK(gap(Type::BFLOAT16, 1, "\x80\x3f"s, "\x40\x40"s) == 2);
  CHECK(gap(Type::INT8, 2, "\x80\x01", "\x7f\x01") == 255);
  CHECK(gap(Type::UINT8, 2, "\x80\x01", "\x7f\x01") == 1);
  CHECK(gap(Type::INT64, 1, "\0\0\0\0\0\0\0\x70"s, "\1\0\0\0\0\0\0\x70"s) == 1);
  CHECK(gap(Type::COMPLEX64, 1, std::string(8, 0), "\0\0\x40\x40\0\0\x80\x40"s) == 5);
  constexpr int float8e4m3fn = 17;
  constexpr int int4 = 22;
  CHECK(gap(float8e4m3fn, 1, "\x00"s, "\x7e") == 448);
  CHECK(gap(int4, 2, "\x81", "\x71") == 15);
}

TEST_CASE_METHOD(Differ, "a changed attribute has both values, of which one may be a default") {
  const auto node = [](const std::string& op) { return x_to_y().node(op, {"x"}, {"y"}); };
  CHECK(line(node("Softmax"), node("Softmax").with("axis", 0)) ==
        R"(attribute changed "y": Softmax axis -1 -> 0)");
  CHECK(line(node("MaxPool").with("strides", {2, 2}), node("MaxPool").with("strides", {1, 1})) ==
        R"(attribute changed "y": MaxPool strides [2, 2] -> [1, 1])");
  CHECK(only(node("Relu"), node("Relu").with("odd", 1)).attribute.value().a.empty());
}

TEST_CASE_METHOD(Differ, "an edit in a long chain of one operator is one cause") {
  const Names plain(600, "Relu");
  for (const int at : {0, 1, 300, 599}) {
    Names longer = plain;
    longer.insert(longer.begin() + at, "Tanh");
    Names replaced = plain;
    replaced[at] = "Tanh";
    const std::string name = "\"v" + std::to_string(at + 1) + '"';
    CHECK(line(chain(plain), chain(longer)) == "operator inserted " + name + ": Tanh");
    CHECK(line(chain(longer), chain(plain)) == "operator removed " + name + ": Tanh");
    CHECK(line(chain(plain), chain(replaced)) == "operator replaced " + name + ": Relu -> Tanh");
  }
  CHECK(only(chain(plain), chain(Names(601, "Relu"))).kind == Kind::operator_inserted);
}

TEST_CASE_METHOD(Differ, "a node that reads other values is rewired") {
  const auto reading = [](const std::string& op, const Names& inputs) {
    return x_to_y().node("Exp", {"x"}, {"p"}).node("Neg", {"x"}, {"q"}).node(op, inputs, {"y"});
  };
  CHECK(line(reading("Sub", {"p", "q"}), reading("Sub", {"q", "p"})) ==
        R"(rewired "y": Sub input 0 "p" -> "q", input 1 "q" -> "p")");
  CHECK(line(reading("Sum", {"p", "q"}), reading("Sum", {"p", "x", "q"})) ==
        R"(rewired "y": Sum input 1 none -> "x")");
  CHECK(only(reading("Sub", {"p", "q"}), reading("Sub", {"p", "p"})).kind == Kind::rewired);
}

TEST_CASE_METHOD(Differ, "inputs, outputs and opsets are causes") {
  const auto relu = [](Builder start) { return start.node("Relu", {"x"}, {"y"}); };
  const Builder base = relu(x_to_y());
  CHECK(line(base, relu(Builder{}.input("x", {-1}).output("y"))) ==
        R"(input changed "x": float32[2] -> float32[batch])");
  CHECK(line(base, relu(Builder{}.input("z", {2}).input("x", {2}).output("y"))) ==
        R"(input added "z": float32[2])");
  CHECK(only(relu(Builder{}.input("x", {2}).output("x").output("y")), base).a == "x");
  CHECK(only(base, relu(Builder{}.input("x", {2}).output("x"))).kind == Kind::output_changed);
  CHECK(line(base, relu(x_to_y(14))) == R"(opset changed "ai.onnx": 13 -> 14)");
}

TEST_CASE_METHOD(Differ, "what nothing reads is compared too") {
  const auto spare = [](float value) { return weighted(2).initializer("u", floats({}, {value})); };
  const auto dead = [](const std::string& op) { return weighted(2).node(op, {"sum"}, {"d"}); };
  CHECK(line(weighted(2), spare(1)) == R"(weight added "u": float32[], unused)");
  CHECK(only(spare(1), spare(2)).kind == Kind::weight_changed);
  CHECK(line(dead("Exp"), weighted(2)) == R"(operator removed "d": Exp, unused)");
  CHECK(only(dead("Exp"), dead("Neg")).kind == Kind::operator_replaced);
}

TEST_CASE_METHOD(Differ, "a cause within a subgraph or a function says where it is") {
  const auto branching = [](const std::string& op) {
    Builder model = x_to_y().node("If", {"x"}, {"y"});
    *add_attribute(model, "then_branch").mutable_g() =
        Builder{}.node(op, {"x"}, {"t"}).output("t").graph();
    *add_attribute(model, "else_branch").mutable_g() =
        Builder{}.node("Neg", {"x"}, {"e"}).output("e").graph();
    return model;
  };
  CHECK(line(branching("Exp"), branching("Neg")) ==
        R"(operator replaced "t": Exp -> Neg, in then_branch of If node that gives "y")");

  const auto defining = [](const std::string& op) {
    Builder model = chain({"Relu"});
    onnx::FunctionProto& function = *model.model.add_functions();
    function.set_name("F");
    function.add_input("v0");
    function.add_output("v1");
    *function.mutable_node() = chain({op}).graph().node();
    return model;
  };
  CHECK(line(defining("Exp"), defining("Neg")) ==
        R"(operator replaced "v1": Exp -> Neg, in function "F")");
  CHECK(only(chain({"Relu"}), defining("Neg")).kind == Kind::function_added);
}

TEST_CASE_METHOD(Differ, "any name and any difference give valid JSON and safe text") {
  const std::string name = "\x1b\"\\\n\xc3\xa9\xc2\x85\xe2\x80\xa8\xf0\x9f\x8c\xb3";
  const Diff found =
      diff(weighted(2, name + "\xff\xed\xa0\x80\xc0\xaf\xf4\x90\x80\x80\xe2\x80"),
           weighted(std::numeric_limits<float>::quiet_NaN()).initializer("u", floats({}, {1})));
  google::protobuf::Struct parsed;
  INFO(json(found));
  REQUIRE(google::protobuf::util::JsonStringToMessage(json(found), &parsed).ok());
  CHECK_FALSE(parsed.fields().at("equal").bool_value());
  const auto& causes = parsed.fields().at("causes").list_value();
  const auto& first = causes.values(0).struct_value().fields();
  CHECK(first.at("kind").string_value() == "weight_changed");
  CHECK(first.at("a").string_value() ==
        name + R"(\xff\xed\xa0\x80\xc0\xaf\xf4\x90\x80\x80\xe2\x80)");
  CHECK(first.at("elements").struct_value().fields().at("largest_difference").string_value() ==
        "NaN");
  CHECK(causes.values(1).struct_value().fields().at("a").has_null_value());
  CHECK(to_string(found).find_first_of("\x1b\xff") == std::string::npos);
  CHECK(json(Diff{}) == "{\"equal\": true, \"causes\": [], \"renames\": []}\n");
}

TEST_CASE_METHOD(Differ, "random edits to a scrambled graph are found, and nothing else") {
  for (unsigned seed = 0; seed < (is_sanitized ? 30 : 100); ++seed) {
    Edited graphs{seed};
    const Diff found = diff(graphs.before(), graphs.after());
    std::multiset<std::string> keys;
    for (const Cause& cause : found.causes) keys.insert(Edited::key(cause.kind, cause.a, cause.b));
    INFO("seed " << seed << '\n' << to_string(found));
    CHECK(keys == graphs.expected);
    if (seed % 10 == 0) CHECK(diff(graphs.before(), graphs.before_renamed()).causes.empty());
  }
}

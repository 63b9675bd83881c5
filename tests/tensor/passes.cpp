#include <pleach/inspect/text.hpp>
#include <pleach/rewrite/rewrite.hpp>

#include "tensor/programs.hpp"

using namespace pleach::tensor;
using namespace pleach::test;
using pleach::Ref;

namespace {

const Names all_passes = {"InferType", "CanonicalizeOps", "FoldConstants", "Simplify"};

}  // namespace

TEST_CASE_METHOD(Compiler, "InferType returns its input, or names the path from the function") {
  const Ref<Function> sound = program({relu(input({2}))});
  CHECK(run({"InferType"}, sound) == sound);
  CHECK_THROWS_WITH(run({"InferType"}, program({scalar(1), relu(input({2}) * input({3}, "y"))})),
                    ContainsSubstring("Mul(float32[2], float32[3]) at outputs[1].inputs[0]"));
  CHECK_THROWS_WITH(pleach::Pipeline{{"InferType"}}.run(engine, scalar(1)),
                    ContainsSubstring("must be Function"));
}

TEST_CASE_METHOD(Compiler, "CanonicalizeOps turns bias_add into a broadcast, at any axis") {
  const Expr x = input({symbol(nodes, "N"), 3, 3, 3});
  const Expr b = input({3}, "b");
  for (std::int64_t axis = -4; axis < 4; ++axis) {
    const auto added = static_cast<std::size_t>((7 - axis) % 4);
    const Expr result = after("CanonicalizeOps", bias_add(x, b, axis));
    CHECK(result == x + (added == 0 ? b : expand_dims(b, 1, added)));
    CHECK(type(result) == type(bias_add(x, b, axis)));
  }
  CHECK(after("CanonicalizeOps", bias_add(b, b, 0)) == b + b);
  CHECK(after("CanonicalizeOps", bias_add(bias_add(x, b, 2), b, -1)) == x + expand_dims(b, 1) + b);
  CHECK(keeps("CanonicalizeOps", bias_add(variable(nodes, "u", {.ranked = false}), b, 1)));
  CHECK_THROWS_WITH(after("CanonicalizeOps", bias_add(x, b, 4)), ContainsSubstring("out of range"));
}

TEST_CASE_METHOD(Compiler, "CanonicalizeOps runs from level 3, after InferType") {
  pleach::Pipeline pipeline{.passes = {"CanonicalizeOps"}, .level = 2};
  CHECK(pipeline.schedule(standard_passes()).empty());
  pipeline.level = 3;
  CHECK(pipeline.schedule(standard_passes()).at(0).name == "InferType");
}

TEST_CASE_METHOD(Compiler, "FoldConstants computes what no input reaches") {
  const Expr x = input({1});
  CHECK(after("FoldConstants", x + relu(scalar(2) * scalar(3))) == x + scalar(6));
  const std::vector<Expr> parts = split(fixed({2}, {1, 2}), 0, {1, 1});
  CHECK(run({"FoldConstants"}, program({parts[0], x + parts[1], parts[0] - parts[1]}))->outputs ==
        std::vector{fixed({1}, {1}), x + fixed({1}, {2}), fixed({1}, {-1})});
  CHECK(keeps("FoldConstants", relu(nodes.make<Variable>("w", Type{}, floats({}, {1})))));
}

TEST_CASE_METHOD(Compiler, "FoldConstants makes no constant that is large and new") {
  const Expr row = constant(nodes, Random{1}.tensor({100'000}));
  CHECK(pleach::is<Constant>(after("FoldConstants", expand_dims(row, 1))));
  const auto sum = pleach::as<Operation>(after("FoldConstants", expand_dims(row, 1) + row));
  REQUIRE(sum);
  CHECK(pleach::is<Constant>(sum->inputs[0]));
}

TEST_CASE_METHOD(Compiler, "Simplify removes what changes nothing") {
  const Expr x = input({2, 2});
  CHECK(after("Simplify", scalar(-0.0F) + fixed({2}, {1, 1}) * (x - scalar(0))) == x);
  CHECK(after("Simplify", relu(relu(x) * scalar(1))) == relu(x));
  CHECK(after("Simplify", reshape(reshape(x, {4}), {1, 4})) == reshape(x, {1, 4}));
  CHECK(after("Simplify", reshape(reshape(x, {4}), {2, -1})) == x);
  const Expr count = variable(nodes, "count", {ElementType::int64, {1}});
  CHECK(after("Simplify", count + constant(nodes, integers({0}))) == count);
}

TEST_CASE_METHOD(Compiler, "Simplify leaves algebra that is false for floats or shapes") {
  const Expr x = input({2});
  const Expr ones = fixed({2}, {1, 1});
  CHECK(keeps("Simplify", x + scalar(0)));
  CHECK(keeps("Simplify", x - scalar(-0.0F)));
  CHECK(keeps("Simplify", scalar(0) - x));
  CHECK(keeps("Simplify", x * scalar(0)));
  CHECK(keeps("Simplify", x - x));
  CHECK(keeps("Simplify", x * fixed({1, 1}, {1})));
  CHECK(keeps("Simplify", input({1}) * ones));
  CHECK(keeps("Simplify", input({symbol(nodes, "N")}) * ones));
  CHECK(keeps("Simplify", variable(nodes, "u", {.ranked = false}) * ones));
  CHECK(keeps("Simplify", reshape(reshape(input({2, 3}), {3, 2}), {0, 1, -1})));
}

TEST_CASE_METHOD(Compiler, "passes follow the definitions of operators") {
  const Expr product = input({}) * scalar(1);
  const Expr biased = bias_add(input({1}), fixed({1}, {1}), 0);
  CHECK(after("FoldConstants", scalar(2) * scalar(3)) == scalar(6));
  CHECK_FALSE(keeps("Simplify", product));
  CHECK_FALSE(keeps("CanonicalizeOps", biased));

  engine.set<Definition>("Mul", standard_operators().at("Sub"));
  engine.set<Definition>("Add", standard_operators().at("Sub"));
  CHECK(after("FoldConstants", scalar(2) * scalar(3)) == scalar(-1));
  CHECK(keeps("Simplify", product));
  CHECK(keeps("CanonicalizeOps", biased));
}

TEST_CASE_METHOD(Compiler, "no pass folds, merges or repeats a random draw") {
  static int draws = 0;
  engine.set<Definition>("Draw",
                         Operator{.name = "Draw",
                                  .type_rule = [](const Operands&) { return std::vector<Type>(1); },
                                  .kernel =
                                      [](const Operands&, Results& out) {
                                        out.elements<float>()[0] = static_cast<float>(++draws);
                                      },
                                  .is_pure = false});
  const auto draw = [&](const Expr& operand) -> Expr {
    return with(call("Draw", {operand}), &Operation::identity, nodes.fresh());
  };
  // The operands differ only until they are simplified or folded.
  const Expr r1 = draw(scalar(2) * scalar(1));
  const Expr r2 = draw(scalar(2));

  for (const std::string& pass : all_passes) {
    const int before = draws;
    const std::vector<Expr> outputs = run({pass}, program({r1 - r2, r1 - r1}))->outputs;
    CHECK(draws == before);
    CHECK(value(outputs[0]) != floats({}, {0}));
    CHECK(value(outputs[1]) == floats({}, {0}));
    CHECK_THROWS_WITH(after(pass, call("Draw", {r1})), ContainsSubstring("needs an identity"));
    CHECK_THROWS_WITH(after(pass, call("Odd", {r1})), ContainsSubstring("no operator"));
  }
}

TEST_CASE_METHOD(Compiler, "after an edit, a pipeline works only along the edit") {
  const Expr x = input({2, 2});
  const auto tree = [&](float first) {
    std::vector<Expr> level(512);
    for (std::size_t index = 0; index < level.size(); ++index) {
      const float bias = index == 0 ? first : static_cast<float>(index);
      level[index] = bias_add(x * scalar(1), fixed({2}, {bias, 0}), 0);
    }
    for (std::size_t width = level.size() / 2; width > 0; width /= 2) {
      for (std::size_t at = 0; at < width; ++at) level[at] = level[2 * at] + level[2 * at + 1];
    }
    return program({level.front()});
  };
  const auto work = [&](const Ref<Function>& function) {
    const pleach::Counters before = engine.counters();
    run(all_passes, function);
    const pleach::Counters done = engine.counters() - before;
    return done.runs + done.rechecks;
  };
  const std::uint64_t from_scratch = work(tree(-1));
  CHECK(work(tree(-1)) == 0);
  CHECK(work(tree(-2)) * 50 < from_scratch);
}

TEST_CASE_METHOD(RandomPrograms, "random programs keep their bits and types through every pass") {
  std::map<std::string, int> changed;
  for (int round = 0; round < 150; ++round) {
    const Ref<Function> original = next();
    const std::string text = pleach::graph_text(original);
    CAPTURE(text);
    const auto check_alike = [&](const Ref<Function>& result) {
      REQUIRE(result->inputs == original->inputs);
      for (std::size_t index = 0; index < original->outputs.size(); ++index) {
        REQUIRE(value(result->outputs.at(index)) == value(original->outputs[index]));
        REQUIRE(type(result->outputs.at(index)) == type(original->outputs[index]));
      }
    };
    for (const std::string& pass : all_passes) {
      const Ref<Function> result = run({pass}, original);
      check_alike(result);
      REQUIRE(run({pass}, result) == result);
      changed[pass] += result == original ? 0 : 1;
    }
    check_alike(run(all_passes, original));
    REQUIRE(pleach::graph_text(original) == text);
  }
  CHECK(changed["InferType"] == 0);
  for (const char* pass : {"CanonicalizeOps", "FoldConstants", "Simplify"})
    CHECK(changed[pass] > 30);
}

TEST_CASE_METHOD(Compiler, "Replacing one output of an operation leaves its others alone") {
  const std::vector<Expr> parts = split(input({2}), 0, {1, 1});
  const auto replaced = pleach::replace(program(parts), parts[0], scalar(0));
  CHECK(replaced->outputs == std::vector{scalar(0), parts[1]});
}

TEST_CASE_METHOD(Compiler, "FoldConstants resolves an If whose condition is known") {
  const Expr x = input({2});
  const auto choice = call("If",
                           {constant(nodes, Tensor::of<bool>({}, {false})), x + input({3}, "y"), x,
                            relu(x), scalar(2) * scalar(3)},
                           {}, 2);
  CHECK(run({"FoldConstants"}, program({output(choice, 0), output(choice, 1)}))->outputs ==
        std::vector{relu(x), scalar(6)});
}

TEST_CASE_METHOD(Compiler, "passes leave alone what fails in a branch that may not be taken") {
  const Expr open = variable(nodes, "c", {ElementType::boolean, {}});
  const Expr x = input({2});
  const Expr pair = fixed({2}, {1, 2});
  const Expr beyond = call("Gather", {pair, constant(nodes, integers(Integers(100, 5)))});
  for (const Expr& failing :
       {beyond, reshape(pair, {3}) * scalar(1), bias_add(x, x, 7),
        Expr{call("Reshape", {reshape(x, {2}), pair})}, Expr{call("Odd", {pair})}}) {
    CHECK(keeps("FoldConstants", call("If", {open, x, failing})));
    CHECK(keeps("CanonicalizeOps", call("If", {open, x, failing})));
    CHECK(pleach::is<Operation>(after("Simplify", call("If", {open, x, failing}))));
  }
}

#include "tensor/arena.hpp"
#include "tensor/choices.hpp"

#include <pleach/query/parallel.hpp>

#include <algorithm>
#include <barrier>
#include <utility>

using namespace pleach;
using namespace pleach::tensor;
using namespace pleach::test;

namespace {

using Names = std::vector<std::string>;

// An engine that keeps a log of the operators that it runs.
struct Recorder {
  Factory nodes;
  Engine engine{nodes};
  Names log;

  Recorder() {
    engine.observe([this](const QueryCall& call) {
      if (const auto* keys = call.keys<compute>()) log.push_back(std::get<0>(*keys)->name);
    });
  }

  Expr input(const std::string& name, const Tensor& value) {
    engine.set<Feed>(name, value);
    return variable(nodes, name, type_of(value));
  }

  // What has run since the last time of asking, by name.
  Names ran() {
    std::sort(log.begin(), log.end());
    return std::exchange(log, {});
  }
};

Operator negation(const std::string& name) {
  return {.name = name,
          .type_rule = [](const Operands& in) { return std::vector{in.type(0)}; },
          .kernel =
              [](const Operands& in, Results& out) {
                const auto x = in[0].elements<float>();
                std::transform(x.begin(), x.end(), out.elements<float>().begin(), std::negate{});
              }};
}

}  // namespace

TEST_CASE_METHOD(Recorder, "equal expressions are one node") {
  const Expr x = input("x", floats({2}, {1, 2}));
  CHECK(relu(x + constant(nodes, floats({}, {0}))) == relu(x + constant(nodes, floats({}, {0}))));
  CHECK(constant(nodes, floats({}, {0.0F})) != constant(nodes, floats({}, {-0.0F})));
  CHECK(conv(x, x, {{"group", 1}}) != conv(x, x, {{"group", 2}}));
}

TEST_CASE_METHOD(Recorder, "a network gives the value of its formula") {
  const Expr x = input("x", floats({1, 1, 5}, {1, 2, 4, 0, 7}));
  const Expr w = constant(nodes, floats({1, 1, 2}, {-1, 1}));
  const Expr features = max_pool(relu(conv(x, w) + constant(nodes, floats({}, {1}))), {2},
                                 {{"strides", Integers{2}}});
  const Expr y = matmul(reshape(features, {-1}), constant(nodes, floats({2}, {10, 1})));
  CHECK(engine.get<evaluate>(y) == floats({}, {38}));
}

TEST_CASE_METHOD(Recorder, "an edit recomputes only what it reaches") {
  const Expr x = input("x", floats({1}, {2}));
  const Expr w = input("w", floats({1}, {3}));
  const Expr b = input("b", floats({}, {1}));
  const Expr y = relu(matmul(x, w)) + b;
  CHECK(engine.get<evaluate>(y) == floats({}, {7}));
  CHECK(ran() == Names{"Add", "MatMul", "Relu"});

  engine.set<Feed>("b", floats({}, {2}));
  CHECK(engine.get<evaluate>(y) == floats({}, {8}));
  CHECK(ran() == Names{"Add"});

  engine.set<Feed>("x", floats({1}, {2}));
  CHECK(engine.get<evaluate>(y) == floats({}, {8}));
  CHECK(ran().empty());
}

TEST_CASE_METHOD(Recorder, "an edit stops where a tensor comes out the same") {
  const Expr y = relu(input("x", floats({}, {-1}))) + constant(nodes, floats({}, {5}));
  engine.get<evaluate>(y);
  ran();
  engine.set<Feed>("x", floats({}, {-2}));
  CHECK(engine.get<evaluate>(y) == floats({}, {5}));
  CHECK(ran() == Names{"Relu"});
}

TEST_CASE_METHOD(Recorder, "the outputs of one operation are computed together") {
  const Expr x = input("x", floats({1, 1, 3}, {1, 3, 2}));
  const auto pool = call("MaxPool", {x}, {{"kernel_shape", Integers{3}}}, 2);
  CHECK(engine.get<evaluate>(output(pool, 0)) == floats({1, 1, 1}, {3}));
  CHECK(engine.get<evaluate>(output(pool, 1)) == Tensor::of<std::int64_t>({1, 1, 1}, {1}));
  CHECK(ran() == Names{"MaxPool"});
  CHECK_THROWS_WITH(output(pool, 2), ContainsSubstring("with 2 outputs"));
}

TEST_CASE_METHOD(Recorder, "replacing an operator recomputes what used it") {
  const Expr x = input("x", floats({}, {2}));
  const Expr y = relu(x + x);
  CHECK(engine.get<evaluate>(y) == floats({}, {4}));
  ran();

  engine.set<Definition>("Relu", negation("Relu"));
  CHECK(engine.get<evaluate>(y) == floats({}, {-4}));
  CHECK(ran() == Names{"Relu"});

  engine.set<Definition>("Relu", negation("Relu"));
  CHECK(engine.get<evaluate>(y) == floats({}, {-4}));
  CHECK(ran().empty());

  engine.erase<Definition>("Relu");
  CHECK(engine.get<evaluate>(y) == floats({}, {4}));
}

TEST_CASE_METHOD(Recorder, "an operator can be defined after it is first missed") {
  const Expr y = call("Negate", {input("x", floats({}, {2}))});
  CHECK_THROWS_WITH(engine.get<evaluate>(y), ContainsSubstring("no operator \"Negate\""));
  engine.set<Definition>("Negate", negation("Negate"));
  CHECK(engine.get<evaluate>(y) == floats({}, {-2}));
}

TEST_CASE_METHOD(Recorder, "an operator that breaks its contract is reported") {
  const Expr y = call("Odd", {input("x", floats({}, {2}))});
  Operator odd = negation("Odd");
  const auto refused = [&](const std::string& cause) {
    engine.set<Definition>("Odd", odd);
    CHECK_THROWS_WITH(engine.get<evaluate>(y), ContainsSubstring(cause));
  };
  odd.kernel = [](const Operands&, Results&) {};
  refused("did not write output 0");
  odd.kernel = [](const Operands& in, Results& out) {
    out.share(in[0]);
    out.elements<float>();
  };
  refused("read-only");
  odd.type_rule = [](const Operands&) { return std::vector{Type{.ranked = false}}; };
  refused("left the shape");
  odd.type_rule = [](const Operands&) { return std::vector<Type>{}; };
  refused("0 types for 1 output");
  odd.type_rule = nullptr;
  refused("needs a type rule");
}

TEST_CASE_METHOD(Recorder, "a variable takes any value that fits its type") {
  const Expr x = variable(nodes, "x", {ElementType::float32, {symbol(nodes, "N"), 2}});
  CHECK_THROWS_AS(engine.get<evaluate>(x), MissingInput);
  engine.set<Feed>("x", floats({1, 1}, {1}));
  CHECK_THROWS_WITH(engine.get<evaluate>(x),
                    ContainsSubstring("\"x\" must be float32[N, 2], not float32[1, 1]"));
  engine.set<Feed>("x", Tensor::of<double>({1, 2}, {1, 2}));
  CHECK_THROWS_WITH(engine.get<evaluate>(x), ContainsSubstring("not float64[1, 2]"));
  engine.set<Feed>("x", floats({2, 2}, {1, 2, 3, 4}));
  CHECK(engine.get<evaluate>(x) == floats({2, 2}, {1, 2, 3, 4}));
}

TEST_CASE_METHOD(Recorder, "variables of one name keep their own fallbacks until it is fed") {
  const Expr one = nodes.make(Variable{"w", {}, floats({}, {1})});
  const Expr two = nodes.make(Variable{"w", {}, floats({}, {2})});
  CHECK(engine.get<evaluate>(one + two) == floats({}, {3}));
  engine.set<Feed>("w", floats({}, {5}));
  CHECK(engine.get<evaluate>(one + two) == floats({}, {10}));
  engine.erase<Feed>("w");
  CHECK(engine.get<evaluate>(one + two) == floats({}, {3}));
}

TEST_CASE_METHOD(Recorder, "null expressions are refused") {
  const Expr x = input("x", floats({}, {1}));
  CHECK_THROWS_AS(relu(Expr{}), Error);
  CHECK_THROWS_AS(x + Expr{}, Error);
  CHECK_THROWS_AS(engine.get<evaluate>(Expr{}), Error);
}

TEST_CASE_METHOD(Recorder, "long chains and doubling graphs are ordinary inputs") {
  const Expr x = input("x", floats({}, {1}));
  Expr chain = x;
  constexpr int length = is_sanitized ? 10'000 : 100'000;
  for (int link = 0; link < length; ++link) chain = chain + x;
  CHECK(engine.get<evaluate>(chain) == floats({}, {length + 1}));
  ran();

  Expr doubled = relu(x);
  for (int level = 0; level < 64; ++level) doubled = doubled + doubled;
  CHECK(engine.get<evaluate>(doubled) == floats({}, {0x1p64F}));
  CHECK(ran().size() == 65);
}

TEST_CASE_METHOD(Recorder, "a choice evaluates only its condition and the values chosen") {
  engine.set<Definition>("Pick", pick_operator());
  const Expr x = input("x", floats({}, {-2}));
  const Expr y = call("Pick", {input("c", flag(true)), relu(x), call("Missing", {x})});
  CHECK(engine.get<evaluate>(y) == floats({}, {0}));
  CHECK(ran() == Names{"Pick", "Relu"});
  engine.set<Feed>("x", floats({}, {3}));
  CHECK(evaluate_all(engine, {y})[0] == floats({}, {3}));
  engine.set<Feed>("c", flag(false));
  CHECK_THROWS_WITH(evaluate_all(engine, {y}), ContainsSubstring("no operator \"Missing\""));

  CHECK_THROWS_WITH(engine.get<evaluate>(call("Pick", {x, x, x})),
                    "Pick: the condition must be one bool, not float32[]");
  CHECK_THROWS_WITH(evaluate_all(engine, {call("Pick", {x, x})}), "Pick: it has 3 inputs, not 2");
  CHECK(pick_operator().run(*cast<Operation>(y), {flag(false), integers({1}), integers({2})})[0] ==
        integers({2}));
}

TEST_CASE_METHOD(Recorder, "at any budget, evaluate_all runs just the operations needed, once") {
  Random random{7};
  const auto threads = GENERATE(false, true) ? std::make_unique<Threads>(engine, 3) : nullptr;
  engine.set<Definition>("Pick", pick_operator());
  for (int round = 0; round < 200; ++round) {
    CAPTURE(round);
    engine.set_budget(0);
    const auto budget = static_cast<std::size_t>(random.between(0, 3) * 8);
    engine.set_budget(budget);
    ChoiceOracle oracle{{{"x", random.tensor({})},
                         {"a", flag(random.between(0, 1) == 0)},
                         {"b", flag(random.between(0, 1) == 0)}}};
    const auto fed = [&](const char* name) { return input(name, oracle.feeds.at(name)); };
    const std::vector<Expr> outputs = random_choices(random, {fed("x")}, {fed("a"), fed("b")});
    std::size_t left = 1;
    const auto note = [&](std::size_t done, std::size_t total) { left = total - done; };
    REQUIRE(evaluate_all(engine, outputs, note) ==
            std::vector{oracle.value(outputs[0]), oracle.value(outputs[1])});
    REQUIRE(ran().size() == oracle.needed.size());
    REQUIRE(left == 0);
    REQUIRE(engine.bytes_held() <= budget);
  }
}

TEST_CASE_METHOD(Recorder, "with threads, operations that do not need each other run at once") {
  const Threads threads{engine, 2};
  static std::barrier both{2};
  Operator meeting = negation("Meet");
  meeting.kernel = [](const Operands& in, Results& out) {
    both.arrive_and_wait();
    negation("").kernel(in, out);
  };
  engine.set<Definition>("Meet", meeting);
  const Expr y =
      call("Meet", {input("a", floats({1}, {1}))}) + call("Meet", {input("b", floats({1}, {2}))});
  const bool is_scheduled = GENERATE(false, true);
  CHECK((is_scheduled ? evaluate_all(engine, {y})[0] : engine.get<evaluate>(y)) ==
        floats({1}, {-3}));
  CHECK(ran() == Names{"Add", "Meet", "Meet"});
}

TEST_CASE_METHOD(Recorder, "evaluate_all keeps a value just until its last reader has run") {
  engine.set_budget(0);
  Expr older = input("x", floats({}, {0}));
  Expr newer = relu(older);
  constexpr std::size_t levels = is_sanitized ? 1000 : 10'000;
  for (std::size_t level = 0; level < levels; ++level) older = std::exchange(newer, newer + older);
  std::size_t peak = 0;
  evaluate_all(engine, {newer}, [&](auto, auto) { peak = std::max(peak, engine.bytes_held()); });
  CHECK(ran().size() == levels + 1);
  CHECK(peak == 3 * sizeof(float));
}

TEST_CASE_METHOD(Recorder, "evaluate_all does not look behind a value that the engine has kept") {
  const Expr x = input("x", floats({}, {2}));
  const Expr shared = relu(x + x);
  engine.set_budget(2 * sizeof(float));
  evaluate_all(engine, {shared});
  ran();
  // The first operand would push the second out of the budget.
  CHECK(evaluate_all(engine, {x * x * x * x - shared})[0] == floats({}, {12}));
  CHECK(ran() == Names{"Mul", "Mul", "Mul", "Sub"});
}

TEST_CASE("large results keep their elements while others come and go, and after their engine") {
  Random random{1};
  Factory nodes;
  std::vector<std::pair<Tensor, float>> kept;
  {
    Engine engine{nodes};
    engine.set_budget(GENERATE(0, 3'000'000));
    for (int round = 0; round < 200; ++round) {
      const auto value = static_cast<float>(round);
      const Expr size =
          constant(nodes, integers({random.between(1, round % 9 ? 30'000 : 600'000)}));
      const Expr fill = call("ConstantOfShape", {size}, {{"value", floats({1}, {value})}});
      kept.emplace_back(engine.get<evaluate>(fill), value);
      if (round % 3 != 0) kept.erase(kept.begin() + random.between(0, std::ssize(kept) - 1));
    }
  }
  for (; !kept.empty(); kept.pop_back()) {
    const std::span<const float> all = kept.back().first.elements<float>();
    CHECK(std::count(all.begin(), all.end(), kept.back().second) == std::ssize(all));
  }
}

TEST_CASE("an arena with many small holes still puts results side by side") {
  if (is_sanitized) return;  // Results may come from the heap.
  const tensor::detail::Arena arena;
  constexpr std::size_t hole = 64 << 10;
  std::vector<std::shared_ptr<tensor::detail::Storage>> kept(700);
  for (auto& each : kept) each = arena.allocate(hole);
  for (std::size_t index = 0; index < kept.size(); index += 2) kept[index].reset();

  int jumps = 0;
  for (int round = 0; round < 500; ++round) {
    const std::span<std::byte> last = kept.back()->bytes;
    kept.push_back(arena.allocate(3 * hole));  // which leaves a hole at the end of each mapping
    if (kept.back()->bytes.data() != last.data() + last.size()) ++jumps;
  }
  CHECK(jumps < 10);
}

TEST_CASE_METHOD(Recorder, "the budget never repeats a call that has an identity") {
  static float draws = 0;
  Operator draw = negation("Draw");
  draw.kernel = [](const Operands&, Results& out) { out.elements<float>()[0] = ++draws; };
  draw.is_pure = false;
  engine.set<Definition>("Draw", draw);
  engine.set_budget(0);
  const Expr y = nodes.make(Operation{"Draw", {input("x", floats({}, {0}))}, {}, 1, Identity{}});
  const Tensor first = engine.get<evaluate>(y);
  CHECK(engine.get<evaluate>(y) == first);
}

TEST_CASE_METHOD(Recorder, "the limit on a result is an input, and bounds scratch memory too") {
  const Expr x = input("x", floats({2}, {1, 2}));
  engine.set<MaxResult>(7);
  CHECK_THROWS_WITH(engine.get<evaluate>(relu(x)),
                    ContainsSubstring("float32[2], is over the limit of 7 bytes; raise it"));
  engine.set<MaxResult>(8);
  CHECK(engine.get<evaluate>(relu(x)) == floats({2}, {1, 2}));

  Operator greedy = negation("Greedy");
  greedy.kernel = [](const Operands& in, Results& out) {
    for (const std::int64_t count : in[0].elements<std::int64_t>()) {
      out.scratch<float>(static_cast<std::size_t>(count));
    }
    out.share(in[0]);
  };
  const auto run = [&](const Integers& counts) {
    return greedy.run(*call("Greedy", {x}), {integers(counts)}, 1024)[0];
  };
  CHECK(run({128, 128}) == integers({128, 128}));
  CHECK_THROWS_WITH(run({128, 129}),
                    ContainsSubstring("working memory is over the limit of 1 KiB"));
  CHECK_THROWS_WITH(run({std::int64_t{1} << 62}), ContainsSubstring("working memory"));
}

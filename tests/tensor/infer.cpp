#include "../../src/tensor/infer.hpp"

#include "tensor/helpers.hpp"

#include <limits>

using namespace pleach::tensor;
using namespace pleach::test;

namespace {

struct Typed {
  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  Dimension n = symbol(nodes, "N");
  Expr shapeless = variable(nodes, "any", {ElementType::float32, {}, false});

  Expr of(std::vector<Dimension> shape) {
    return variable(nodes, "x", {ElementType::float32, std::move(shape)});
  }
  Expr list(const Integers& elements) { return constant(nodes, integers(elements)); }
  Expr fixed(Shape shape, std::initializer_list<float> elements) {
    return constant(nodes, floats(std::move(shape), elements));
  }

  Expr scalar(std::int64_t number) { return constant(nodes, integers({number}).reshaped({})); }
  Expr size(const Expr& x, std::int64_t axis) {
    return call("Gather", {call("Shape", {x}), list({axis})});
  }
  static Expr join(std::vector<Expr> parts) {
    return call("Concat", std::move(parts), {{"axis", 0}});
  }
  Expr truth(bool holds) { return constant(nodes, Tensor::of<bool>({}, {holds})); }

  std::string type(const Expr& expr) { return to_string(engine.get<infer_type>(expr)); }
  std::string elements(const Expr& expr) {
    return to_string({ElementType::int64, engine.get<infer_elements>(expr).value()});
  }
  Tensor value(const Expr& expr) { return engine.get<evaluate>(expr); }

  void refuses(const Expr& expr, const std::string& cause) {
    CHECK_THROWS_WITH(type(expr), ContainsSubstring(cause));
  }
};

}  // namespace

TEST_CASE_METHOD(Typed, "types broadcast, with symbolic and unknown dimensions") {
  CHECK(type(of({n, 1}) + of({3})) == "float32[N, 3]");
  CHECK(type(of({n, Unknown{}}) * of({n, 4})) == "float32[N, 4]");
  CHECK(type(of({n}) - of({symbol(nodes, "M")})) == "float32[?]");
  CHECK(type(relu(matmul(of({n, 2}), of({2, 5})))) == "float32[N, 5]");
  CHECK(type(shapeless + of({3})) == "float32[...]");
}

TEST_CASE_METHOD(Typed, "a shape is known if it is a constant, and not if it is a default") {
  CHECK(type(reshape(of({2, 6}), {-1, 4})) == "float32[3, 4]");
  const Expr sizes = nodes.make<Variable>("sizes", Type{ElementType::int64, {2}}, integers({3, 4}));
  CHECK(type(call("Reshape", {of({2, 6}), sizes})) == "float32[?, ?]");
  CHECK(type(call("Split", {of({2, 7}), sizes}, {{"axis", 1}}, 2)) == "float32[2, ?]");
}

TEST_CASE_METHOD(Typed, "a type error names the operator, both shapes and the path") {
  const Expr wrong = of({n, 2}) + of({3});
  CHECK_THROWS_WITH(type(of({}) * relu(wrong)),
                    "Add(float32[N, 2], float32[3]) at inputs[1].inputs[0]: "
                    "the shapes do not broadcast");
  refuses(wrong, "at the root");
  refuses(relu(call("Odd", {of({})})), "at inputs[0]: there is no operator \"Odd\"");
  refuses(nodes.make<Output>(call("Relu", {of({})}), 1U), "has no output 1");
}

TEST_CASE_METHOD(Typed, "an error deep in a graph that doubles gets a short message") {
  Expr sound = of({2});
  Expr wrong = sound + of({3});
  for (int level = 0; level < (is_sanitized ? 2000 : 20'000); ++level) {
    sound = sound + sound;
    wrong = wrong + wrong;
  }
  CHECK_THROWS_WITH(type(sound * wrong),
                    Catch::Matchers::Matches(R"(Add.* at inputs\[1\].{0,60} \.\.\. .{0,100})"));
}

TEST_CASE_METHOD(Typed, "a new definition types again only what used it") {
  const Expr sum = of({2}) + of({2});
  const Expr y = relu(sum);
  CHECK(type(y) == "float32[2]");
  CHECK(type(sum) == "float32[2]");

  Operator to_scalar = standard_operators().at("Relu");
  to_scalar.type_rule = [](const Operands&) { return std::vector<Type>(1); };
  engine.set<Definition>("Relu", to_scalar);
  const pleach::Counters before = engine.counters();
  CHECK(type(sum) == "float32[2]");
  CHECK((engine.counters() - before).runs == 0);
  CHECK(type(y) == "float32[]");
}

TEST_CASE_METHOD(Typed, "Sub and Mul broadcast, and wrap around") {
  const Expr column = fixed({2, 1}, {10, 20});
  const Expr row = fixed({2}, {1, 2});
  CHECK(value(column - row) == floats({2, 2}, {9, 8, 19, 18}));
  CHECK(value(row - column) == floats({2, 2}, {-9, -8, -19, -18}));
  CHECK(value(column * row) == floats({2, 2}, {10, 20, 20, 40}));
  CHECK(value(list({1LL << 62}) * list({4})) == integers({0}));
}

TEST_CASE_METHOD(Typed, "bias_add adds along one axis") {
  const Expr x = fixed({2, 2}, {1, 2, 3, 4});
  const Expr bias = fixed({2}, {10, 20});
  CHECK(value(bias_add(x, bias, 0)) == floats({2, 2}, {11, 12, 23, 24}));
  CHECK(value(bias_add(x, bias, -1)) == floats({2, 2}, {11, 22, 13, 24}));
  CHECK(type(bias_add(of({n, Unknown{}, 5}), bias, 1)) == "float32[N, 2, 5]");
  refuses(bias_add(x, bias, 2), "axis 2 is out of range");
  refuses(bias_add(x, bias, -3), "axis -3 is out of range");
  refuses(bias_add(x, x, 0), "must be a vector");
  refuses(bias_add(x, of({1}), 0), "as long as axis 0");
}

TEST_CASE_METHOD(Typed, "expand_dims adds axes of size 1") {
  CHECK(type(expand_dims(of({n, 3}), 0)) == "float32[1, N, 3]");
  CHECK(type(expand_dims(of({n, 3}), -1, 2)) == "float32[N, 3, 1, 1]");
  CHECK(type(expand_dims(of({n, 3}), -2, 2)) == "float32[N, 1, 1, 3]");
  CHECK(value(expand_dims(fixed({2}, {1, 2}), 1)) == floats({2, 1}, {1, 2}));
  refuses(expand_dims(of({3}), 2), "out of range");
  refuses(call("Unsqueeze", {of({3}), list({0, -3})}), "listed twice");
  CHECK_THROWS_WITH(expand_dims(of({3}), 0, 65), ContainsSubstring("at most 64"));
}

TEST_CASE_METHOD(Typed, "Split computes all its parts at once") {
  int computed = 0;
  engine.observe([&](const pleach::QueryCall& call) { computed += call.keys<compute>() ? 1 : 0; });
  const std::vector<Expr> parts = split(fixed({2, 3}, {1, 2, 3, 4, 5, 6}), -1, {1, 0, 2});
  CHECK(value(parts[0]) == floats({2, 1}, {1, 4}));
  CHECK(value(parts[1]) == floats({2, 0}, {}));
  CHECK(value(parts[2]) == floats({2, 2}, {2, 3, 5, 6}));
  CHECK(computed == 1);
}

TEST_CASE_METHOD(Typed, "Split cuts evenly, or with num_outputs leaves the last part short") {
  CHECK(type(output(call("Split", {of({6, n})}, {}, 3), 2)) == "float32[2, N]");
  CHECK(type(call("Split", {of({n})}, {}, 3)) == "float32[?]");
  const auto uneven = call("Split", {of({7})}, {{"num_outputs", 3}}, 3);
  CHECK(type(output(uneven, 1)) == "float32[3]");
  CHECK(type(output(uneven, 2)) == "float32[1]");

  refuses(call("Split", {of({7})}, {}, 3), "cannot cut 7 evenly");
  refuses(call("Split", {of({5})}, {{"num_outputs", 4}}, 4), "cannot cut 5 evenly");
  refuses(call("Split", {of({6})}, {{"num_outputs", 2}}, 3), "the number of outputs");
  refuses(call("Split", {of({2}), list({1, 1})}, {{"num_outputs", 2}}, 2), "not both");
  refuses(call("Split", {of({2}), list({1, 1})}, {}, 3), "one size for each");
  refuses(split(of({4}), 0, {1, 2})[1], "add up to 3");
  refuses(split(of({4}), 0, {5, -1})[0], "size -1 is out of range");
  refuses(split(of({4}), 1, {4})[0], "axis 1 is out of range");
}

TEST_CASE_METHOD(Typed, "shape arithmetic carries numbers and symbols") {
  const Expr x = of({n, 6, Unknown{}});
  const Expr sizes = join({size(x, 0) * list({1}), size(x, 1) + list({2}), size(x, 2)});
  CHECK(elements(sizes) == "int64[N, 8, ?]");
  CHECK(elements(size(x, 0) + list({1})) == "int64[?]");
  CHECK(engine.get<infer_value>(size(x, -2)) == integers({6}));
  CHECK_FALSE(engine.get<infer_value>(sizes));
  CHECK_FALSE(engine.get<infer_elements>(x).has_value());
  CHECK(type(call("ConstantOfShape", {sizes})) == "float32[N, 8, ?]");
  CHECK(type(call("Expand", {of({1, 5}), sizes})) == "float32[N, 8, 5]");
  CHECK(type(call("Resize", {x, fixed({0}, {}), fixed({0}, {}), sizes})) == "float32[N, 8, ?]");
  CHECK(type(call("Range", {scalar(0), call("Size", {of({n, 1})}), scalar(1)})) == "int64[N]");
  CHECK(type(call("Slice", {x, list({0}), size(x, 0)})) == "float32[N, 6, ?]");
}

TEST_CASE_METHOD(Typed, "Reshape cancels symbols, and allows for one that is 0") {
  const Dimension m = symbol(nodes, "M");
  const Expr x = of({n, m, 6});
  const auto as = [&](std::vector<Expr> parts, std::int64_t allow_zero = 0) {
    return type(call("Reshape", {x, join(std::move(parts))}, {{"allowzero", allow_zero}}));
  };
  CHECK(as({size(x, 0), size(x, 1), list({2, -1})}) == "float32[N, M, 2, 3]");
  CHECK(as({size(x, 0), list({-1, 6})}) == "float32[N, M, 6]");
  CHECK(as({list({-1, 6})}) == "float32[?, 6]");
  CHECK(as({size(x, 1), size(x, 0), list({6})}) == "float32[?, ?, 6]");
  CHECK(as({size(x, 1), size(x, 0), list({-1})}, 1) == "float32[M, N, 6]");
  CHECK(type(reshape(of({Unknown{}, 6}), {0, -1, 2})) == "float32[?, 3, 2]");
}

TEST_CASE_METHOD(Typed, "operators keep the symbols and the rank that they can") {
  const Expr x = of({n, 4});
  const Expr none = fixed({0}, {});
  const Expr scales = fixed({2}, {1, 1}) * fixed({2}, {1, 2});
  const Expr pair = variable(nodes, "pair", {ElementType::int64, {2}});
  CHECK(type(call("Resize", {x, none, scales})) == "float32[N, 8]");
  CHECK(type(call("Resize", {shapeless, none, scales})) == "float32[?, ?]");
  CHECK(
      type(call("Slice", {x, list({0, 1}), list({std::numeric_limits<std::int64_t>::max(), 3})})) ==
      "float32[N, 2]");
  CHECK(type(call("Slice", {x, list({0}), list({1'000'000})})) == "float32[?, 4]");
  CHECK(type(call("Pad", {x, list({0, 1, 0, 2})})) == "float32[N, 7]");
  CHECK(type(call("Flatten", {of({1, n, 2, 3})}, {{"axis", 2}})) == "float32[N, 6]");
  CHECK(type(call("Transpose", {shapeless}, {{"perm", Integers{1, 0}}})) == "float32[?, ?]");
  CHECK(type(call("Unsqueeze", {x, pair})) == "float32[?, ?, ?, ?]");
  CHECK(type(call("Squeeze", {x})) == "float32[...]");
  CHECK(type(join({x, shapeless})) == "float32[?, 4]");
}

TEST_CASE_METHOD(Typed, "inference computes nothing large, and survives what it cannot compute") {
  const Expr huge = call("ConstantOfShape", {list({1 << 20, 1 << 20})});
  CHECK_FALSE(engine.get<infer_value>(huge));
  CHECK(engine.get<infer_value>(call("Size", {huge})) == integers({1LL << 40}).reshaped({}));

  Operator failing = standard_operators().at("Relu");
  failing.kernel = [](const Operands&, Results&) { throw pleach::Error("no"); };
  engine.set<Definition>("Relu", failing);
  CHECK(type(relu(fixed({1}, {1}))) == "float32[1]");
  CHECK_FALSE(engine.get<try_infer_type>(of({2}) + of({3})));

  engine.set<Definition>("Mul", standard_operators().at("Add"));
  CHECK(elements(size(of({n}), 0) * list({1})) == "int64[?]");
}

TEST_CASE_METHOD(Typed, "If has the type of the branch taken, or of those that can be") {
  const Expr open = variable(nodes, "c", {ElementType::boolean, {1}});
  const Expr x = of({n, 2});
  const Expr wrong = x + of({3});
  CHECK(type(call("If", {open, x, of({n, 3})})) == "float32[N, ?]");
  CHECK(type(call("If", {open, x, of({2})})) == "float32[...]");
  CHECK(type(call("If", {truth(false), wrong, x})) == "float32[N, 2]");
  CHECK(type(call("If", {open, wrong, x})) == "float32[N, 2]");
  CHECK(type(call("If", {open, x, call("Odd", {x})})) == "float32[...]");
  CHECK(engine.get<infer_value>(call("If", {truth(true), size(x, 1), wrong})) == integers({2}));
  CHECK_FALSE(engine.get<infer_value>(call("If", {open, size(x, 1), wrong})));
  refuses(call("If", {truth(true), wrong, x}), "at inputs[1]: the shapes do not broadcast");
  refuses(call("If", {open, wrong, relu(wrong)}), "do not broadcast");
  refuses(call("If", {open, x, list({1})}), "element types of the branches differ");
  refuses(call("If", {x, x, x}), "must be a bool");
}

namespace {

// Random calls on two inputs, whose sizes may be 0, and on lists made from their shapes.
struct RandomShapes : Typed {
  Random random{7};
  Dimension m = symbol(nodes, "M");
  std::int64_t n_size = 0;
  std::int64_t m_size = 0;
  std::vector<Expr> tensors;
  std::vector<Expr> lists;

  void restart() {
    n_size = random.between(0, 3);
    m_size = random.between(0, 3);
    engine.set<Feed>("x", random.tensor({n_size, m_size, 2}));
    engine.set<Feed>("y", random.tensor({n_size, random.between(0, 2)}));
    tensors = {of({n, m, 2}), variable(nodes, "y", {ElementType::float32, {n, Unknown{}}})};
    lists = {call("Shape", {tensors[0]})};
  }

  Expr pick(const std::vector<Expr>& pool) { return pool[random.between(0, std::ssize(pool) - 1)]; }
  Expr number() {
    return random.between(0, 1) == 0 ? list({random.between(-1, 2)})
                                     : size(pick(tensors), random.between(-2, 1));
  }
  Expr sizes() {
    std::vector<Expr> parts(random.between(1, 3));
    for (Expr& part : parts) part = number();
    return random.between(0, 3) == 0 ? pick(lists) : join(std::move(parts));
  }

  Expr next_list() {
    const std::vector<Expr> choices = {
        call("Shape", {pick(tensors)}, {{"start", random.between(-2, 1)}}),
        expand_dims(call("Size", {pick(tensors)}), 0),
        call("Add", {sizes(), number()}),
        call("Sub", {number(), sizes()}),
        call("Mul", {sizes(), number()}),
        call("Slice", {sizes(), number(), number(), list({0}), number()}),
        call("Gather", {sizes(), sizes()})};
    return pick(choices);
  }

  Expr next_tensor() {
    const Expr x = pick(tensors);
    const std::vector<Expr> choices = {
        call("Reshape", {x, sizes()}),
        call("Reshape", {x, join({sizes(), list({-1})})}, {{"allowzero", random.between(0, 1)}}),
        call("Expand", {x, sizes()}),
        call("ConstantOfShape", {sizes()}),
        call("Slice", {x, number(), number(), number()}),
        call("Pad", {x, join({number(), number()}), fixed({0}, {}), number()}),
        call("Flatten", {x}, {{"axis", random.between(0, 2)}}),
        call("Squeeze", {x, number()}),
        call("Concat", {x, pick(tensors)}, {{"axis", random.between(0, 1)}})};
    return pick(choices);
  }

  bool agree(const std::vector<Dimension>& claims, std::span<const std::int64_t> facts) const {
    const auto holds = [&](const Dimension& claim, std::int64_t fact) {
      return claim == Dimension{} || claim == Dimension{fact} || (claim == n && fact == n_size) ||
             (claim == m && fact == m_size);
    };
    return std::equal(claims.begin(), claims.end(), facts.begin(), facts.end(), holds);
  }

  std::optional<Tensor> try_value(const Expr& expr) {
    try {
      return value(expr);
    } catch (const pleach::Error&) {
      return std::nullopt;
    }
  }
};

}  // namespace

TEST_CASE_METHOD(RandomShapes, "all that is inferred of an expression is true of its value") {
  int checked = 0;
  for (int round = 0; round < 2000; ++round) {
    if (round % 20 == 0) restart();
    const bool is_list = round % 3 == 0;
    const Expr expr = is_list ? next_list() : next_tensor();
    const std::optional<Tensor> actual = try_value(expr);
    if (!actual) continue;
    const Type inferred = engine.get<infer_type>(expr);
    CAPTURE(round, to_string(inferred), *actual);
    REQUIRE((!inferred.ranked || agree(inferred.shape, actual->shape())));
    REQUIRE(engine.get<infer_value>(expr).value_or(*actual) == *actual);
    if (const auto elements = engine.get<infer_elements>(expr)) {
      REQUIRE(agree(*elements, actual->elements<std::int64_t>()));
    }
    if (actual->bytes().size() < 200) (is_list ? lists : tensors).push_back(expr);
    ++checked;
  }
  CHECK(checked > 600);
}

TEST_CASE_METHOD(Typed, "shape arithmetic goes through Div, Cast, Equal and Where") {
  const Expr shape = call("Shape", {of({n, 7})});
  const auto cast = [](const Expr& x, std::int64_t to) { return call("Cast", {x}, {{"to", to}}); };
  CHECK(elements(call("Div", {shape, list({1, -2})})) == "int64[N, -3]");
  CHECK(elements(call("Div", {shape, list({2, 0})})) == "int64[?, ?]");
  CHECK(elements(cast(shape, 7)) == "int64[N, 7]");
  CHECK(elements(cast(cast(shape, 6), 7)) == "int64[?, 7]");
  const Expr sizes = join({shape, list({-1})});
  const Expr kept = call("Where", {call("Equal", {sizes, list({-1})}), list({1}), sizes});
  CHECK(type(call("Expand", {of({5}), kept})) == "float32[N, 7, 5]");
}

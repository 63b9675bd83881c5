#include <pleach/inspect/text.hpp>
#include <pleach/persist.hpp>

#include "tensor/choices.hpp"
#include "tensor/programs.hpp"

#include <new>

using namespace pleach::test;
using pleach::Ref;

namespace {

using Tensors = std::vector<Tensor>;

constexpr std::size_t smallest_buffer = 4096;
thread_local int buffers_allocated = 0;

void* allocate(std::size_t size) noexcept {
  buffers_allocated += size >= smallest_buffer ? 1 : 0;
  return std::malloc(std::max<std::size_t>(size, 1));
}

std::vector<Type> types_of(const Tensors& values) {
  std::vector<Type> types;
  for (const Tensor& value : values) types.push_back(type_of(value));
  return types;
}

const std::vector<Type> two_pairs(2, Type{ElementType::float32, {2}});

}  // namespace

void* operator new(std::size_t size) { return allocate(size); }
void* operator new[](std::size_t size) { return allocate(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
// Out of line, so that g++ does not see `free` meet the result of `new`.
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t) noexcept { operator delete(memory); }

TEST_CASE_METHOD(RandomPrograms, "a program gives the engine's bits, also once saved and loaded") {
  for (int round = 0; round < 100; ++round) {
    next();
    // With few outputs, most values die early and their buffers are reused.
    const Ref<Function> function = program({pool.back(), pick(pool), pick(pool)});
    CAPTURE(pleach::graph_text(function));
    Tensors inputs;
    for (const Ref<Variable>& variable : function->inputs) inputs.push_back(value(variable));
    Program compiled = compile(function, types_of(inputs), {.level = round % 3});
    Program loaded = load_program(function, compiled.save());

    std::vector<std::pair<Tensors, Tensors>> calls;
    for (int call = 0; call < 4; ++call) {
      for (std::size_t index = 0; index < inputs.size(); ++index) {
        inputs[index] = awkward(inputs[index].shape());
        engine.set<Feed>(function->inputs[index]->name, inputs[index]);
      }
      Tensors expected;
      for (const Expr& output : function->outputs) expected.push_back(value(output));
      REQUIRE(loaded.run(inputs) == expected);
      calls.emplace_back(compiled.run(inputs), expected);
    }
    for (const auto& [kept, expected] : calls) REQUIRE(kept == expected);
  }
}

TEST_CASE_METHOD(Compiler,
                 "a program reuses its buffers, and allocates none after its first call") {
  Random random{1};
  const Shape shape{1, 4, 32, 32};
  Expr y = input({1, 4, 32, 32});
  for (int layer = 0; layer < 10; ++layer) {
    y = relu(conv(y, constant(nodes, random.tensor({4, 4, 3, 3})), {{"pads", Integers(4, 1)}}));
    y = reshape(reshape(y, {-1}) * scalar(0.01F), shape);
  }
  const Tensors inputs{random.tensor(shape)};
  Program compiled = compile(program({y}), types_of(inputs));
  CHECK(compiled.buffer_bytes() == 2 * inputs[0].bytes().size());

  Tensors outputs = compiled.run(inputs);
  const int before = buffers_allocated;
  for (int call = 0; call < 5; ++call) outputs = compiled.run(outputs);
  CHECK(buffers_allocated == before);
  CHECK(compiled.operations_run() == 50);

  engine.set<Feed>("x", outputs[0]);
  CHECK(compiled.run(outputs)[0] == value(y));
  CHECK(buffers_allocated > before);
}

TEST_CASE_METHOD(Compiler, "an output in a reused buffer hashes as what it now holds") {
  Program compiled = compile(program({relu(input({1}))}), {Type{ElementType::float32, {1}}});
  for (const float number : {1.0F, 2.0F}) {
    CHECK(compiled.run({floats({1}, {number})})[0].hash() == floats({1}, {number}).hash());
  }
}

TEST_CASE_METHOD(Compiler, "a shape may depend on the values of a program's inputs") {
  const Expr shape = variable(nodes, "shape", {ElementType::int64, {2}});
  const Expr shaped = call("Reshape", {relu(input({4})), shape});
  const Tensor x = floats({4}, {-1, 2, 3, 4});
  Program compiled = compile(program({shaped, shaped + shaped}), types_of({x, integers({0, 0})}));
  const Tensors square = compiled.run({x, integers({2, 2})});
  CHECK_THROWS_WITH(compiled.run({x, integers({3, 3})}), ContainsSubstring("Reshape(float32[4]"));
  CHECK(compiled.run({floats({4}, {5, 6, 7, 8}), integers({1, 4})})[1] ==
        floats({1, 4}, {10, 12, 14, 16}));
  CHECK(square == Tensors{floats({2, 2}, {0, 2, 3, 4}), floats({2, 2}, {0, 4, 6, 8})});
}

TEST_CASE_METHOD(Compiler, "a program runs only the branches that are chosen, also once loaded") {
  Random random{3};
  const Operators own{{"Pick", pick_operator()}};
  const std::vector conditions{variable(nodes, "a", type_of(flag(true))),
                               variable(nodes, "b", type_of(flag(true)))};
  for (int round = 0; round < 40; ++round) {
    const Ref<Function> function = program(random_choices(random, {input({})}, conditions));
    CAPTURE(pleach::graph_text(function));
    std::vector<Type> types;
    for (const Ref<Variable>& variable : function->inputs) types.push_back(variable->type);
    Program loaded = load_program(
        function, compile(function, types, {.level = 0, .operators = own}).save(), own);
    for (int call = 0; call < 4; ++call) {
      ChoiceOracle oracle{
          {{"x", random.tensor({})}, {"a", flag(call % 2 == 0)}, {"b", flag(call < 2)}}};
      Tensors inputs;
      for (const Ref<Variable>& variable : function->inputs)
        inputs.push_back(oracle.value(variable));
      REQUIRE(loaded.run(inputs) ==
              Tensors{oracle.value(function->outputs[0]), oracle.value(function->outputs[1])});
      REQUIRE(loaded.operations_run() == oracle.needed.size());
    }
  }
}

TEST_CASE_METHOD(Compiler, "a branch whose operands are refused fails only if it is taken") {
  const Expr x = input({2});
  const Expr condition = variable(nodes, "c", type_of(flag(true)));
  const auto function = program({call("Pick", {condition, x, relu(x) + x}) * x});
  const Tensor pair = floats({2}, {1, 2});
  Operators own{{"Pick", pick_operator()}, {"Relu", standard_operators().at("Relu")}};
  const std::string saved =
      compile(function, types_of({flag(true), pair}), {.operators = own}).save();
  own.at("Relu").type_rule = [](const Operands&) -> std::vector<Type> {
    throw pleach::Error("no");
  };
  Program loaded = load_program(function, saved, own);
  CHECK_THROWS_WITH(loaded.run({flag(false), pair}), "Relu(float32[2]): no");
  CHECK(loaded.run({flag(true), pair})[0] == floats({2}, {1, 4}));
}

TEST_CASE_METHOD(Compiler, "a program refuses a result over its limit, if it comes to that") {
  const Expr x = input({2});
  const Expr large = x + fixed({2, 1}, {1, 2});
  const Tensors pair{floats({2}, {1, 2})};
  const auto function = program({large});
  Program strict = compile(function, types_of(pair), {.max_result = 15});
  CHECK(strict.buffer_bytes() == 0);
  CHECK_THROWS_WITH(strict.run(pair), ContainsSubstring("over the limit of 15 bytes"));
  CHECK(load_program(function, strict.save(), {}, 16).run(pair)[0] == floats({2, 2}, {2, 3, 3, 4}));

  const auto choice = program({call("Pick", {constant(nodes, flag(true)), x, large})});
  CHECK(
      compile(choice, types_of(pair), {.operators = {{"Pick", pick_operator()}}, .max_result = 15})
          .run(pair) == pair);
}

TEST_CASE_METHOD(Compiler, "a saved program holds only the constants that compiling made") {
  const Expr weights = constant(nodes, Random{1}.tensor({10'000}));
  const auto saved = [&](const Expr& y) {
    return compile(program({y}), {Type{ElementType::float32, {1}}}).save();
  };
  CHECK(saved(input({1}) + weights).size() < 2000);
  CHECK(saved(input({1}) + relu(weights)).size() > 40'000);
  CHECK_THROWS_WITH(load_program(program({input({1}) - weights}), saved(input({1}) + weights)),
                    ContainsSubstring("another function"));
}

TEST_CASE_METHOD(Compiler, "a program and a tensor graph from format 1 still open") {
  const Expr x = input({symbol(nodes, "N")});
  const auto function = program({reshape(x * relu(fixed({2}, {-1, 3})) + scalar(1), {2, 1})});
  const auto stored = [](const std::string& name) {
    std::ifstream stream{"stored/" + name, std::ios::binary};
    return std::string{std::istreambuf_iterator<char>{stream}, {}};
  };
  CHECK(pleach::load<Function>(nodes, stored("graph-1.pleach")) == function);
  CHECK(load_program(function, stored("program-1.pleach")).run({floats({2}, {5, 7})})[0] ==
        floats({2, 1}, {1, 22}));
}

TEST_CASE_METHOD(Compiler, "a cached program is found under other names, and for nothing else") {
  pleach::CompileCache cache{{pleach::memory_store()}};
  const auto difference = [&](const std::string& a, const std::string& b, const char* size) {
    const auto left = cast<Variable>(input({symbol(nodes, size)}, a));
    const auto right = cast<Variable>(input({symbol(nodes, size)}, b));
    return Function{{left, right}, {left - right}};
  };
  const auto hits = [&](const Function& function, const std::vector<Type>& types = two_pairs,
                        CompileOptions options = {}) {
    const std::uint64_t before = cache.counters().hits;
    options.cache = &cache;
    compile(nodes.make(function), types, options);
    return cache.counters().hits > before;
  };
  Function function = difference("x", "y", "N");
  CHECK_FALSE(hits(function));
  CHECK(hits(difference("y", "x", "batch")));
  CHECK(compile(nodes.make(difference("b", "a", "n")), two_pairs, {.cache = &cache})
            .run({floats({2}, {5, 5}), floats({2}, {1, 2})})[0] == floats({2}, {4, 3}));
  CHECK_FALSE(hits(function, std::vector(2, Type{ElementType::float32, {3}})));
  CHECK_FALSE(hits(function, two_pairs, {.level = 0}));

  Operator own = standard_operators().at("Add");
  CHECK_FALSE(hits(function, two_pairs, {.operators = {{"Sub", own}}}));
  CHECK(hits(function, two_pairs, {.operators = {{"Sub", own}, {"Unused", own}}}));
  ++own.version;
  CHECK_FALSE(hits(function, two_pairs, {.operators = {{"Sub", own}}}));
  std::swap(function.inputs[0], function.inputs[1]);
  CHECK_FALSE(hits(function));
}

TEST_CASE_METHOD(Compiler, "a cached program keeps its key until one of its operators changes") {
  const Expr x = input({1, 1, 2});
  const auto key = [&](const Expr& y) {
    return program_key(program({y}), {Type{ElementType::float32, {1, 1, 2}}}).digest().hex();
  };
  // The keys with version 1 of each operator.
  const Attributes window{{"kernel_shape", Integers{1}}};
  CHECK(key(conv(x, x)) == "89bd64416e7e53b2d6ad8ca178e166b8c2caec0fb52fd46bf313ed124794adb9");
  CHECK(key(call("MaxPool", {x}, window)) !=
        "3ea87d682dfb1697b5098712ebd02833777e95064d5075685ca81322c3fd7a63");
  CHECK(key(call("AveragePool", {x}, window)) !=
        "9cb418359bd040e3e971ca3bec635d9fbe1a97f6c857759d16b67043be7db78d");
}

TEST_CASE_METHOD(Compiler,
                 "an entry that is no program is a miss with one warning, and is mended") {
  int warnings = 0;
  pleach::CompileCache cache{{pleach::memory_store()}, {.warn = [&](const auto&) { ++warnings; }}};
  const auto function = program({input({2}) + input({2}, "y")});
  cache.get(program_key(function, two_pairs), [] { return "something else"; });
  const Tensor ones = floats({2}, {1, 1});
  CHECK(compile(function, two_pairs, {.cache = &cache}).run({ones, ones})[0] ==
        floats({2}, {2, 2}));
  CHECK(cache.counters().hits == 0);
  compile(function, two_pairs, {.cache = &cache});
  CHECK(cache.counters().hits == 1);
  CHECK(warnings == 1);
}

TEST_CASE_METHOD(Compiler, "a program refuses what does not fit, and says what") {
  const auto function = program({input({2}) + input({Unknown{}}, "y")});
  const auto for_y = [&](const Type& type) { return compile(function, {two_pairs[0], type}); };
  CHECK_THROWS_WITH(compile(function, {}), ContainsSubstring("has 2 inputs"));
  CHECK_THROWS_WITH(for_y({ElementType::int32, {2}}), ContainsSubstring("the input \"y\""));
  CHECK_THROWS_WITH(for_y({ElementType::float32, {Unknown{}}}), ContainsSubstring("must be fixed"));
  CHECK_THROWS_WITH(for_y({ElementType::float32, {3}}), ContainsSubstring("do not broadcast"));
  CHECK_THROWS_WITH(compile(nodes.make(Function{{}, function->outputs}), {}),
                    ContainsSubstring("\"x\" is no input"));

  Program compiled = compile(function, two_pairs);
  CHECK_THROWS_WITH(compiled.run({}), ContainsSubstring("takes 2 inputs"));
  CHECK_THROWS_WITH(compiled.run({floats({2}, {1, 2}), floats({1}, {1})}),
                    ContainsSubstring("input 1 of the program must be float32[2]"));
}

TEST_CASE("a tensor's bytes give it back, and others are refused") {
  using Leaf = pleach::Leaf<Tensor>;
  for (const Tensor& value :
       {floats({}, {-0.0F}), integers({}), Tensor::of<bool>({1, 1}, {true})}) {
    auto [bytes, elements] = Leaf::to_bytes(value);
    bytes += elements;
    CHECK(Leaf::from_bytes(bytes) == value);
    CHECK_THROWS_AS(Leaf::from_bytes(bytes + 'x'), pleach::Error);
    while (!bytes.empty()) {
      bytes.pop_back();
      CHECK_THROWS_AS(Leaf::from_bytes(bytes), pleach::Error);
    }
  }
}

TEST_CASE("a tensor borrows aligned bytes, and keeps their owner alive") {
  auto owner = std::make_shared<std::vector<float>>(3, 1.0F);
  const auto bytes = std::as_bytes(std::span{*owner});
  const Tensor whole = Tensor::from_bytes(ElementType::float32, {3}, bytes, owner);
  const Tensor askew = Tensor::from_bytes(ElementType::float32, {2}, bytes.subspan(1, 8), owner);
  CHECK(whole.bytes().data() == bytes.data());
  CHECK(askew.bytes().data() != bytes.data() + 1);
  CHECK(owner.use_count() == 2);
}

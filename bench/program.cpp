// A compiled tensor program: finding it beside compiling it, and running it beside the engine.
#include <pleach/persist.hpp>
#include <pleach/tensor.hpp>

#include "harness.hpp"

#include <unistd.h>

namespace program {

using namespace pleach::tensor;

const Type vector_type{ElementType::float32, {16}};

Tensor filled(float number) {
  return Tensor::build<float>({16}, [&](std::span<float> elements) {
    std::fill(elements.begin(), elements.end(), number);
  });
}

// Layers of four small operators. Every value changes whenever the inputs do.
pleach::Ref<Function> network(pleach::Factory& nodes, int operators) {
  const auto x = nodes.make<Variable>("x", vector_type);
  const auto y = nodes.make<Variable>("y", vector_type);
  Expr value = x;
  for (int layer = 0; layer != operators / 4; ++layer) {
    const Expr factor = constant(nodes, filled(0.5F + static_cast<float>(layer) * 1e-5F));
    value = relu(value * factor + x) - y;
  }
  return nodes.make(Function{{x, y}, {value}});
}

void obtain(bench::Trial& trial, bool cached) {
  const auto folder =
      std::filesystem::temp_directory_path() / ("pleach-program-" + std::to_string(getpid()));
  {
    pleach::CompileCache cache{{pleach::sqlite_store(folder / "cache.db")}};
    const CompileOptions options{.cache = cached ? &cache : nullptr};
    if (pleach::Factory elsewhere; cached) {
      compile(network(elsewhere, 10'000), {vector_type, vector_type}, options);
    }
    pleach::Factory nodes;
    const auto function = network(nodes, 10'000);
    trial.time(1, [&] { compile(function, {vector_type, vector_type}, options); });
    bench::require(cache.counters().hits == (cached ? 1 : 0), "a stored program is found");
  }
  std::filesystem::remove_all(folder);
}

void run(bench::Trial& trial, bool compiled) {
  constexpr int calls = 200;
  pleach::Factory nodes;
  const auto function = network(nodes, 1000);
  pleach::Engine engine{nodes};
  Program program = compile(function, {vector_type, vector_type});
  const auto call = [&](bool use_program, int number) {
    const Tensor x = filled(static_cast<float>(3 * number + 3));
    const Tensor y = filled(static_cast<float>(number + 1));
    if (use_program) return program.run({x, y})[0];
    engine.set<Feed>("x", x);
    engine.set<Feed>("y", y);
    return engine.get<evaluate>(function->outputs[0]);
  };
  bench::require(call(true, calls) == call(false, calls), "a program agrees with the engine");
  trial.time(calls, [&] {
    for (int number = 0; number != calls; ++number) call(compiled, number);
  });
}

const bench::Suite suite{[] {
  bench::add("program/compile", [](bench::Trial& trial) { obtain(trial, false); });
  bench::add("program/hit", [](bench::Trial& trial) { obtain(trial, true); });
  bench::report("program, 10,000 operators: a SQLite hit, times as fast as compiling", "ns",
                "program/compile", "program/hit", {.at_least = 1});
  bench::add("program/engine", [](bench::Trial& trial) { run(trial, false); });
  bench::add("program/run", [](bench::Trial& trial) { run(trial, true); });
  bench::report("program, 1,000 small operators: times as fast as the engine", "ns",
                "program/engine", "program/run", {.at_least = 2});
}};

}  // namespace program

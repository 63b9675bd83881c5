// Kernels beside other evaluators and a plain loop, and what a gradient costs beside its function.
#include "peers/formulas.hpp"

#include <pleach/scalar.hpp>
#include <pleach/scalar/gradient.hpp>
#include <pleach/scalar/kernel.hpp>
#include <pleach/scalar/parse.hpp>

#include "harness.hpp"

#include <sstream>

namespace formulas {
namespace {

using namespace pleach::scalar;

template <class Row>
Outcome plain_loop(Row row) {
  return measure([&](std::vector<double>& results) {
    for (std::size_t i = 0; i != rows; ++i) results[i] = row(i);
  });
}

Outcome by_plain_loop(std::size_t index) {
  const Columns columns = columns_for(cases()[index]);
  const auto rational = [xs = columns[0].data()](std::size_t i) {
    const double x = xs[i];
    return (1.08 - 0.12 * x + 0.004 * (x * x) - 0.0014 * (x * x * x)) /
           (1 + 0.58 * x + 0.24 * (x * x) + 0.012 * (x * x * x));
  };
  const auto gaussians = [xs = columns[0].data()](std::size_t i) {
    const auto bell = [](double u) { return std::exp(-0.5 * (u * u)); };
    return 98.8 * bell((xs[i] - 0.6) / 0.23) + 100.5 * bell((xs[i] - 1.0) / 0.19) +
           72.1 * bell((xs[i] - 1.3) / 0.31);
  };
  const auto black_scholes = [&](std::size_t i) {
    const double s = columns[0][i], k = columns[1][i], t = columns[2][i], v = columns[3][i];
    const double w = v * std::sqrt(t), d = (std::log(s / k) + (0.03 + 0.5 * v * v) * t) / w;
    return 0.5 * s * std::erfc(-d * 0.7071067811865476) -
           0.5 * k * std::exp(-0.03 * t) * std::erfc((w - d) * 0.7071067811865476);
  };
  return index == 0   ? plain_loop(rational)
         : index == 1 ? plain_loop(gaussians)
                      : plain_loop(black_scholes);
}

Outcome by_kernel(std::size_t index, Math math) {
  const Case& formula = cases()[index];
  pleach::Factory nodes;
  std::vector<Expr> variables;
  for (const char name : formula.variables) variables.push_back(variable(nodes, {name}));
  const Kernel kernel{{parse(nodes, formula.whole_text())}, variables, math};
  const Columns columns = columns_for(formula);
  return measure([&](std::vector<double>& results) { kernel(columns, {results}); });
}

void add_evaluator(const std::string& name, std::size_t index, std::function<Outcome()> run) {
  bench::add(name, [=](bench::Trial& trial) {
    const Outcome outcome = run();
    bench::require(std::abs(outcome.sum / by_plain_loop(index).sum - 1) < 1e-12,
                   "an evaluator agrees with the plain loop");
    trial.took(rows, std::chrono::duration<double>{outcome.seconds});
  });
}

void add_peer(const std::string& name, [[maybe_unused]] const std::string& peer,
              [[maybe_unused]] std::size_t index) {
#if defined(FORMULAS_PEER)
  add_evaluator(name, index, [=] {
    Outcome outcome{};
    std::istringstream{bench::output_of({FORMULAS_PEER, peer, std::to_string(index)})} >>
        outcome.seconds >> outcome.sum;
    return outcome;
  });
#else
  bench::skip(name, "ExprTk, muParser or SymEngine is not installed");
#endif
}

void add_kernels(std::size_t index) {
  const std::string& name = cases()[index].name;
  const std::string prefix = "formulas/" + name + "/", ours = prefix + "real";
  add_evaluator(ours, index, [=] { return by_kernel(index, Math::real); });
  add_evaluator(prefix + "exact", index, [=] { return by_kernel(index, Math::exact); });
  add_evaluator(prefix + "loop", index, [=] { return by_plain_loop(index); });
  bench::report(name + ": kernel, ns a row", "ns", ours, "");
  bench::report(name + ": exact kernel / real", "ns", prefix + "exact", ours);
  bench::report(name + ": plain loop / kernel", "ns", prefix + "loop", ours,
                {.at_least = index == 0 ? 0.0 : 2.0});
  for (const auto& [peer, least] : {std::pair{"ExprTk", 4.0}, {"muParser", 10}, {"SymEngine", 1}}) {
    add_peer(prefix + peer, peer, index);
    bench::report(name + ": " + peer + " / kernel", "ns", prefix + peer, ours, {.at_least = least});
  }
}

// A function of many inputs, as `term` sums them up and `whole` ends it.
struct Objective {
  std::string name;
  Expr (*term)(const Expr& x, const Expr& next);
  Expr (*whole)(const Expr& sum);
};

struct Problem {
  Problem(const Objective& objective, std::size_t size) {
    for (std::size_t i = 0; i != size; ++i) {
      inputs.push_back(variable(engine.factory(), "x" + std::to_string(i)));
      engine.set<Feed>("x" + std::to_string(i), 0.5 + 1e-5 * static_cast<double>(i));
    }
    Expr sum = objective.term(inputs[0], inputs[1]);
    for (std::size_t i = 2; i != size; ++i) sum += objective.term(inputs[i - 1], inputs[i]);
    function = objective.whole(sum);
  }

  pleach::Engine engine;
  std::vector<Expr> inputs;
  Expr function;
};

void add_evaluation(const std::string& name, const Objective& objective, bool of_gradient) {
  const auto outputs_of = [=](const Problem& problem) {
    return of_gradient ? gradient(problem.function, problem.inputs) : std::vector{problem.function};
  };
  bench::add(name + "/engine", [=](bench::Trial& trial) {
    Problem problem{objective, 10'000};
    const std::vector<Expr> outputs = outputs_of(problem);
    trial.time(1, [&] {
      for (const Expr& output : outputs) problem.engine.get<evaluate>(output);
    });
  });
  for (const std::size_t count : {1, 256}) {
    bench::add(name + "/kernel " + std::to_string(count), [=](bench::Trial& trial) {
      const Problem problem{objective, 10'000};
      const std::vector<Expr> outputs = outputs_of(problem);
      const Kernel kernel{outputs, problem.inputs, Math::real};
      const Columns columns(problem.inputs.size(), std::vector(count, 0.5));
      Columns results(outputs.size(), std::vector<double>(count));
      for (int run = 0; run != 3; ++run) trial.time(count, [&] { kernel(columns, results); });
    });
  }
}

void add_gradients(const Objective& objective) {
  const std::string prefix = "formulas/" + objective.name + "/";
  bench::add(prefix + "build", [=](bench::Trial& trial) {
    const Problem problem{objective, 10'000};
    const bench::PeakMemory peak;
    std::vector<Expr> slopes;
    trial.time(1'000'000, [&] { slopes = gradient(problem.function, problem.inputs); });
    trial.weigh(peak.bytes(), 1'000'000);
  });
  bench::report(objective.name + ": ms to build a gradient", "ns", prefix + "build", "",
                {.at_most = 50});
  bench::report(objective.name + ": MB to build it", "bytes", prefix + "build", "",
                {.at_most = 50});
  add_evaluation(prefix + "function", objective, false);
  add_evaluation(prefix + "gradient", objective, true);
  for (const std::string way : {"engine", "kernel 1", "kernel 256"}) {
    bench::report(objective.name + ": gradient / function, " + way, "ns",
                  prefix + "gradient/" + way, prefix + "function/" + way, {.at_most = 4});
  }
}

const bench::Suite suite{[] {
  for (std::size_t index = 0; index != cases().size(); ++index) add_kernels(index);

  const Objective rosenbrock{
      "Rosenbrock",
      [](const Expr& x, const Expr& next) { return 100 * pow(next - x * x, 2) + pow(1 - x, 2); },
      [](const Expr& sum) { return sum; }};
  add_gradients(rosenbrock);
  add_gradients({"log-sum-exp", [](const Expr& x, const Expr& next) { return exp(x * next); },
                 [](const Expr& sum) { return log(sum); }});

  for (const std::size_t size : {10'000, 100'000}) {
    bench::add("formulas/compile/" + std::to_string(size), [=](bench::Trial& trial) {
      const Problem problem{rosenbrock, size};
      trial.time(size, [&] { const Kernel kernel{{problem.function}, problem.inputs}; });
    });
  }
  bench::report("building a kernel, per term: 100,000 terms / 10,000", "ns",
                "formulas/compile/100000", "formulas/compile/10000");
}};

}  // namespace
}  // namespace formulas

// Equality saturation beside egglog, and what it saves on the gradients of NIST's models.
#include <pleach/egraph.hpp>
#include <pleach/scalar/gradient.hpp>
#include <pleach/scalar/kernel.hpp>
#include <pleach/scalar/optimize.hpp>
#include <pleach/scalar/parse.hpp>

#include "harness.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace saturation {
namespace {

using Expr = pleach::Ref<struct Num, struct Var, struct Add, struct Mul>;
struct Num {
  std::int64_t value;
};
struct Var {
  std::string name;
};
struct Add {
  Expr lhs, rhs;
};
struct Mul {
  Expr lhs, rhs;
};
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, name);
PLEACH_FIELDS(Add, lhs, rhs);
PLEACH_FIELDS(Mul, lhs, rhs);

// The same work, as each takes it.
struct Workload {
  std::string name;
  pleach::Rules rules;
  std::string their_rules;
  Expr (*term)(pleach::Factory&);
};

std::string their_text(const Expr& e) {
  const auto call = [](const std::string& name, const auto& n) {
    return "(" + name + " " + their_text(n.lhs) + " " + their_text(n.rhs) + ")";
  };
  return pleach::match(
      e, [](const Num& n) { return "(Num " + std::to_string(n.value) + ")"; },
      [](const Var& n) { return "(Var \"" + n.name + "\")"; },
      [&](const Add& n) { return call("Add", n); }, [&](const Mul& n) { return call("Mul", n); });
}

Expr sum_of_names(pleach::Factory& nodes) {
  Expr sum = nodes.make<Var>("x0");
  for (int i = 1; i != 10; ++i)
    sum = nodes.make<Add>(sum, nodes.make<Var>("x" + std::to_string(i)));
  return sum;
}

// (x + 2) * (y + 3) * (z + 1) + 5
Expr polynomial(pleach::Factory& nodes) {
  const auto factor = [&](const char* name, int offset) {
    return nodes.make<Add>(nodes.make<Var>(name), nodes.make<Num>(offset));
  };
  return nodes.make<Add>(
      nodes.make<Mul>(nodes.make<Mul>(factor("x", 2), factor("y", 3)), factor("z", 1)),
      nodes.make<Num>(5));
}

std::vector<Workload> workloads() {
  using namespace pleach::patterns;
  static constexpr Capture<"a", Expr> a;
  static constexpr Capture<"b", Expr> b;
  static constexpr Capture<"c", Expr> c;
  static constexpr Capture<"i", std::int64_t> i;
  static constexpr Capture<"j", std::int64_t> j;
  const auto add = [](auto l, auto r) { return node<Add>(l, r); };
  const auto mul = [](auto l, auto r) { return node<Mul>(l, r); };
  const auto num = [](auto value) { return node<Num>(value); };

  const pleach::Rules sums{{"commute +", add(a, b), add(b, a)},
                           {"associate +", add(add(a, b), c), add(a, add(b, c))}};
  const std::string their_sums =
      "(rewrite (Add a b) (Add b a)) (rewrite (Add (Add a b) c) (Add a (Add b c)))";
  const pleach::Rules products{{"commute *", mul(a, b), mul(b, a)},
                               {"associate *", mul(mul(a, b), c), mul(a, mul(b, c))},
                               {"distribute", mul(a, add(b, c)), add(mul(a, b), mul(a, c))},
                               {"factor", add(mul(a, b), mul(a, c)), mul(a, add(b, c))},
                               {"a + 0", add(a, num(0)), a},
                               {"a * 1", mul(a, num(1)), a},
                               {"fold +", add(num(i), num(j)),
                                [](const auto& m) { return m.factory().make(Num{m[i] + m[j]}); }},
                               {"fold *", mul(num(i), num(j)),
                                [](const auto& m) { return m.factory().make(Num{m[i] * m[j]}); }}};
  const std::string their_products = R"(
      (rewrite (Mul a b) (Mul b a)) (rewrite (Mul (Mul a b) c) (Mul a (Mul b c)))
      (rewrite (Mul a (Add b c)) (Add (Mul a b) (Mul a c)))
      (rewrite (Add (Mul a b) (Mul a c)) (Mul a (Add b c)))
      (rewrite (Add a (Num 0)) a) (rewrite (Mul a (Num 1)) a)
      (rewrite (Add (Num i) (Num j)) (Num (+ i j))) (rewrite (Mul (Num i) (Num j)) (Num (* i j))))";
  return {{"a sum of 10 names", sums, their_sums, sum_of_names},
          {"algebra", sums + products, their_sums + their_products, polynomial}};
}

std::size_t saturated_size(const Workload& work, bench::Trial* trial,
                           pleach::EGraph::Options options = {}) {
  pleach::Factory nodes;
  const Expr term = work.term(nodes);
  const std::size_t before = bench::heap_bytes();
  pleach::EGraph graph{nodes, options};
  const auto start = std::chrono::steady_clock::now();
  graph.add(term);
  bench::require(graph.saturate(work.rules, {.max_rounds = 100, .max_nodes = 1'000'000}).saturated,
                 "it saturates");
  if (trial != nullptr) {
    trial->took(1'000'000, std::chrono::steady_clock::now() - start);
    trial->weigh(bench::heap_bytes() - before, graph.node_count());
  }
  return graph.node_count();
}

void add_peer(const std::string& name, [[maybe_unused]] const Workload& work) {
#if defined(EGGLOG_PYTHON)
  bench::add(name, [=](bench::Trial& trial) {
    pleach::Factory nodes;
    const std::string program =
        "(datatype Expr (Num i64) (Var String) (Add Expr Expr) (Mul Expr Expr))" +
        work.their_rules + their_text(work.term(nodes));
    double seconds = 0;
    std::size_t size = 0;
    std::istringstream{bench::output_of(
        {EGGLOG_PYTHON, PLEACH_SOURCE_ROOT "/bench/peers/saturate.py", program})} >>
        seconds >> size;
    bench::require(size == saturated_size(work, nullptr), "egglog finds as many nodes");
    trial.took(1'000'000, std::chrono::duration<double>{seconds});
  });
#else
  bench::skip(name, "egglog is not installed");
#endif
}

// The right side of the model in one of NIST's files, which is wrapped over lines and ends in "+
// e".
std::string model_in(const std::filesystem::path& path) {
  std::ifstream file{path};
  std::string model;
  bool is_in_section = false;
  for (std::string line; std::getline(file, line) && !model.ends_with("+e");) {
    std::erase_if(line, [](char c) { return c == ' ' || c == '\r'; });
    is_in_section = is_in_section || line.starts_with("Model:");
    if (!model.empty() ||
        (is_in_section && (line.starts_with("y=") || line.starts_with("log[y]=")))) {
      model += line.substr(line.find('=') + 1);
    }
  }
  std::replace(model.begin(), model.end(), '[', '(');
  std::replace(model.begin(), model.end(), ']', ')');
  if (const std::size_t at = model.find("arctan"); at != std::string::npos) model.erase(at + 1, 2);
  return model.substr(0, model.size() - 2);
}

// The value and the gradient of each model, as `gradient` gives them or optimised.
void add_gradients(const std::string& name, const std::filesystem::path& folder,
                   bool is_optimised) {
  using namespace pleach::scalar;
  const auto for_each_model = [=](const auto& visit) {
    for (const auto& entry : std::filesystem::directory_iterator{folder}) {
      if (entry.path().extension() != ".dat") continue;
      pleach::Factory nodes;
      const pleach::scalar::Expr model = parse(nodes, model_in(entry.path()));
      std::vector<pleach::scalar::Expr> variables, parameters;
      for (const pleach::Ref<>& node : pleach::post_order(model)) {
        if (const auto variable = pleach::as<Variable>(node)) {
          variables.emplace_back(variable);
          if (variable->name.starts_with('b')) parameters.emplace_back(variable);
        }
      }
      std::vector outputs = gradient(model, parameters);
      outputs.push_back(model);
      visit(is_optimised ? optimize(outputs) : outputs, variables);
    }
  };
  bench::add(name + "/cost", [=](bench::Trial& trial) {
    double cost = 0;
    trial.time(27'000'000, [&] {
      for_each_model([&](const auto& outputs, const auto&) { cost += evaluation_cost(outputs); });
    });
    trial.weigh(static_cast<std::size_t>(cost), 1);  // The harness's one counter that is no time.
  });
  for (const Math math : {Math::exact, Math::real}) {
    bench::add(name + (math == Math::real ? "/real" : "/exact"), [=](bench::Trial& trial) {
      std::chrono::duration<double> total{};
      for_each_model([&](const auto& outputs, const auto& variables) {
        const Kernel kernel{outputs, variables, math};
        std::vector<std::vector<double>> columns,
            results(outputs.size(), std::vector<double>(1024));
        for (const auto& variable : variables) {
          columns.emplace_back(pleach::cast<Variable>(variable)->name.starts_with('b') ? 1 : 1024,
                               0.7);
        }
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run != 200; ++run) kernel(columns, results);
        total += std::chrono::steady_clock::now() - start;
      });
      trial.took(1, total);
    });
  }
}

const bench::Suite suite{[] {
  for (const Workload& work : workloads()) {
    const std::string ours = "saturation/" + work.name + "/pleach",
                      theirs = "saturation/" + work.name + "/egglog";
    bench::add(ours, [=](bench::Trial& trial) { saturated_size(work, &trial); });
    bench::add(ours + ", peak", [=](bench::Trial& trial) {
      const bench::PeakMemory peak;
      const std::size_t size = saturated_size(work, &trial);
      trial.weigh(peak.bytes(), size);
    });
    bench::add(ours + ", explained",
               [=](bench::Trial& trial) { saturated_size(work, &trial, {.explanations = true}); });
    add_peer(theirs, work);
    bench::report(work.name + ": egglog / saturation", "ns", theirs, ours, {.at_least = 1.5});
    bench::report(work.name + ": bytes an e-node", "bytes", ours, "", {.at_most = 150});
    bench::report(work.name + ": the same at its peak", "bytes", ours + ", peak", "");
    bench::report(work.name + ": time with explanations / without", "ns", ours + ", explained",
                  ours);
    bench::report(work.name + ": memory with explanations / without", "bytes", ours + ", explained",
                  ours);
  }

  const std::filesystem::path folder = PLEACH_SOURCE_ROOT "/../shared/nist";
  if (!std::filesystem::is_directory(folder)) {
    bench::skip("saturation/NIST/optimised/cost", "there is no ../shared/nist");
  } else {
    add_gradients("saturation/NIST/plain", folder, false);
    add_gradients("saturation/NIST/optimised", folder, true);
    for (const std::string math : {"exact", "real"}) {
      bench::report("NIST gradients: time in a kernel, optimised / plain, " + math, "ns",
                    "saturation/NIST/optimised/" + math, "saturation/NIST/plain/" + math);
    }
  }
  bench::report("NIST gradients: evaluation_cost, optimised / plain", "bytes",
                "saturation/NIST/optimised/cost", "saturation/NIST/plain/cost");
  bench::report("NIST gradients: ms to optimise one", "ns", "saturation/NIST/optimised/cost", "");
}};

}  // namespace
}  // namespace saturation

// A binary sum tree over 2^20 inputs, beside a plain loop that adds them all again. Then what
// scenarios and collections cost, and whether memory stays flat over many edits.
#include <pleach/query.hpp>
#include <pleach/scalar.hpp>

#include "harness.hpp"

#include <numeric>
#include <random>

namespace sum_tree {

constexpr int thousand = 1 << 10;
constexpr int million = 1 << 20;

struct Term : pleach::Input<double(int)> {};

// Positions are numbered as in a heap: the root is 1, and the last `Inputs` are the terms.
template <int Inputs>
double sum(pleach::Query& q, int position) {
  const int left = 2 * position;
  return left >= Inputs ? q.get<Term>(left - Inputs) + q.get<Term>(left + 1 - Inputs)
                        : q.get<sum<Inputs>>(left) + q.get<sum<Inputs>>(left + 1);
}

// The terms are whole numbers, so their sum is exact in any order.
template <int Inputs>
struct Terms {
  std::vector<double> values = std::vector<double>(Inputs, 1.0);
  std::mt19937 random{1};

  int pick() { return static_cast<int>(random() % Inputs); }
  int edit() {
    const int index = pick();
    ++values[static_cast<std::size_t>(index)];
    return index;
  }
  double operator[](int index) const { return values[static_cast<std::size_t>(index)]; }
  double total() const { return std::accumulate(values.begin(), values.end(), 0.0); }
};

template <int Inputs>
double fill(pleach::Engine& engine, const Terms<Inputs>& terms) {
  for (int i = 0; i != Inputs; ++i) {
    engine.set<Term>(i, terms[i]);
  }
  return engine.get<sum<Inputs>>(1);
}

void loop(bench::Trial& trial) {
  constexpr std::size_t rounds = 50;
  Terms<million> terms;
  trial.time(rounds, [&] {
    for (std::size_t round = 0; round != rounds; ++round) {
      terms.edit();
      benchmark::DoNotOptimize(terms.total());
    }
  });
}

void cold(bench::Trial& trial) {
  const Terms<million> terms;
  const std::size_t before = bench::heap_bytes();
  pleach::Engine engine;
  double total = 0;
  trial.time(1, [&] { total = fill(engine, terms); });
  trial.weigh(bench::heap_bytes() - before, engine.size());
  bench::require(total == terms.total() && engine.size() == 2 * million - 1, "the tree is whole");
}

template <int Inputs, std::size_t Rounds, int Edits>
void edited(bench::Trial& trial) {
  Terms<Inputs> terms;
  pleach::Engine engine;
  double total = fill(engine, terms);
  trial.time(Rounds, [&] {
    for (std::size_t round = 0; round != Rounds; ++round) {
      for (int i = 0; i != Edits; ++i) {
        const int index = terms.edit();
        engine.set<Term>(index, terms[index]);
      }
      total = engine.get<sum<Inputs>>(1);
    }
  });
  bench::require(total == terms.total(), "the sum follows the edits");
}

template <int Inputs, std::size_t Rounds>
void supposed(bench::Trial& trial) {
  Terms<Inputs> terms;
  pleach::Engine engine;
  const double total = fill(engine, terms);
  double gained = 0;
  trial.time(Rounds, [&] {
    for (std::size_t round = 0; round != Rounds; ++round) {
      const int index = terms.pick();
      pleach::Scenario scenario = engine.scenario();
      scenario.set<Term>(index, terms[index] + 1);
      gained += scenario.get<sum<Inputs>>(1) - total;
    }
  });
  bench::require(gained == Rounds && engine.get<sum<Inputs>>(1) == total,
                 "each scenario sees its own edit alone");
}

void collect_nothing(bench::Trial& trial) {
  pleach::Engine engine;
  fill(engine, Terms<million>{});
  trial.time(1, [&] { engine.collect(); });
  bench::require(engine.size() == 2 * million - 1, "the collection keeps everything");
}

void collect_everything(bench::Trial& trial) {
  pleach::Engine engine;
  fill(engine, Terms<million>{});
  engine.collect();
  for (int i = 0; i != million; ++i) {
    engine.erase<Term>(i);
  }
  trial.time(1, [&] { engine.collect(); });
  bench::require(engine.size() == 0, "the collection drops everything");
}

namespace scalar = pleach::scalar;

constexpr int formulas = 1 << 13;

struct Formula : pleach::Input<scalar::Expr(int)> {};

double formula_sum(pleach::Query& q, int position) {
  return position >= formulas
             ? q.get<scalar::evaluate>(q.get<Formula>(position - formulas))
             : q.get<formula_sum>(2 * position) + q.get<formula_sum>(2 * position + 1);
}

// A sum of formulas. Each edit replaces one with nodes that have never been made before.
struct Sheet {
  pleach::Engine engine;
  scalar::Expr x = scalar::input(engine.factory(), "x");
  std::mt19937 random{1};
  double serial = 0;

  Sheet() {
    engine.set<scalar::Value>("x", 1);
    for (int i = 0; i != formulas; ++i) {
      replace(i);
    }
  }

  void replace(int index) {
    ++serial;
    engine.set<Formula>(index, (x + serial) / (x * serial + 1));
  }

  void edit(int edits) {
    for (int i = 1; i <= edits; ++i) {
      replace(static_cast<int>(random() % formulas));
      bench::require(engine.get<formula_sum>(1) == formulas, "each formula is worth 1");
      if (i % 1000 == 0) {
        engine.collect();
        engine.factory().collect();
      }
    }
  }
};

// Reports how `measure` after 100,000 edits compares with that after the first 10,000.
template <class Measure>
void growth(bench::Trial& trial, const Measure& measure) {
  Sheet sheet;
  sheet.edit(10'000);
  const std::size_t early = measure(sheet.engine);
  trial.time(90'000, [&] { sheet.edit(90'000); });
  trial.weigh(measure(sheet.engine), early);
}

void resident_growth(bench::Trial& trial) {
  const bench::PeakMemory peak;
  growth(trial, [&](const pleach::Engine&) { return peak.bytes(); });
}

void engine_growth(bench::Trial& trial) {
  growth(trial, [](const pleach::Engine& engine) { return engine.size(); });
}

void factory_growth(bench::Trial& trial) {
  growth(trial, [](const pleach::Engine& engine) { return engine.factory().size(); });
}

const bench::Suite suite{[] {
  bench::add("sum_tree/loop", loop);
  bench::add("sum_tree/cold", cold);
  bench::add("sum_tree/one_edit", edited<million, 50'000, 1>);
  bench::add("sum_tree/one_percent", edited<million, 10, million / 100>);
  bench::add("sum_tree/scenario", supposed<million, 50'000>);
  bench::add("sum_tree/small/one_edit", edited<thousand, 200'000, 1>);
  bench::add("sum_tree/small/scenario", supposed<thousand, 200'000>);
  bench::add("sum_tree/collect_nothing", collect_nothing);
  bench::add("sum_tree/collect_everything", collect_everything);
  bench::add("sum_tree/growth/resident", resident_growth);
  bench::add("sum_tree/growth/engine", engine_growth);
  bench::add("sum_tree/growth/factory", factory_growth);

  bench::report("sum_tree, one edit: times as fast as a loop", "ns", "sum_tree/loop",
                "sum_tree/one_edit", {.at_least = 50});
  bench::report("sum_tree, 1% edited: times the cost of a loop", "ns", "sum_tree/one_percent",
                "sum_tree/loop");
  bench::report("sum_tree, cold: times the cost of a loop", "ns", "sum_tree/cold", "sum_tree/loop");
  bench::report("sum_tree: bytes a cell", "bytes", "sum_tree/cold", "", {.at_most = 96});

  bench::report("scenario, a thousand inputs: times the cost of a direct edit", "ns",
                "sum_tree/small/scenario", "sum_tree/small/one_edit", {.at_most = 3});
  bench::report("scenario, a million inputs: times the cost of a direct edit", "ns",
                "sum_tree/scenario", "sum_tree/one_edit", {.at_most = 3});
  bench::report("collection that keeps everything: times the cost of a cold run", "ns",
                "sum_tree/collect_nothing", "sum_tree/cold", {.at_most = 1});
  bench::report("collection that drops everything: times the cost of a cold run", "ns",
                "sum_tree/collect_everything", "sum_tree/cold", {.at_most = 1});
  bench::report("100,000 edits: times the peak resident memory of the first 10,000", "bytes",
                "sum_tree/growth/resident", "", {.at_most = 1.1});
  bench::report("100,000 edits: times the engine's size after the first 10,000", "bytes",
                "sum_tree/growth/engine", "", {.at_most = 1.1});
  bench::report("100,000 edits: times the factory's size after the first 10,000", "bytes",
                "sum_tree/growth/factory", "", {.at_most = 1.1});
}};

}  // namespace sum_tree

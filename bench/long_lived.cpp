// What scenarios and collections cost, and whether memory stays flat over many edits.
#include <pleach/scalar.hpp>

#include "harness.hpp"
#include "sum_tree.hpp"

#include <stop_token>

namespace long_lived {

using namespace sum_tree;

void cold(bench::Trial& trial) {
  const Terms<million> terms;
  pleach::Engine engine;
  trial.time(1, [&] { bench::require(fill(engine, terms) == million, "the tree is whole"); });
}

template <int Inputs, std::size_t Rounds>
void edited(bench::Trial& trial) {
  Terms<Inputs> terms;
  pleach::Engine engine;
  double total = fill(engine, terms);
  trial.time(Rounds, [&] { total = follow(engine, terms, Rounds, 1); });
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

double offset_term(pleach::Query& q, int offset) { return q.get<Term>(0) + offset; }

// Each write has one more stale reader, which nobody asks for again.
template <int Readers>
void stale_readers(bench::Trial& trial) {
  pleach::Engine engine;
  trial.time(Readers, [&] {
    for (int i = 0; i != Readers; ++i) {
      engine.set<Term>(0, i);
      bench::require(engine.get<offset_term>(i) == 2 * i, "the reader sees the write");
    }
  });
}

double chain(pleach::Query& q, int depth, bool stops) {
  if (depth != 0) {
    return q.get<chain>(depth - 1, stops) + 1;
  }
  if (stops) {
    q.service<std::stop_source>().request_stop();
  }
  return q.get<Term>(0);
}

template <bool Stops>
void deep(bench::Trial& trial) {
  pleach::Engine engine;
  std::stop_source source;
  engine.provide(source);
  engine.set<Term>(0, 0);
  bool cancelled = false;
  trial.time(million, [&] {
    try {
      engine.get<chain>(source.get_token(), million, Stops);
    } catch (const pleach::Cancelled&) {
      cancelled = true;
    }
  });
  bench::require(cancelled == Stops, "only a stop cancels");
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
  scalar::Expr x = scalar::variable(engine.factory(), "x");
  std::mt19937 random{1};
  double serial = 0;

  Sheet() {
    engine.set<scalar::Feed>("x", 1);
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
  bench::add("long_lived/cold", cold);
  bench::add("long_lived/one_edit", edited<million, 50'000>);
  bench::add("long_lived/scenario", supposed<million, 50'000>);
  bench::add("long_lived/small/one_edit", edited<thousand, 200'000>);
  bench::add("long_lived/small/scenario", supposed<thousand, 200'000>);
  bench::add("long_lived/collect_nothing", collect_nothing);
  bench::add("long_lived/collect_everything", collect_everything);
  bench::add("long_lived/stale_readers", stale_readers<million>);
  bench::add("long_lived/small/stale_readers", stale_readers<thousand>);
  bench::add("long_lived/deep/finished", deep<false>);
  bench::add("long_lived/deep/cancelled", deep<true>);
  bench::add("long_lived/growth/resident", resident_growth);
  bench::add("long_lived/growth/engine", engine_growth);
  bench::add("long_lived/growth/factory", factory_growth);

  bench::report("scenario, a thousand inputs: times the cost of a direct edit", "ns",
                "long_lived/small/scenario", "long_lived/small/one_edit", {.at_most = 3});
  bench::report("scenario, a million inputs: times the cost of a direct edit", "ns",
                "long_lived/scenario", "long_lived/one_edit", {.at_most = 3});
  bench::report("collection that keeps everything: times the cost of a cold run", "ns",
                "long_lived/collect_nothing", "long_lived/cold", {.at_most = 1});
  bench::report("collection that drops everything: times the cost of a cold run", "ns",
                "long_lived/collect_everything", "long_lived/cold", {.at_most = 1});
  bench::report("a write with up to a million stale readers: times the cost with a thousand", "ns",
                "long_lived/stale_readers", "long_lived/small/stale_readers", {.at_most = 2});
  bench::report("a get cancelled a million deep: times the cost of finishing", "ns",
                "long_lived/deep/cancelled", "long_lived/deep/finished", {.at_most = 1.1});
  bench::report("100,000 edits: times the peak resident memory of the first 10,000", "bytes",
                "long_lived/growth/resident", "", {.at_most = 1.1});
  bench::report("100,000 edits: times the engine's size after the first 10,000", "bytes",
                "long_lived/growth/engine", "", {.at_most = 1.1});
  bench::report("100,000 edits: times the factory's size after the first 10,000", "bytes",
                "long_lived/growth/factory", "", {.at_most = 1.1});
}};

}  // namespace long_lived

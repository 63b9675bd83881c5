// The sum tree over 2^20 inputs, beside alien-signals and a plain loop that adds them all again.
// Then graphs of extreme shapes, beside that tree.
#include "sum_tree.hpp"

#include "harness.hpp"

#include <cstdlib>
#include <sstream>

namespace sum_tree {

// Edits and then a read, so many times. No rounds stands for the cold evaluation.
struct Work {
  std::size_t rounds;
  int edits;
};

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

// Does the work, and returns the last sum.
double run(bench::Trial& trial, Work work) {
  Terms<million> terms;
  const std::size_t before = bench::heap_bytes();
  pleach::Engine engine;
  double total = 0;
  trial.time(1, [&] { total = fill(engine, terms); });
  trial.weigh(bench::heap_bytes() - before, engine.size());
  if (work.rounds != 0) {
    trial.time(work.rounds, [&] { total = follow(engine, terms, work.rounds, work.edits); });
  }
  bench::require(total == terms.total() && engine.size() == 2 * million - 1, "the tree is whole");
  return total;
}

// The young generation holds the whole tree, since collecting it would take most of the time.
void run_peer(bench::Trial& trial, Work work) {
  const std::string script = PLEACH_SOURCE_ROOT "/bench/peers/sum_tree.cjs";
  std::istringstream output{bench::output_of(
      {"node", "--expose-gc", "--max-old-space-size=4096", "--min-semi-space-size=1024",
       "--max-semi-space-size=1024", script, std::to_string(million), std::to_string(work.rounds),
       std::to_string(work.edits)})};
  double seconds = 0;
  double total = 0;
  output >> seconds >> total;
  Terms<million> terms;
  for (std::size_t i = 0; i != work.rounds * static_cast<std::size_t>(work.edits); ++i) {
    terms.edit();
  }
  bench::require(total == terms.total(), "alien-signals finds the same sum");
  trial.took(std::max<std::size_t>(work.rounds, 1), std::chrono::duration<double>{seconds});
}

void add_beside_peer(const std::string& name, const std::string& label, Work work, double times) {
  static const bool has_peer =
      std::system("node -e \"require('alien-signals')\" >/dev/null 2>&1") == 0;
  const std::string peer = "alien_signals/" + name;
  bench::add("sum_tree/" + name, [=](bench::Trial& trial) { run(trial, work); });
  if (has_peer) {
    bench::add(peer, [=](bench::Trial& trial) { run_peer(trial, work); });
  } else {
    bench::skip(peer, "needs node, and alien-signals on its NODE_PATH");
  }
  bench::report("sum_tree, " + label + ": times as fast as alien-signals", "ns", peer,
                "sum_tree/" + name, {.at_least = times});
}

double chain(pleach::Query& q, int depth) {
  return depth == 1 ? q.get<Term>(0) : q.get<chain>(depth - 1) + 1;
}

double reader(pleach::Query& q, int offset) { return q.get<Term>(0) + offset; }

double all_terms(pleach::Query& q) {
  double total = 0;
  for (int i = 0; i != million; ++i) {
    total += q.get<Term>(i);
  }
  return total;
}

// A graph over the first `inputs` terms. When each of those is `term`, `read` gives `term * slope`
// more than when they are 0. Its time is divided by `items`.
struct Shape {
  int inputs;
  double (*read)(pleach::Engine&);
  double at_zero, slope;
  std::size_t items;
};

double read_tree(pleach::Engine& engine) { return engine.get<sum<million>>(1); }
double read_chain(pleach::Engine& engine) { return engine.get<chain>(million); }
double read_all_terms(pleach::Engine& engine) { return engine.get<all_terms>(); }

double read_readers(pleach::Engine& engine) {
  double total = 0;
  for (int i = 0; i != million; ++i) {
    total += engine.get<reader>(i) - i;
  }
  return total;
}

// Sets every input and reads, `passes` times. Only the last read is timed, so it runs each query.
void evaluate(bench::Trial& trial, const Shape& shape, int passes) {
  pleach::Engine engine;
  for (int term = 1; term <= passes; ++term) {
    for (int i = 0; i != shape.inputs; ++i) {
      engine.set<Term>(i, term);
    }
    double result = 0;
    trial.time(shape.items, [&] { result = shape.read(engine); });
    bench::require(result == shape.at_zero + term * shape.slope, "the result follows the inputs");
  }
}

void add_shape(const std::string& name, const Shape& shape) {
  bench::add("shape/cold/" + name, [=](bench::Trial& trial) { evaluate(trial, shape, 1); });
  bench::add("shape/edited/" + name, [=](bench::Trial& trial) { evaluate(trial, shape, 2); });
}

void report_shape(const std::string& label, const std::string& name, const std::string& unit) {
  for (const std::string when : {"cold", "edited"}) {
    bench::report(label + ", " + when + ": times the sum tree's cost a " + unit, "ns",
                  "shape/" + when + '/' + name, "shape/" + when + "/tree_" + unit, {.at_most = 3});
  }
}

const bench::Suite suite{[] {
  bench::add("sum_tree/loop", loop);
  add_beside_peer("cold", "cold", {0, 0}, 5);
  add_beside_peer("one_edit", "one edit", {50'000, 1}, 5);
  add_beside_peer("one_percent", "1% edited", {10, million / 100}, 3);
  bench::report("sum_tree: bytes a cell", "bytes", "sum_tree/cold", "", {.at_most = 64});
  bench::report("sum_tree, one edit: times as fast as a loop", "ns", "sum_tree/loop",
                "sum_tree/one_edit", {.at_least = 50});
  bench::report("sum_tree, 1% edited: times the cost of a loop", "ns", "sum_tree/one_percent",
                "sum_tree/loop");
  bench::report("sum_tree, cold: times the cost of a loop", "ns", "sum_tree/cold", "sum_tree/loop");

  add_shape("tree_query", {million, read_tree, 0, million, million - 1});
  add_shape("tree_read", {million, read_tree, 0, million, 2 * (million - 1)});
  add_shape("chain", {1, read_chain, million - 1, 1, million});
  add_shape("readers", {1, read_readers, 0, million, million});
  add_shape("reads", {million, read_all_terms, 0, million, million});
  report_shape("a chain a million deep", "chain", "query");
  report_shape("a million readers of one input", "readers", "query");
  report_shape("a million reads by one query", "reads", "read");
}};

}  // namespace sum_tree

// Liveness by a cyclic query, beside a worklist over the same sets.
#include "liveness/liveness.hpp"
#include "harness.hpp"

#include <random>

namespace liveness {

constexpr int variables = 64;

// Structured code: runs of blocks, branches, and loops nested up to four deep.
class Code {
 public:
  Code(int functions, int blocks) {
    for (int function = 1; function <= functions; ++function) {
      entries.push_back(size());
      while (size() < function * (blocks / functions)) {
        add_statement(0);
      }
      all[add_block()].successors.clear();
    }
  }

  std::vector<Block> all;
  std::vector<int> entries;
  std::vector<std::pair<int, int>> small_loops;  // the entry of its function, and a block in it

  int size() const { return static_cast<int>(all.size()); }

 private:
  int below(unsigned bound) { return static_cast<int>(random_() % bound); }

  int add_block() {
    all.push_back({plus({below(variables)}, {below(variables)}), {below(variables)}, {size() + 1}});
    return size() - 1;
  }

  void add_statement(int depth) {
    const int kind = depth < 4 ? below(5) : 0;
    const int first = add_block();
    if (kind < 3) {
      return;
    }
    for (int left = 1 + below(3); left != 0; --left) {
      add_statement(depth + 1);
    }
    if (kind == 4) {
      all[add_block()].successors = {first};
      if (depth == 0 && size() - first <= 8) {
        small_loops.emplace_back(entries.back(), first + 1);
      }
    }
    all[first].successors.push_back(size());
  }

  std::mt19937 random_{1};
};

// It always takes the last block that is pending, so each loop settles before what leads to it.
std::vector<Set> solve(const std::vector<Block>& blocks) {
  std::vector<std::vector<int>> predecessors(blocks.size());
  const auto count = static_cast<int>(blocks.size());
  for (int block = 0; block != count; ++block) {
    for (const int successor : blocks[block].successors) {
      predecessors[successor].push_back(block);
    }
  }
  std::vector<Set> live(blocks.size());
  std::vector<char> is_pending(blocks.size(), 1);
  for (int next = count - 1; next >= 0;) {
    const int at = next--;
    if (std::exchange(is_pending[at], 0) == 0) {
      continue;
    }
    Set out;
    for (const int successor : blocks[at].successors) {
      out = plus(out, live[successor]);
    }
    if (Set in = plus(blocks[at].uses, minus(std::move(out), blocks[at].defines)); in != live[at]) {
      live[at] = std::move(in);
      for (const int predecessor : predecessors[at]) {
        is_pending[predecessor] = 1;
        next = std::max(next, predecessor);
      }
    }
  }
  return live;
}

void load(pleach::Engine& engine, const Code& code) {
  for (int block = 0; block != code.size(); ++block) {
    engine.set<Blocks>(block, code.all[block]);
  }
}

void analyse(pleach::Engine& engine, const Code& code) {
  for (const int entry : code.entries) {
    benchmark::DoNotOptimize(engine.get<live_in>(entry));
  }
}

void verify(pleach::Engine& engine, const Code& code) {
  const std::vector<Set> expected = solve(code.all);
  const std::uint64_t runs = engine.counters().runs;
  for (int block = 0; block != code.size(); ++block) {
    bench::require(engine.get<live_in>(block) == expected[block], "it agrees with the worklist");
  }
  bench::require(engine.counters().runs == runs, "all blocks had been analysed");
}

void by_worklist(bench::Trial& trial, const Code& code) {
  std::vector<Set> live;
  trial.time(1, [&] { live = solve(code.all); });
}

void cold(bench::Trial& trial, const Code& code) {
  pleach::Engine engine;
  load(engine, code);
  const bench::PeakMemory peak;
  trial.time(1, [&] { analyse(engine, code); });
  trial.weigh(peak.bytes(), 1);
  verify(engine, code);
}

// Each edit gives a block other uses, and asks for the entry of its function.
void edited(bench::Trial& trial, Code code) {
  constexpr int edits = 100;
  pleach::Engine engine;
  load(engine, code);
  analyse(engine, code);
  std::mt19937 random{2};
  trial.time(edits, [&] {
    for (int edit = 0; edit != edits; ++edit) {
      const auto [entry, block] = code.small_loops[random() % code.small_loops.size()];
      code.all[block].uses = {static_cast<int>(random() % variables)};
      engine.set<Blocks>(block, code.all[block]);
      benchmark::DoNotOptimize(engine.get<live_in>(entry));
    }
  });
  verify(engine, code);
}

void add_cases(const std::string& shape, int blocks_each) {
  const auto add = [&](const std::string& name, auto body, int blocks) {
    bench::add("liveness/" + shape + '/' + name, [=](bench::Trial& trial) {
      body(trial, Code{std::max(blocks / blocks_each, 1), blocks});
    });
  };
  const auto report = [&](const std::string& label, const char* counter, const char* numerator,
                          const char* denominator, bench::Target target) {
    const std::string prefix = "liveness/" + shape + '/';
    bench::report("liveness in " + shape + ", " + label, counter, prefix + numerator,
                  prefix + denominator, target);
  };
  add("worklist", by_worklist, 100'000);
  add("cold", cold, 100'000);
  add("edit", edited, 100'000);
  add("larger", cold, 1'000'000);
  report("cold: times the cost of a worklist", "ns", "cold", "worklist", {.at_most = 3});
  report("one loop edited: times as fast as it", "ns", "worklist", "edit", {.at_least = 100});
  report("ten times the blocks: times the time", "ns", "larger", "cold", {.at_most = 15});
  report("the same: times the peak memory", "bytes", "larger", "cold", {.at_most = 15});
}

const bench::Suite suite{[] {
  add_cases("functions", 1000);
  add_cases("one function", INT_MAX);
}};

}  // namespace liveness

// Sequences and maps of a million handles, beside a vector of the same; and environments.
#include <pleach/collections.hpp>
#include <pleach/query.hpp>

#include "harness.hpp"

#include <random>

namespace collections {

struct Num {
  int value;
};
PLEACH_FIELDS(Num, value);
using Term = pleach::Ref<Num>;
using Terms = pleach::Seq<Term>;
using Table = pleach::Map<int, Term>;

constexpr int million = 1'000'000;
constexpr std::size_t edits = 20'000;

std::vector<Term> numbers(pleach::Factory& nodes, int count, int period) {
  std::vector<Term> all;
  for (int i = 0; i != count; ++i) all.push_back(nodes.make<Num>(i % period));
  return all;
}

Table table_of(const std::vector<Term>& terms) {
  std::vector<std::pair<int, Term>> entries;
  for (const Term& term : terms) entries.emplace_back(2 * static_cast<int>(entries.size()), term);
  return {terms[0].factory(), std::move(entries)};
}

// Each edit is of the same collection, so that its contents stay as they were made.
template <class All, class Edit>
void time_edits(bench::Trial& trial, const All& all, const Edit& edit) {
  std::mt19937 random{1};
  std::vector<Term> fresh;
  while (fresh.size() != edits)
    fresh.push_back(all.factory().template make<Num>(-1 - static_cast<int>(fresh.size())));
  const std::size_t before = bench::heap_bytes();
  trial.time(edits, [&] {
    for (const Term& term : fresh) benchmark::DoNotOptimize(edit(random() % million, term));
  });
  trial.weigh(bench::heap_bytes() - before, edits);
}

void edit_sequence(bench::Trial& trial, int period) {
  pleach::Factory nodes;
  const Terms all{nodes, numbers(nodes, million, period)};
  time_edits(trial, all, [&](std::size_t at, const Term& term) {
    return at % 3 == 0 ? all.set(at, term) : at % 3 == 1 ? all.insert(at, term) : all.erase(at);
  });
}

void edit_map(bench::Trial& trial) {
  pleach::Factory nodes;
  const Table all = table_of(numbers(nodes, million, million));
  time_edits(trial, all, [&](std::size_t at, const Term& term) {
    const int key = 2 * static_cast<int>(at);
    return at % 3 == 0 ? all.erase(key) : all.set(key + static_cast<int>(at % 3 - 1), term);
  });
}

template <class All>
All built(const std::vector<Term>& terms) {
  if constexpr (std::is_same_v<All, Terms>) {
    return {terms[0].factory(), terms};
  } else {
    return terms;
  }
}

template <class All>
void build(bench::Trial& trial) {
  pleach::Factory nodes;
  const std::vector<Term> terms = numbers(nodes, million, million);
  All all;
  trial.time(million, [&] { all = built<All>(terms); });
  bench::require(std::ranges::equal(all, terms), "it holds the handles");
}

template <class All>
void iterate(bench::Trial& trial) {
  constexpr int rounds = 20;
  pleach::Factory nodes;
  const All all = built<All>(numbers(nodes, million, million));
  std::int64_t sum = 0;
  trial.time(std::size_t{rounds} * million, [&] {
    for (int round = 0; round != rounds; ++round) {
      std::int64_t own = 0;
      for (const Term& term : all) own += term->value;
      sum += own;
    }
  });
  bench::require(sum == std::int64_t{rounds} * million * (million - 1) / 2, "each is seen once");
}

using Names = pleach::Map<std::string, int>;

int innermost(pleach::Query& q, int depth, const Names& around) {
  const auto level = static_cast<int>(around.size());
  return level == depth ? level
                        : q.get<innermost>(depth, around.set("v" + std::to_string(level), level));
}

void nest(bench::Trial& trial, int depth) {
  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  const std::size_t before = bench::heap_bytes();
  const auto lets = static_cast<std::size_t>(depth);
  trial.time(lets, [&] { engine.get<innermost>(depth, Names{nodes}); });
  trial.weigh(bench::heap_bytes() - before, lets);
}

void report_edits(const std::string& name) {
  bench::report("collections, " + name + ": nanoseconds for an edit", "ns", "collections/" + name,
                "", {.at_most = 10'000});
  bench::report("collections, " + name + ": bytes for an edit", "bytes", "collections/" + name, "",
                {.at_most = 4096});
}

const bench::Suite suite{[] {
  for (const int period : {million, 1000, 40, 2, 1}) {
    const std::string name = "a Seq with period " + std::to_string(period);
    bench::add("collections/" + name, [=](bench::Trial& trial) { edit_sequence(trial, period); });
    report_edits(name);
  }
  bench::add("collections/a Map", edit_map);
  report_edits("a Map");

  bench::add("collections/build/seq", build<Terms>);
  bench::add("collections/build/vector", build<std::vector<Term>>);
  bench::add("collections/iterate/seq", iterate<Terms>);
  bench::add("collections/iterate/vector", iterate<std::vector<Term>>);
  bench::report("collections, building: times the cost of a vector", "ns", "collections/build/seq",
                "collections/build/vector", {.at_most = 3});
  bench::report("collections, iteration: times the cost of a vector", "ns",
                "collections/iterate/seq", "collections/iterate/vector", {.at_most = 2});

  bench::add("collections/lets/small", [](bench::Trial& trial) { nest(trial, 10'000); });
  bench::add("collections/lets/large", [](bench::Trial& trial) { nest(trial, 100'000); });
  bench::report("collections, 100,000 environments: bytes for each, beside 10,000", "bytes",
                "collections/lets/large", "collections/lets/small", {.at_most = 1.5});
}};

}  // namespace collections

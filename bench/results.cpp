// Stored results: a start from a full store, and filling one, beside a start with no store.
#include "harness.hpp"
#include "language/stored.hpp"
#include "language_program.hpp"
#include "persist/relay.hpp"

namespace results {

using namespace std::chrono_literals;
using pleach::test::Scratch;

struct Seed : pleach::Input<int(int)> {};
struct Effort : pleach::Input<std::chrono::microseconds()> {};

int work(pleach::Query& q, int key) {
  const auto end = std::chrono::steady_clock::now() + q.get<Effort>();
  while (std::chrono::steady_clock::now() < end) {
  }
  return q.get<Seed>(key) + 1;
}

// All that a process does, up to the end of its store. With no location it has none.
void start(const std::string& location, int count, std::chrono::microseconds effort, bool is_warm) {
  pleach::Engine engine;
  std::optional<pleach::StoredResults> stored;
  if (!location.empty()) {
    stored.emplace(engine, std::vector{pleach::open_store(location)}, "1");
    stored->input<Seed>("seed");
    stored->input<Effort>("effort");
    stored->query<work>("work");
  }
  std::vector<int> keys;
  for (int key = 0; key != count; ++key) engine.set<Seed>(keys.emplace_back(key), key);
  engine.set<Effort>(effort);
  bench::require(pleach::get_all<work>(engine, keys).back() == count, "the last result is right");
  bench::require(engine.counters().runs == (is_warm ? 0 : keys.size()),
                 "a warm start runs nothing");
}

void add_starts(const std::string& name, int count, std::chrono::microseconds effort) {
  const auto time = [=](bench::Trial& trial, const std::string& location, bool is_warm) {
    trial.time(static_cast<std::size_t>(count), [&] { start(location, count, effort, is_warm); });
  };
  bench::add(name + "/cold", [=](bench::Trial& trial) { time(trial, "", false); });
  bench::add(name + "/filling", [=](bench::Trial& trial) {
    const Scratch folder;
    time(trial, folder / "results", false);
  });
  bench::add(name + "/warm", [=](bench::Trial& trial) {
    const Scratch folder;
    start(folder / "results", count, effort, false);
    time(trial, folder / "results", true);
  });
}

// It reports the round trips in place of bytes.
void over_redis(bench::Trial& trial, bool is_warm) {
  constexpr int count = 10'000;
  const pleach::test::RedisServer server;
  if (is_warm) start(server.url(), count, 0us, false);
  const pleach::test::Relay relay{server.port(), 1ms};
  trial.time(count, [&] { start(relay.url(), count, 0us, is_warm); });
  trial.weigh(relay.round_trips(), 1);
}

// 20,000 functions. Neither time includes the end of the engine.
void check(bench::Trial& trial, bool has_store, bool is_warm, void (*edit)(language_edits::File&)) {
  using namespace language_edits;
  const Scratch folder;
  const auto run = [&](pleach::Engine& engine, const std::vector<std::string>& texts) {
    pleach::StoredResults stored{engine, {pleach::open_store(folder / "results")}, "1"};
    language::declare(stored);
    return load(engine, texts);
  };
  std::vector<File> program(2000);
  if (pleach::Engine earlier; is_warm) run(earlier, texts_of(program));
  edit(program[700]);
  const std::vector<std::string> texts = texts_of(program);
  pleach::Engine engine, fresh;
  Diagnostics found;
  trial.time(1, [&] { found = has_store ? run(engine, texts) : load(engine, texts); });
  bench::require(found == load(fresh, texts), "the diagnostics are those from scratch");
}

void add_check(const std::string& name, bool has_store, bool is_warm,
               void (*edit)(language_edits::File&)) {
  bench::add("results/language/" + name,
             [=](bench::Trial& trial) { check(trial, has_store, is_warm, edit); });
  if (!is_warm) return;
  bench::report("results, language, " + name + ": times as fast as cold", "ns",
                "results/language/cold", "results/language/" + name, {.at_least = 3});
}

const bench::Suite suite{[] {
  add_starts("results/1 ms", 2000, 1ms);
  bench::report("results, 1 ms a query: a warm start, times as fast as a cold one", "ns",
                "results/1 ms/cold", "results/1 ms/warm", {.at_least = 50});
  bench::report("results, 1 ms a query: filling the store, times the cost without one", "ns",
                "results/1 ms/filling", "results/1 ms/cold", {.at_most = 1.1});
  add_starts("results/no work", 20'000, 0us);
  bench::report("results, nanoseconds to restore one", "ns", "results/no work/warm", "");
  bench::report("results, nanoseconds to miss one and write it", "ns", "results/no work/filling",
                "");

  for (const bool is_warm : {false, true}) {
    const std::string name = is_warm ? "warm" : "filling";
    bench::add("results/redis/" + name,
               [is_warm](bench::Trial& trial) { over_redis(trial, is_warm); });
    bench::report("results, 10,000 over Redis, " + name + ": round trips", "bytes",
                  "results/redis/" + name, "", {.at_most = 99});
  }

  using language_edits::File;
  add_check("cold", false, false, [](File&) {});
  add_check("filling", true, false, [](File&) {});
  add_check("warm", true, true, [](File&) {});
  add_check("warm, one body edited", true, true, [](File& file) { ++file.constant; });
  add_check("warm, one signature edited", true, true, [](File& file) { file.takes_bool = true; });
  bench::report("results, language: filling the store, times the cost without one", "ns",
                "results/language/filling", "results/language/cold");
}};

}  // namespace results

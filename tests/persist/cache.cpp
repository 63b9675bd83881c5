#include "persist/client.hpp"
#include "support/scratch.hpp"

#include <atomic>
#include <iostream>
#include <latch>
#include <sstream>
#include <thread>

using namespace pleach;
using namespace pleach::test;
using namespace std::chrono_literals;

namespace {

struct FaultyStore : CacheStore {
  std::string name() const override { return "faulty"; }
  std::optional<std::string> get(const Digest& key) override {
    ++reads;
    if (!can_read) throw std::runtime_error{"no\nreading"};
    return inner->get(key);
  }
  std::uint64_t put(const Digest& key, std::string_view entry) override {
    ++writes;
    if (!can_write) throw Error{"no writing"};
    return inner->put(key, entry);
  }
  StoreUsage usage() override { return inner->usage(); }
  void clear() override { inner->clear(); }

  std::shared_ptr<CacheStore> inner = memory_store();
  bool can_read = true, can_write = true;
  int reads = 0, writes = 0;
};

struct Failure {};

void in_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::thread> threads;
  for (int index = 0; index != count; ++index) threads.emplace_back(work, index);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

TEST_CASE("a cache counts hits, misses, bytes and evictions") {
  Client client{{memory_store({.max_bytes = 2 * entry_size})}};
  CHECK(client.ask({1, 1, 2, 3}) == "mhmm");
  CHECK(client.cache.counters() ==
        CacheCounters{
            .hits = 1, .misses = 3, .bytes_read = 100, .bytes_written = 300, .evictions = 1});
  CHECK(client.warnings.empty());
}

TEST_CASE("an empty artifact is kept like any other") {
  Client client{{memory_store()}};
  CHECK_FALSE(client.hits(1, 0));
  CHECK(client.hits(1, 0));
}

TEST_CASE("a cache may have no stores, but no null one") {
  CHECK(Client{Stores{}}.ask({1, 1}) == "mm");
  CHECK_THROWS_WITH(Client({memory_store(), nullptr}), "store 1 of the cache is null");
}

TEST_CASE("a miss fills every layer, and a hit fills the earlier ones") {
  const auto near = memory_store(), middle = memory_store(), far = memory_store();
  Client{{middle}}.hits(1);
  CHECK(Client{{near, middle, far}}.ask({1, 2}) == "hm");
  CHECK(Client{{near}}.ask({1, 2}) == "hh");
  CHECK(Client{{middle}}.ask({1, 2}) == "hh");
  CHECK(Client{{far}}.ask({1, 2}) == "mh");
}

TEST_CASE("a failed compile stores nothing") {
  const auto store = memory_store();
  Client client{{store}};
  CHECK_THROWS_AS(client.cache.get(key(1), []() -> std::string { throw Failure{}; }), Failure);
  CHECK(store->usage() == StoreUsage{});
  CHECK(client.ask({1, 1}) == "mh");
}

TEST_CASE("a compile function may ask for another key, but not for its own") {
  CompileCache cache{{memory_store()}};
  const auto via = [&](int outer, int inner) {
    return cache.get(key(outer), [&] { return cache.get(key(inner), [] { return "in"; }) + "!"; });
  };
  CHECK(via(1, 2) == "in!");
  CHECK_THROWS_WITH(via(3, 3), ContainsSubstring("that same key"));
  CHECK(via(3, 1) == "in!!");
}

TEST_CASE("any damage to an entry is a miss with one warning, and is mended") {
  const auto store = memory_store();
  Client{{store}}.ask({1, 2});
  const std::string entry = store->get(key(1)).value();
  std::vector<std::string> wrong{entry + 'x', store->get(key(2)).value()};
  for (std::size_t at = 0; at != entry.size(); ++at) {
    wrong.push_back(entry.substr(0, at));
    wrong.emplace_back(entry)[at] ^= 1;
  }
  for (const std::string& bytes : wrong) {
    store->put(key(1), bytes);
    Client client{{store}};
    REQUIRE(client.ask({1, 1, 2}) == "mhh");
    REQUIRE_THAT(client.only_warning(), ContainsSubstring(key(1).hex()));
  }
}

TEST_CASE("a store that fails gives one warning and is left alone, while the others serve") {
  const auto faulty = std::make_shared<FaultyStore>();
  faulty->can_read = false;
  Client client{{faulty, memory_store()}};
  CHECK(client.ask({1, 2, 1}) == "mmh");
  CHECK(client.only_warning() == "cache faulty: no\\nreading");
  CHECK(faulty->reads == 1);
  CHECK(faulty->writes == 0);
}

TEST_CASE("a store is tried again after its rest, and each outage gives one warning") {
  const auto faulty = std::make_shared<FaultyStore>();
  Client client{{faulty}, 0ms};
  for (const int outage : {1, 2}) {
    faulty->can_read = false;
    CHECK(client.ask({outage, outage}) == "mm");
    faulty->can_read = true;
    CHECK(client.ask({outage, outage}) == "mh");
    CHECK(std::ssize(client.warnings) == outage);
  }
}

TEST_CASE("a store that cannot be written still serves hits") {
  const auto faulty = std::make_shared<FaultyStore>();
  Client{{faulty->inner}}.hits(1);
  faulty->inner->put(key(2), "damaged");
  faulty->can_write = false;
  Client client{{faulty}};
  CHECK(client.ask({2, 1, 2, 3, 1}) == "mhmmh");
  CHECK(client.warnings.size() == 1);
  CHECK(faulty->writes == 1);
}

TEST_CASE("a warning goes to standard error by default") {
  const auto faulty = std::make_shared<FaultyStore>();
  faulty->can_write = false;
  std::ostringstream text;
  std::streambuf* const original = std::cerr.rdbuf(text.rdbuf());
  CompileCache{{faulty}}.get(key(1), [] { return ""; });
  std::cerr.rdbuf(original);
  CHECK(text.str() == "pleach: warning: cache faulty: no writing\n");
}

TEST_CASE("threads that ask for one missing key share one compile, and its outcome") {
  const bool fails = GENERATE(false, true);
  CompileCache cache{Stores{}};  // With no store, only the sharing can save a compile.
  std::latch arrived{8};
  std::atomic<int> results = 0, failures = 0;
  in_threads(8, [&](int) {
    const auto compile = [&] {
      arrived.wait();
      std::this_thread::sleep_for(300ms);  // for the last to get from the latch into the cache
      return fails ? throw Failure{} : artifact(1);
    };
    arrived.count_down();
    try {
      results += cache.get(key(1), compile) == artifact(1) ? 1 : 0;
    } catch (const Failure&) {
      ++failures;
    }
  });
  CHECK((fails ? failures : results) == 8);
  CHECK(cache.counters() == CacheCounters{.hits = fails ? 0U : 7U, .misses = 1});
}

TEST_CASE("threads compile each of many keys once, through layers that evict") {
  const Scratch folder;
  Client client{{memory_store({.max_bytes = 5 * entry_size}), sqlite_store(folder / "cache")}};
  in_threads(8, [&](int thread) {
    for (int step = 0; step != 200; ++step) client.hits((step + thread / 2) % 50);
  });
  CHECK(client.cache.counters().misses == 50);
  CHECK(client.cache.counters().hits == 8 * 200 - 50);
  CHECK(client.warnings.empty());
}

TEST_CASE("two compiles that need each other throw instead of waiting for ever") {
  CompileCache cache{{memory_store()}};
  std::latch compiling{2};
  std::atomic<int> refusals = 0;
  in_threads(2, [&](int thread) {
    cache.get(key(thread), [&]() -> std::string {
      compiling.arrive_and_wait();
      try {
        return cache.get(key(1 - thread), [] { return ""; });
      } catch (const Error&) {
        ++refusals;
        return "";
      }
    });
  });
  CHECK(refusals == 1);
}

// Stores that are shared, slow, small, full, damaged or dead cost nothing but speed.
#include "persist/stores.hpp"
#include "results/project.hpp"

#if defined(PLEACH_HAS_REDIS)
#include "persist/relay.hpp"
#endif

#include <sys/resource.h>

#include <random>

namespace pleach::test::project {
namespace {

// Long names and warnings make for blobs beside the records.
Sources sources_for(int count, int each) {
  Sources sources = many_files(count, each);
  for (int index = 0; index < count; index += 10) {
    sources["f" + std::to_string(index)] +=
        " x" + std::string(600 + static_cast<std::size_t>(index), 'x');
  }
  return sources;
}

// Returns how many queries ran, and throws if a result is wrong.
std::size_t build_with(Tool& tool, int count, int each) {
  const std::size_t warnings = tool.engine.diagnostics<Warning, build>().size();
  if (tool.engine.get<build>() != count * each ||
      warnings != static_cast<std::size_t>((count + 9) / 10)) {
    throw std::logic_error{"a result is wrong"};
  }
  tool.stored.flush();
  return tool.runs().size();
}

std::size_t build_with(const std::shared_ptr<CacheStore>& store, int count, int each = 1,
                       Texts* warnings = nullptr) {
  Tool tool{{store}, sources_for(count, each)};
  const std::size_t runs = build_with(tool, count, each);
  if (warnings != nullptr) *warnings = tool.warnings;
  return runs;
}

void check_two_processes(const std::string& location) {
  const auto work = [&](int each) {
    Texts warnings;
    for (int round = 0; round != 10 && warnings.empty(); ++round) {
      build_with(open_store(location, {.timeout = 60s}), 100 + round, each, &warnings);
    }
    return to_text(warnings, 999);
  };
  const Child first{[&] { return work(1); }}, second{[&] { return work(2); }};
  CHECK(first.report() == "[]");
  CHECK(second.report() == "[]");
  for (const int each : {1, 2})
    build_with(open_store(location), 109, each);  // A race may lose one.
  for (const int each : {1, 2}) CHECK(build_with(open_store(location), 109, each) == 0);
}

}  // namespace

TEST_CASE("two processes share a file") {
  const Scratch folder;
  check_two_processes(folder / "results");
}

TEST_CASE("a writer that is killed at any moment poisons nothing") {
  const Scratch folder;
  std::mt19937 random{1};
  for (int round = 1; round != 16; ++round) {
    const Child writer{[&] {
      for (int each = 1;; ++each) build_with(open_store(folder / "results"), 50, each % 6 + 1);
      return "";
    }};
    std::this_thread::sleep_for(std::chrono::microseconds{random() % 40'000});
    writer.kill();
    REQUIRE(writer.report() == "killed");
    Texts warnings;
    build_with(open_store(folder / "results"), 50, round % 6 + 1, &warnings);
    CHECK(warnings == Texts{});
    CHECK(build_with(open_store(folder / "results"), 50, round % 6 + 1) == 0);
  }
}

TEST_CASE("a full disk gives one warning, and what was stored before still serves") {
  const Scratch folder;
  build_with(open_store(folder / "results"), 20);
  const Child child{[&] {
    ::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{100'000, 100'000};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    Tool tool{{open_store(folder / "results")}, sources_for(3000, 1)};
    build_with(tool, 3000, 1);
    return to_text(std::tuple{tool.stored.counters().restored, tool.stored.counters().written,
                              tool.warnings.size()});
  }};
  CHECK(child.report() == "(20, 0, 1)");
  CHECK(build_with(open_store(folder / "results"), 20) == 0);
}

TEST_CASE("an entry that is damaged, foreign or gone is a miss, and is then replaced") {
  const auto whole = std::make_shared<PlainStore>();
  build_with(whole, 30);
  std::mt19937 random{1};
  for (const auto& [key, entry] : whole->entries) {
    for (int fault = 0; fault != 4; ++fault) {
      const auto store = std::make_shared<PlainStore>();
      store->entries = whole->entries;
      std::string& bytes = store->entries[key];
      if (fault == 0) bytes[random() % bytes.size()] ^= static_cast<char>(1U << random() % 8);
      if (fault == 1) bytes.resize(random() % bytes.size());
      if (fault == 2)
        bytes = (key == whole->entries.begin()->first ? *whole->entries.rbegin()
                                                      : *whole->entries.begin())
                    .second;
      if (fault == 3) store->entries.erase(key);
      Texts warnings;
      REQUIRE(build_with(store, 30, 1, &warnings) != 0);
      REQUIRE(warnings.size() == (fault == 3 ? 0 : 1));
      REQUIRE(build_with(store, 30) == 0);
    }
  }
}

TEST_CASE("so is a file with damaged bytes") {
  const Scratch folder;
  build_with(open_store(folder / "whole"), 200);
  std::mt19937 random{1};
  std::size_t runs = 0;
  for (int round = 0; round != (is_sanitized ? 5 : 30); ++round) {
    std::string bytes = folder.read("whole");
    for (int left = 1 + round; left != 0; --left)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    runs += build_with(open_store(folder.write(std::to_string(round), bytes)), 200);
  }
  CHECK(runs != 0);
}

TEST_CASE("a store stays within its size, and an entry that is too large keeps no other out") {
  const Scratch folder;
  const StoreOptions options{.max_bytes = 20'000};
  for (const auto& store : {memory_store(options), open_store(folder / "results", options)}) {
    for (int each = 1; each != 4; ++each) {
      Tool tool{{store}, many_files(1000, each)};
      CHECK(tool.engine.get<build>() == 1000 * each);
      tool.stored.flush();
      CHECK(tool.stored.counters().written >= 900);
      CHECK_THAT(to_text(tool.warnings, 999), ContainsSubstring("is over the limit of 20000"));
      CHECK(tool.warnings.size() == 1);
      CHECK(store->usage().bytes <= options.max_bytes);
    }
    build_with(store, 20);
    CHECK(build_with(store, 20) == 0);
  }
}

TEST_CASE("a store that gives too few answers gets a warning") {
  struct Curt : PlainStore {
    std::vector<std::optional<std::string>> get_many(std::span<const Digest>) override {
      return {};
    }
  };
  Tool tool{{std::make_shared<Curt>()}, many_files(10)};
  CHECK(tool.engine.get<build>() == 10);
  CHECK_THAT(to_text(tool.warnings, 999), ContainsSubstring("get_many gave 0 answers"));
}

#if defined(PLEACH_HAS_REDIS)

TEST_CASE("two processes share a server") {
  const RedisServer server;
  check_two_processes(server.url());
}

TEST_CASE("results under a get_all take a round trip for each thousand") {
  const std::size_t threads = GENERATE(1, 2);
  const StoreOptions options{.timeout = 60s,
                             .expiry = threads == 1 ? std::nullopt : std::optional{1h}};
  const int count = is_sanitized ? 2500 : 10'000;
  const RedisServer server;
  for (const bool is_warm : {false, true}) {
    const Relay relay{server.port()};
    Tool tool{{open_store(relay.url(), options)}, many_files(count)};
    const Threads crew{tool.engine, threads};
    CHECK(tool.engine.get<build>() == count);
    tool.stored.flush();
    CHECK(tool.runs().empty() == is_warm);
    // Commands with an expiry are sent ahead of their replies, which the relay takes for turns.
    CHECK((relay.round_trips() < 50 || (options.expiry && !is_warm)));
  }
}

TEST_CASE("a server that is dead or silent costs one wait and one warning") {
  const bool is_silent = GENERATE(false, true);
  const Port port;
  if (is_silent) REQUIRE(::listen(port.socket(), 16) == 0);
  const auto near = memory_store();
  Tool tool{{near, open_store(port.url(), {.timeout = 50ms})}, sources_for(3000, 1)};
  CHECK(build_with(tool, 3000, 1) != 0);
  CHECK(tool.warnings.size() == 1);
  CHECK(build_with(near, 3000) == 0);
}

TEST_CASE("a server may die in the middle of a get") {
  RedisServer server;
  build_with(open_store(server.url()), 3000);
  Sources sources = sources_for(3000, 1);
  sources["f1"] = "0 1";
  Tool tool{{open_store(server.url())}, sources};
  tool.engine.observe([&](const QueryCall&) { server.stop(); });
  build_with(tool, 3000, 1);
  CHECK(tool.stored.counters().restored != 0);
  CHECK(tool.stored.counters().missed > 1);
  CHECK(tool.warnings.size() == 1);
}

#endif

}  // namespace pleach::test::project

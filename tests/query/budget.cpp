// The byte budget: what it counts, what it drops, and what then runs again.
#include "invariants.hpp"
#include "programs.hpp"
#include "support.hpp"

#include <list>

namespace pleach::test {
namespace {

struct Blob {
  std::size_t size;

  friend bool operator==(const Blob&, const Blob&) = default;
  friend std::size_t byte_size(const Blob& blob) { return blob.size; }
};

struct Size : Input<std::size_t(int)> {};
struct Given : Input<Blob()> {};

Blob blob(Query& q, int index) { return {q.get<Size>(index) / 10 * 10}; }

std::size_t total(Query& q) { return q.get<blob>(0).size + q.get<blob>(1).size; }

std::size_t scaled(Query& q) { return q.get<blob>(0).size * q.get<Size>(2); }

Blob chain(Query& q, int height) { return height == 0 ? q.get<blob>(0) : q.get<chain>(height - 1); }

std::vector<std::optional<Blob>> several(Query& q) { return {q.get<Given>(), {}, Blob{4}}; }

static_assert(sizeof(detail::QueryOf<total>::Entry) == 24, "a cell with no size pays for none");

struct Blobs {
  Blobs() {
    for (const int index : {0, 1, 2}) {
      engine.set<Size>(index, 10);
    }
  }

  Engine engine;
  Log log{engine};
};

TEST_CASE_METHOD(Blobs, "an engine counts the sizes of results, and not those of inputs") {
  engine.set<Given>(Blob{3});
  CHECK(engine.bytes_held() == 0);
  engine.get<several>();
  CHECK(engine.bytes_held() == 7);
  engine.set<Given>(Blob{30});
  engine.get<several>();
  CHECK(engine.bytes_held() == 34);
  engine.set_budget(0);
  CHECK(engine.bytes_held() == 0);
  CHECK(engine.get<Given>().size == 30);
}

TEST_CASE_METHOD(Blobs, "the budget drops the value that was used least recently") {
  engine.set_budget(20);
  for (const int index : {0, 1, 0, 2, 0, 2, 1}) {
    CHECK(engine.get<blob>(index).size == 10);
  }
  CHECK(log.take() == Calls{"blob(0)", "blob(1)", "blob(2)", "blob(1)"});
  CHECK(engine.bytes_held() == 20);
}

std::size_t sum_of(Query& q, const std::vector<int>& indices, int /*round*/) {
  std::size_t sum = 0;
  for (const int index : indices) {
    sum += q.get<blob>(index).size;
  }
  return sum;
}

TEST_CASE_METHOD(Blobs, "random reads under a budget run what a list by last use does not have") {
  constexpr std::size_t fit = 3;
  engine.set_budget(10 * fit);
  for (int index = 0; index != 6; ++index) {
    engine.set<Size>(index, 10);
  }
  Random random{1};
  std::list<int> kept;
  for (int round = 0; round != 1000; ++round) {
    const int first = random.below(6);
    std::vector indices{first, (first + 1 + random.below(5)) % 6};
    indices.resize(1 + random.below(2));
    Calls expected;
    for (const int index : indices) {
      if (kept.remove(index) == 0) {
        expected.push_back("blob(" + std::to_string(index) + ")");
      }
      kept.push_back(index);
      if (kept.size() > fit) {
        kept.pop_front();
      }
    }
    indices.size() == 1 ? engine.get<blob>(first).size : engine.get<sum_of>(indices, round);
    Calls ran = log.take();
    std::erase_if(ran, [](const std::string& call) { return call.starts_with("sum_of"); });
    CAPTURE(round, indices, kept);
    REQUIRE(ran == expected);
    check_invariants(engine);
  }
}

// Asks for a stop from one question on, which another thread could do at any moment.
struct Fuse {
  bool stop_possible() const { return true; }
  bool stop_requested() const { return --*left < 0; }
  int* left;
};

TEST_CASE_METHOD(Blobs, "random edits and stops at a budget of 0 run each query once a get") {
  engine.set_budget(0);
  Random random{1};
  for (std::size_t round = 2; round != 500; ++round) {
    engine.set<Size>(random.below(2), 10 * round);
    int left = random.below(2) == 0 ? random.below(12) : 1000;
    try {
      engine.get<total>(Fuse{&left});
    } catch (const Cancelled&) {
      REQUIRE(left < 0);
    }
    check_invariants(engine);
    const Calls ran = log.take();
    REQUIRE(std::set(ran.begin(), ran.end()).size() == ran.size());
  }
}

// Fails for as long as its service says so, as if the disk were full.
Blob troubled(Query& q) { return q.service<bool>() ? throw Error{"trouble"} : Blob{10}; }
std::size_t untroubled(Query& q) {
  try {
    return q.get<blob>(0).size + q.get<troubled>().size;
  } catch (const Error&) {
    return 0;
  }
}

TEST_CASE_METHOD(Blobs, "a sized value that follows a failure is news to a reader in doubt") {
  bool trouble = true;
  engine.provide(trouble);
  CHECK(engine.get<untroubled>() == 0);
  trouble = false;
  engine.set<Size>(0, 11);
  engine.get<troubled>();
  CHECK(engine.get<untroubled>() == 20);
}

TEST_CASE_METHOD(Blobs, "a value of no size is never dropped") {
  engine.set_budget(0);
  engine.set<Size>(0, 0);
  for (const int index : {0, 1, 0}) {
    engine.get<blob>(index);
  }
  CHECK(log.take() == Calls{"blob(0)", "blob(1)"});
}

TEST_CASE_METHOD(Blobs, "a re-check passes over a dropped value") {
  engine.set_budget(0);
  engine.get<total>();
  log.take();
  const Hold second = engine.hold<blob>(1);
  engine.get<blob>(1);
  engine.set<Size>(1, 11);
  CHECK(engine.get<total>() == 20);
  CHECK(log.take() == Calls{"blob(1)", "blob(1)"});
}

TEST_CASE_METHOD(Blobs, "to restore a value does not disturb its readers") {
  engine.get<total>();
  engine.get<blob>(1);
  engine.set_budget(10);
  const Hold second = engine.hold<blob>(1);
  engine.set<Size>(1, 11);
  log.take();
  engine.get<blob>(0);
  CHECK(engine.get<total>() == 20);
  CHECK(log.take() == Calls{"blob(0)", "blob(1)"});
}

TEST_CASE_METHOD(Blobs, "a dropped value counts as changed once something that it read has") {
  engine.set_budget(0);
  engine.get<scaled>();
  log.take();
  engine.set<Size>(0, 11);
  CHECK(engine.get<scaled>() == 100);
  CHECK(log.take() == Calls{"blob(0)", "scaled()"});
}

TEST_CASE_METHOD(Blobs, "at a budget of 0, an edit runs each link of a chain once") {
  engine.observe({});
  engine.set_budget(0);
  engine.get<chain>(1000);
  engine.set<Size>(0, 20);
  CHECK(work(engine, [&] { CHECK(engine.get<chain>(1000).size == 20); }).runs == 1002);
  CHECK(engine.bytes_held() == 0);
}

TEST_CASE_METHOD(Blobs, "a value stays until its last hold ends") {
  engine.set_budget(0);
  Hold first = engine.hold<blob>(0);
  CHECK_FALSE(first.ready());
  CHECK(log.take().empty());
  engine.get<blob>(0);
  {
    const Hold moved = std::exchange(first, engine.hold<blob>(0));
    CHECK(moved.ready());
  }
  CHECK(engine.bytes_held() == 10);
  engine.set<Size>(0, 20);
  CHECK_FALSE(first.ready());
  engine.get<blob>(0);
  CHECK(engine.bytes_held() == 20);
  first = {};
  CHECK_FALSE(first.ready());
  CHECK(engine.bytes_held() == 0);
}

TEST_CASE_METHOD(Blobs, "a hold keeps a value that has no size from being collected") {
  Hold first = engine.hold<total>();
  CHECK_FALSE(first.ready());
  engine.get<total>();
  { const Hold second = engine.hold<total>(); }
  const auto runs_after_collecting = [&] {
    engine.collect();
    engine.collect();
    return work(engine, [&] { engine.get<total>(); }).runs;
  };
  CHECK(runs_after_collecting() == 0);
  CHECK(first.ready());
  first = {};
  CHECK(runs_after_collecting() == 3);
}

int same(Query&, int index) { return index; }

TEST_CASE("holds on scattered values that have no size are counted apart") {
  Engine engine;
  std::vector<Hold> holds;
  for (int index = 0; index != 10'000; ++index) {
    engine.get<same>(index);
  }
  for (int root = 0; root != 100; ++root) {
    holds.push_back(engine.hold<same>(root * root));
  }
  for (std::size_t i = 0; i != holds.size(); i += 2) {
    holds[i] = {};
  }
  engine.collect();
  engine.collect();
  CHECK(engine.size() == 50);
  for (std::size_t i = 1; i < holds.size(); i += 2) {
    CHECK(holds[i].ready());
  }
}

TEST_CASE_METHOD(Blobs, "a query that fails gives up its bytes") {
  engine.get<total>();
  engine.erase<Size>(1);
  CHECK_THROWS_AS(engine.get<total>(), MissingInput);
  CHECK(engine.bytes_held() == 10);
}

}  // namespace
}  // namespace pleach::test

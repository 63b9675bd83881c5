// Four threads at once. Catch2's assertions are not thread-safe, so they come after the joins.

#include <barrier>
#include <thread>

#include "language.hpp"

using namespace calc;
using pleach::Factory;

namespace {

constexpr std::size_t threads = 4;

// Runs `body(0)` to `body(3)`, each on a thread of its own.
template <class Body>
void together(Body body) {
  std::barrier start{threads};
  std::vector<std::jthread> running;
  for (std::size_t thread = 0; thread != threads; ++thread) {
    running.emplace_back([&, thread] {
      start.arrive_and_wait();
      body(thread);
    });
  }
}

// Leaves, nodes with few parents and nodes with many: `3 * count + 1` in all.
std::vector<Expr> build(Factory& nodes, std::size_t count) {
  const Expr hub = nodes.make<Var>("hub");
  std::vector<Expr> made{hub};
  for (std::size_t i = 0; i != count; ++i) {
    made.push_back(nodes.make<Add>(made.back(), nodes.make<Num>(i)));
    nodes.make(Call{std::to_string(i), {hub}});
  }
  return made;
}

// Its move waits for the other threads, so that all have missed before any can publish.
struct Rendezvous {
  std::barrier<>* meeting;
  std::shared_ptr<int> witness;

  Rendezvous(std::barrier<>& place, std::shared_ptr<int> count)
      : meeting{&place}, witness{std::move(count)} {}
  Rendezvous(const Rendezvous&) = default;
  Rendezvous(Rendezvous&& other) noexcept : meeting{nullptr}, witness{std::move(other.witness)} {
    other.meeting->arrive_and_wait();
  }
  bool operator==(const Rendezvous&) const { return true; }
  friend std::size_t hash_value(const Rendezvous&) { return 0; }
};

struct Raced {
  Expr child;
  std::size_t label;
  Rendezvous rendezvous;
};
PLEACH_FIELDS(Raced, child, label, rendezvous);

}  // namespace

TEST_CASE("threads that make and drop the same nodes get the same handles") {
  Factory nodes;
  for (int round = 0; round != 4; ++round) {
    std::array<std::vector<Expr>, threads> made;
    together([&](std::size_t thread) { made[thread] = build(nodes, 3000); });
    CHECK(std::count(made.begin(), made.end(), made[0]) == 4);
    CHECK(nodes.size() == 9001);
    made = {};
    nodes.collect();
    CHECK(nodes.size() == 0);
  }
}

TEST_CASE("threads that all miss at once still make each node once") {
  const std::size_t labels = GENERATE(1U, 2U, 4U);
  Factory nodes;
  Expr child = nodes.make<Num>(1);
  const auto witness = std::make_shared<int>();
  std::barrier meeting{threads};
  std::array<pleach::Ref<Raced>, threads> made;
  together([&](std::size_t thread) {
    const Rendezvous rendezvous{meeting, witness};
    made[thread] = nodes.make<Raced>(child, thread % labels, rendezvous);
  });
  for (std::size_t thread = 0; thread != threads; ++thread) {
    CHECK(made[thread] == made[thread % labels]);
  }
  CHECK(nodes.size() == 1 + labels);
  CHECK(static_cast<std::size_t>(witness.use_count()) == 1 + labels);
  made = {};
  nodes.collect();
  CHECK(nodes.size() == 1);
  child = nullptr;
  nodes.collect();
  CHECK(nodes.size() == 0);
}

TEST_CASE("threads that come and go share one factory") {
  Factory nodes;
  for (std::size_t round = 1; round != 30; ++round) {
    together([&](std::size_t) { build(nodes, 10 * round); });
    CHECK(nodes.size() == 30 * round + 1);
  }
}

TEST_CASE("threads draw different identities") {
  Factory nodes;
  std::vector<pleach::Identity> drawn(threads * 500);
  together([&](std::size_t thread) {
    for (std::size_t i = thread; i < drawn.size(); i += threads) {
      drawn[i] = nodes.fresh();
    }
  });
  CHECK(std::set(drawn.begin(), drawn.end()).size() == drawn.size());
}

TEST_CASE("threads read nodes and drop handles while another collects, or ends the factory") {
  const bool ends = GENERATE(false, true);
  for (int round = 0; round != 20; ++round) {
    auto nodes = std::make_unique<Factory>();
    std::array<std::vector<Expr>, threads> held;
    std::fill(held.begin() + 1, held.end(), build(*nodes, 100));
    std::atomic<std::size_t> reading = threads - 1;
    std::atomic<int> misread = 0;

    together([&](std::size_t thread) {
      if (thread != 0) {
        for (auto& mine = held[thread]; !mine.empty(); mine.pop_back()) {
          misread += post_order(mine.back()).size() != 2 * mine.size() - 1;
          std::this_thread::yield();
        }
        --reading;
      } else if (ends) {
        nodes.reset();
      } else {
        while (reading != 0) {
          nodes->collect();
          std::this_thread::yield();
        }
      }
    });
    CHECK(misread == 0);
    if (nodes) {
      nodes->collect();
      CHECK(nodes->size() == 0);
    }
  }
}

TEST_CASE("threads make nodes while others collect") {
  Factory nodes;
  std::atomic<std::size_t> making = 2;
  std::atomic<int> wrong = 0;
  together([&](std::size_t thread) {
    if (thread >= 2) {
      for (; making != 0; std::this_thread::yield()) {
        nodes.collect();
      }
      return;
    }
    for (int round = 0; round != 100; ++round) {
      const std::vector<Expr> made = build(nodes, 50);
      wrong += made != build(nodes, 50) || post_order(made.back()).size() != 101;
    }
    --making;
  });
  CHECK(wrong == 0);
  nodes.collect();
  CHECK(nodes.size() == 0);
}

namespace {

struct Meddler {
  Factory* nodes;
  bool operator==(const Meddler&) const { return nodes->collect(), true; }
  friend std::size_t hash_value(const Meddler&) { return 0; }
};
struct Meddling {
  Meddler meddler;
};
PLEACH_FIELDS(Meddling, meddler);

}  // namespace

TEST_CASE("a field that collects the factory which is comparing it gets an error, not a deadlock") {
  Factory nodes;
  const auto first = nodes.make(Meddling{{&nodes}});
  CHECK_THROWS_WITH(nodes.make(*first), ContainsSubstring("used the factory that was running it"));
  nodes.collect();
  CHECK(nodes.size() == 1);
}

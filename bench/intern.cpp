// Interning a million nodes, first new and then again, beside other ways to do it.
#include <pleach/node.hpp>

#include "harness.hpp"
#include "peers/interners.hpp"

#include <random>
#include <thread>

namespace interning {

using Expr = pleach::Ref<struct Leaf, struct Pair, struct Element>;
struct Leaf {
  std::size_t index;
};
struct Pair {
  Expr lhs, rhs;
};
struct Element {
  Expr whole;
  std::size_t index;
};
PLEACH_FIELDS(Element, whole, index);
PLEACH_FIELDS(Leaf, index);
PLEACH_FIELDS(Pair, lhs, rhs);

struct Pleach {
  using Handle = Expr;
  pleach::Factory nodes;

  static std::uintptr_t label(const Handle& h) { return hash_value(h); }
  Handle leaf(std::size_t index) { return nodes.make<Leaf>(index); }
  Handle pair(const Handle& a, const Handle& b) { return nodes.make<Pair>(a, b); }
  Handle element(const Handle& whole, std::size_t index) {
    return nodes.make<Element>(whole, index);
  }
};

constexpr std::uint32_t million = 1'000'000;

// A graph starts with some leaves, untimed. Then `make` gives its node `i`, from those made so far.
template <std::uint32_t Window>
struct Pairs {
  static constexpr std::uint32_t leaves = 64;
  // As positions among the `Window` nodes before each pair. No two are alike.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> children;

  Pairs() {
    std::mt19937 random{1};
    std::unordered_set<std::uint64_t> taken;
    while (children.size() != million) {
      const auto made = static_cast<std::uint32_t>(leaves + children.size());
      std::uniform_int_distribution<std::uint32_t> pick{made - std::min(Window, made), made - 1};
      const std::pair chosen{pick(random), pick(random)};
      if (taken.insert(std::uint64_t{chosen.first} << 32U | chosen.second).second) {
        children.push_back(chosen);
      }
    }
  }

  auto make(auto& interner, const auto& made, std::uint32_t i) const {
    return interner.pair(made[children[i].first], made[children[i].second]);
  }
};

// The shared child is the youngest, so that Pleach tries its chain first.
struct Parents {
  static constexpr std::uint32_t leaves = million + 1;
  static auto make(auto& interner, const auto& made, std::uint32_t i) {
    return interner.pair(made[million], made[i]);
  }
};

// Parents that differ only by a number have no other child to be filed on.
struct Numbered {
  static constexpr std::uint32_t leaves = 1;
  static auto make(auto& interner, const auto& made, std::uint32_t i) {
    return interner.element(made[0], i);
  }
};

struct Leaves {
  static constexpr std::uint32_t leaves = 0;
  static auto make(auto& interner, const auto&, std::uint32_t i) { return interner.leaf(i); }
};

template <class Shape>
const Shape& shape() {
  static const Shape once;
  return once;
}

template <class Interner, class Shape>
class Graph {
 public:
  void start(Interner& interner, std::size_t first_leaf = 0) {
    for (std::uint32_t i = 0; i != Shape::leaves; ++i) {
      made_[i] = interner.leaf(first_leaf + i);
    }
  }

  void build(Interner& interner) {
    for (std::uint32_t i = 0; i != million; ++i) {
      made_[Shape::leaves + i] = shape_.make(interner, made_, i);
    }
  }

  std::uint32_t count_found(Interner& interner) const {
    std::uint32_t found = 0;
    for (std::uint32_t i = 0; i != million; ++i) {
      found += shape_.make(interner, made_, i) == made_[Shape::leaves + i];
    }
    return found;
  }

  bool is_distinct() const {
    std::vector<std::uintptr_t> labels(made_.size());
    std::transform(made_.begin(), made_.end(), labels.begin(), Interner::label);
    std::sort(labels.begin(), labels.end());
    return std::adjacent_find(labels.begin(), labels.end()) == labels.end();
  }

 private:
  using Handles = std::vector<typename Interner::Handle>;

  const Shape& shape_ = shape<Shape>();
  Handles made_ = Handles(Shape::leaves + million);
};

template <class Interner, class Shape>
void run(bench::Trial& trial, bool hits) {
  Interner interner;
  Graph<Interner, Shape> graph;
  graph.start(interner);
  if (hits) {
    graph.build(interner);
    std::uint32_t found = 0;
    trial.time(million, [&] { found = graph.count_found(interner); });
    bench::require(found == million, "each node is found again");
  } else {
    const std::size_t before = bench::heap_bytes();
    trial.time(million, [&] { graph.build(interner); });
    trial.weigh(bench::heap_bytes() - before, million);
    bench::require(graph.is_distinct(), "no two nodes are merged");
  }
}

// Two graphs with different leaves in one factory, each on its own thread or both on one.
template <bool Together>
void two_graphs(bench::Trial& trial) {
  using Shape = Pairs<64>;
  Pleach interner;
  std::array<Graph<Pleach, Shape>, 2> graphs;
  const auto build = [&](std::size_t which) {
    graphs[which].start(interner, which * Shape::leaves);
    graphs[which].build(interner);
  };
  trial.time(2 * std::size_t{million}, [&] {
    std::jthread first{build, 0};
    if (!Together) {
      first.join();
    }
    const std::jthread second{build, 1};
  });
  bench::require(interner.nodes.size() == 2 * std::size_t{Shape::leaves + million},
                 "the graphs share nothing");
}

struct Targets {
  bench::Target mlir{}, flat_set{}, bytes{};
};

template <class Shape>
void declare(const std::string& name, const Targets& targets) {
  for (const bool hits : {false, true}) {
    const std::string work = "intern/" + name + (hits ? "/hit" : "/miss");
    const auto add = [&](const std::string& who, void (*body)(bench::Trial&, bool)) {
      bench::add(work + who, [=](bench::Trial& trial) { body(trial, hits); });
    };
    const auto beside = [&](const std::string& peer, bench::Target target = {}) {
      bench::report(work + ": times as fast as " + peer, "ns", work + "/" + peer, work + "/pleach",
                    target);
    };
    add("/pleach", run<Pleach, Shape>);
    if constexpr (Shape::leaves == 64) {
#ifdef PLEACH_BENCH_MLIR
      add("/mlir", run<Mlir<true>, Shape>);
      add("/mlir_unlocked", run<Mlir<false>, Shape>);
      beside("mlir_unlocked");
#else
      bench::skip(work + "/mlir", "MLIR 14 is not installed");
#endif
      beside("mlir", targets.mlir);
      add("/flyweight", run<Flyweight, Shape>);
      beside("flyweight");
    }
    add("/flat_set", run<FlatSet, Shape>);
    bench::report(work + ": times the cost of flat_set", "ns", work + "/pleach", work + "/flat_set",
                  targets.flat_set);
  }
  bench::report("intern/" + name + ": bytes a node", "bytes", "intern/" + name + "/miss/pleach", "",
                targets.bytes);
}

const bench::Suite suite{[] {
  declare<Pairs<64>>("recent", {.mlir = {.at_least = 5}, .bytes = {.at_most = 56}});
  declare<Pairs<million>>("random", {.mlir = {.at_least = 2}});
  declare<Parents>("parents", {.flat_set = {.at_most = 1.3}});
  declare<Numbered>("numbered_parents", {.flat_set = {.at_most = 1.3}});
  declare<Leaves>("leaves", {.flat_set = {.at_most = 1.3}});
  bench::add("intern/one_thread", two_graphs<false>);
  bench::add("intern/two_threads", two_graphs<true>);
  bench::report("intern, two threads: times the throughput of one", "ns", "intern/one_thread",
                "intern/two_threads", {.at_least = 1.6});
}};

}  // namespace interning

// An exception at each step in turn. This replaces operator new, so it is a program of its own.

#include "language.hpp"

using namespace calc;
using pleach::Factory;
using pleach::Ref;

namespace {

enum class Step { copy, move, compare, hash, allocate };

struct Fault {
  Step step;
  int after;
};
std::optional<Fault> fault;
int fragiles_alive = 0;
int blocks_alive = 0;

void pass(Step step) {
  if (fault && fault->step == step && fault->after-- == 0) {
    throw std::bad_alloc{};
  }
}

// Whether `body` ran to its end despite the fault.
template <class Body>
bool survives(Fault planned, Body body) {
  fault = planned;
  bool finished = true;
  try {
    body();
  } catch (const std::bad_alloc&) {
    finished = false;
  }
  fault.reset();
  return finished;
}

void* allocate(std::size_t size, std::size_t alignment) {
  pass(Step::allocate);
  ++blocks_alive;
  return std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

void deallocate(void* block) {
  blocks_alive -= block != nullptr;
  std::free(block);
}

struct Fragile {
  int value;

  Fragile(int number) : value{number} { ++fragiles_alive; }
  Fragile(const Fragile& other) : value{other.value} {
    pass(Step::copy);
    ++fragiles_alive;
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  Fragile(Fragile&& other) : value{other.value} {
    pass(Step::move);
    ++fragiles_alive;
  }
  ~Fragile() { --fragiles_alive; }

  bool operator==(const Fragile& other) const {
    pass(Step::compare);
    return value == other.value;
  }
  friend std::size_t hash_value(const Fragile& fragile) {
    pass(Step::hash);
    return static_cast<std::size_t>(fragile.value % 3);
  }
};

struct Item {
  std::unordered_map<int, Ref<>> parts;
  Fragile fragile;
};
PLEACH_FIELDS(Item, parts, fragile);

struct Between {
  Expr before;
  Fragile fragile;
  Expr after;
};
PLEACH_FIELDS(Between, before, fragile, after);

struct Derived {
  Ref<> origin;
  Expr child;
  Fragile fragile;
};
PLEACH_FIELDS(Derived, ignore(origin), child, fragile);

// Makes 22 nodes into `made`, which has the room: leaves, more parents of one child than are filed
// on it, nodes that exist already, and rebuilt ones.
void build(Factory& nodes, Nodes& made) {
  const Expr child = nodes.make<Var>("a name too long to be stored inline");
  for (int i = 0; i != 10; ++i) {
    const Item leaf{{}, i};
    made.push_back(nodes.make(leaf));
    made.push_back(nodes.make(Item{{{0, child}, {1, child}}, i}));
    made.push_back(nodes.make(leaf));
  }
  made.push_back(map_children(made[1], [&](const Ref<>&) { return made[0]; }));
}

// Every node can be found again, none is there twice, and none is left once they are dropped.
void audit(Factory& nodes, Nodes& before) {
  Nodes after;
  build(nodes, after);
  REQUIRE(std::equal(before.begin(), before.end(), after.begin()));
  REQUIRE(nodes.size() == 22);
  REQUIRE(fragiles_alive == 21);
  before.clear();
  after.clear();
  nodes.collect();
  REQUIRE(nodes.size() == 0);
  REQUIRE(fragiles_alive == 0);
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t)));
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  try {
    return allocate(size, alignof(std::max_align_t));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void operator delete(void* block) noexcept { deallocate(block); }
void operator delete(void* block, std::size_t) noexcept { deallocate(block); }
void operator delete(void* block, std::align_val_t) noexcept { deallocate(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { deallocate(block); }

TEST_CASE("an exception at any step of make leaves the factory sound") {
  const Step step = GENERATE(Step::copy, Step::move, Step::compare, Step::hash, Step::allocate);
  int failures = 0;
  for (int after = 0, quiet = 0; quiet != 5; ++after) {
    CAPTURE(step, after);
    Factory nodes;
    Nodes made;
    made.reserve(100);
    // A sort carries on without its scratch space, so one run that ends is not yet the last.
    const bool finished = survives({step, after}, [&] { build(nodes, made); });
    quiet = finished ? quiet + 1 : 0;
    failures += !finished;
    audit(nodes, made);
  }
  CHECK(failures >= 10);
}

TEST_CASE("a make that fails adds no node") {
  const Step step = GENERATE(Step::move, Step::compare, Step::hash, Step::allocate);
  Factory nodes;
  nodes.make<Item>(std::unordered_map<int, Ref<>>{}, 0);
  const Expr child = nodes.make<Num>(1);
  const auto make = [&] {
    step == Step::compare ? nodes.make(Item{{}, 3}) : nodes.make(Item{{{0, child}}, 3});
  };
  int after = 0;
  for (; !survives({step, after}, make); ++after) {
    CHECK(nodes.size() == 2);
  }
  CHECK(after > 0);
  CHECK(nodes.size() == 3);
}

TEST_CASE("a collection that runs out of memory leaves the factory sound") {
  int failures = 0;
  for (int after = 0; after != 100; ++after) {
    CAPTURE(after);
    Factory nodes;
    Nodes made;
    build(nodes, made);
    made.resize(5);
    failures += !survives({Step::allocate, after}, [&] { nodes.collect(); });
    audit(nodes, made);
  }
  CHECK(failures > 0);
}

TEST_CASE("a factory returns all its memory, whichever allocation fails") {
  for (int after = 0; after != 400; ++after) {
    const int before = blocks_alive;
    survives({Step::allocate, after}, [] {
      Nodes made;
      Factory nodes;
      build(nodes, made);
      post_order(made.back());
    });
    const int leaked = blocks_alive - before;
    REQUIRE(leaked == 0);
  }
}

TEST_CASE("memory is flat over rounds of making and collecting") {
  Factory nodes;
  const auto round = [&](int first) {
    for (int i = first; i != first + 2000; ++i) {
      nodes.make<Add>(nodes.make<Num>(i), nodes.make<Num>(-1));
    }
    nodes.collect();
    return blocks_alive;
  };
  const int settled = round(0);
  for (int i = 1; i != 20; ++i) {
    const int growth = round(2000 * i) - settled;
    REQUIRE(growth <= 0);
  }
}

TEST_CASE("a child is counted once for each node that holds it, whichever step of make fails") {
  const Step step = GENERATE(Step::copy, Step::move, Step::compare, Step::hash, Step::allocate);
  int failures = 0;
  for (int after = 0; after != 30; ++after) {
    CAPTURE(step, after);
    Factory nodes;
    Expr old = nodes.make<Num>(1);
    Ref<Num> young = nodes.make<Num>(2);
    Nodes made;
    made.reserve(100);
    // Both children's chains overflow, and the second round finds every node again.
    failures += !survives({step, after}, [&] {
      for (int i = 0; i != 24; ++i) {
        const Fragile label{i % 12};
        made.push_back(i % 2 == 0 ? nodes.make<Between>(old, label, young)
                                  : nodes.make<Between>(Expr{young}, label, old));
      }
    });
    const std::size_t parents = std::min<std::size_t>(made.size(), 12);
    old = young = nullptr;
    nodes.collect();
    REQUIRE(nodes.size() == (parents == 0 ? 0 : parents + 2));
    made.clear();
    nodes.collect();
    REQUIRE(nodes.size() == 0);
  }
  CHECK(failures > 0);
}

TEST_CASE("a make that fails keeps alive an ignored node whose factory has ended") {
  const Ref<Var> origin = Factory{}.make<Var>("a name too long to be stored inline");
  Factory nodes;
  const Expr child = nodes.make<Num>(1);
  const Fragile label{1};
  CHECK_FALSE(survives({Step::move, 0}, [&] { nodes.make<Derived>(origin, child, label); }));
  CHECK(origin->name == "a name too long to be stored inline");
}

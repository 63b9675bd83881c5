// A graph compiled once, found again under other names, and a miss explained.
#include <pleach/persist.hpp>

#include <iostream>

// clang-format off
using Term = pleach::Ref<struct Var, struct Sub>;
struct Var { std::string name; };
struct Sub { Term lhs, rhs; };
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Sub, lhs, rhs);
// clang-format on

pleach::CacheKey key_of(const Term& graph, const Term& first, const Term& second) {
  return pleach::CacheKey{{.graph = graph,
                           .inputs = {{first, "f32"}, {second, "f32"}},
                           .target = "x86-64",
                           .options = {{"unroll", "4"}},
                           .version = "1.0"}};
}

// Each argument is a file or a redis:// URL. Run it twice with one, and it compiles nothing.
int main(int argc, char** argv) {
  const std::vector<std::string> locations(argv + 1, argv + argc);
  std::vector stores{pleach::memory_store()};
  for (const std::string& location : locations) stores.push_back(pleach::open_store(location));
  pleach::CompileCache cache{stores};

  pleach::Factory nodes;
  const auto x = nodes.make<Var>("x"), y = nodes.make<Var>("y");
  const auto a = nodes.make<Var>("a"), b = nodes.make<Var>("b");
  const auto compile = [] { return std::string{"sub %0, %1"}; };

  const pleach::CacheKey key = key_of(nodes.make<Sub>(x, y), x, y);
  const std::string code = cache.get(key, compile);
  cache.get(key_of(nodes.make<Sub>(a, b), a, b), compile);  // a hit

  const pleach::CacheKey swapped = key_of(nodes.make<Sub>(y, x), x, y);
  std::cout << *first_difference(key, swapped) << '\n';  // at graph.lhs

  std::cout << code << "\ncompiles: " << cache.counters().misses << '\n';
  return cache.counters().hits >= 1 && key != swapped ? 0 : 1;
}

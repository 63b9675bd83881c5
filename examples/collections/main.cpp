// A module whose functions and statements are cheap to edit.
#include <pleach/collections.hpp>
#include <pleach/query.hpp>

#include <iostream>

using Term = pleach::Ref<struct Num, struct Block>;

// clang-format off
struct Num { int value; };
struct Block { pleach::Seq<Term> statements; };
struct Module { pleach::Map<std::string, Term> functions; };
// clang-format on
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Block, scope(statements));
PLEACH_FIELDS(Module, functions);

std::size_t length(pleach::Query&, const std::string& /*name*/, const Term& body) {
  return pleach::is<Block>(body) ? pleach::as<Block>(body)->statements.size() : 1;
}
std::size_t add(std::size_t a, std::size_t b) { return a + b; }

std::size_t total_length(pleach::Query& q, const pleach::Ref<Module>& unit) {
  return pleach::fold<length, add>(q, unit->functions, 0);
}

int main() {
  pleach::Factory nodes;
  pleach::Seq<int> numbers{nodes, {1, 2, 3}};
  numbers = numbers.insert(1, 7).erase(0).push_back(4);
  const bool same = numbers == pleach::Seq<int>{nodes, {7, 2, 3, 4}};  // true, in O(1)

  const Term one = nodes.make<Num>(1);
  const Term body = nodes.make<Block>(pleach::Seq<Term>{nodes, {one, one, one}});
  const auto before = nodes.make(Module{{nodes, {{"main", one}, {"old", one}}}});
  const auto after = nodes.make<Module>(before->functions.set("main", body).erase("old"));

  for (const auto& [name, old, now] : changes(before->functions, after->functions)) {
    std::cout << name << (!old ? " is new\n" : !now ? " is gone\n" : " has changed\n");
  }

  pleach::Engine engine{nodes};
  return same && engine.get<total_length>(before) == 2 && engine.get<total_length>(after) == 3 ? 0
                                                                                               : 1;
}

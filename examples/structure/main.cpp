// Compares, hashes, sorts and substitutes in the terms of a lambda calculus.
#include <pleach/node.hpp>
#include <pleach/structure.hpp>

#include <algorithm>
#include <iostream>
#include <string>
#include <unordered_map>
#include <vector>

using Term = pleach::Ref<struct Var, struct Lambda, struct Apply>;

struct Var {
  std::string name;
};
struct Lambda {
  pleach::Ref<Var> param;
  Term body;
};
struct Apply {
  Term function, argument;
};
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Lambda, bind(param), body);
PLEACH_FIELDS(Apply, function, argument);

int main() {
  pleach::Factory nodes;
  const auto x = nodes.make<Var>("x"), y = nodes.make<Var>("y");
  const Term identity = nodes.make<Lambda>(x, x);  // fn(x) x
  const Term renamed = nodes.make<Lambda>(y, y);   // fn(y) y
  const Term constant = nodes.make<Lambda>(x, y);  // fn(x) y

  const bool same = pleach::structural_equal(identity, renamed);         // true
  const auto difference = pleach::first_difference(identity, constant);  // at body
  if (!same || !difference || difference->path.text() != "body") return 1;
  std::cout << *difference << '\n';

  const bool paired = pleach::structural_equal(x, y, {.map_free_variables = true});  // true
  if (!paired || pleach::structural_equal(x, y)) return 1;

  std::unordered_map<Term, int, pleach::StructuralHash, pleach::StructuralEqual> seen;
  ++seen[identity];
  ++seen[renamed];  // the same entry
  if (seen.size() != 1) return 1;

  std::vector<Term> operands{y, identity, x};
  std::sort(operands.begin(), operands.end(), pleach::ContentLess{});  // identity, x, y
  if (operands != std::vector<Term>{identity, x, y}) return 1;

  const Term result = pleach::substitute(constant, y, x);  // fn(x_1) x
  std::cout << result << '\n';
  if (result != nodes.make<Lambda>(nodes.make<Var>("x_1"), x)) return 1;

  const Term call = nodes.make<Apply>(x, y);                        // x(y)
  const Term swapped = pleach::substitute(call, {{x, y}, {y, x}});  // y(x)
  if (swapped != nodes.make<Apply>(y, x)) return 1;

  const Term twice = nodes.make<Lambda>(x, identity);  // fn(x) fn(x) x
  const Term apart = pleach::unshadow(twice);          // fn(x) fn(x_1) x_1
  const bool one = pleach::canonical_names(twice) == pleach::canonical_names(apart);  // true
  return one && apart != twice ? 0 : 1;
}

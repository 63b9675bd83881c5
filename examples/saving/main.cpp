// A graph saved, loaded into another factory, and recognised under other names.
#include <pleach/persist.hpp>

#include <iostream>

// clang-format off
using Term = pleach::Ref<struct Var, struct Lambda>;
struct Var { std::string name; };
struct Lambda { pleach::Ref<Var> param; Term body; };
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Lambda, bind(param), body);
PLEACH_NAME(Lambda, "calc.Lambda");
// clang-format on

int main() {
  pleach::Factory nodes;
  const auto x = nodes.make<Var>("x"), y = nodes.make<Var>("y");

  const std::string bytes = pleach::save(nodes.make<Lambda>(x, x));
  pleach::Factory elsewhere;
  const Term loaded = pleach::load<Term>(elsewhere, bytes);

  const pleach::Digest key = pleach::digest(loaded);
  std::cout << key.hex() << '\n';
  const bool same = key == pleach::digest(nodes.make<Lambda>(y, y));  // true

  const pleach::Digest sure = pleach::digest(loaded, {}, {.version = 2});

  return same && sure != key && pleach::save(loaded) == bytes ? 0 : 1;
}

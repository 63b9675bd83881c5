// Two kinds of statement that introduce a variable, and how they differ.
#include <pleach/node.hpp>
#include <pleach/structure.hpp>

#include <string>
#include <vector>

// clang-format off
using Term = pleach::Ref<struct Num, struct Var, struct Let, struct Assign, struct Block>;
struct Num { int value; };
struct Var { std::string name; };
struct Let { pleach::Ref<Var> var; Term value; };      // let var = value;
struct Assign { pleach::Ref<Var> var; Term value; };   // var = value;
struct Block { std::vector<Term> statements; };        // { statements }
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Let, value, declare(var));
PLEACH_FIELDS(Assign, value, def(var));
PLEACH_FIELDS(Block, scope(statements));
// clang-format on

// { outer = 1; { inner = 2; inner }; outer }, with a Let or an Assign for each `=`.
template <class Statement>
Term nested(pleach::Factory& nodes, const char* outer, const char* inner) {
  const auto a = nodes.make<Var>(outer), b = nodes.make<Var>(inner);
  const Term within = nodes.make(Block{{nodes.make<Statement>(b, nodes.make<Num>(2)), b}});
  return nodes.make(Block{{nodes.make<Statement>(a, nodes.make<Num>(1)), within, a}});
}

int main() {
  using pleach::structural_equal;
  pleach::Factory nodes;

  // { let x = 1; { let x = 2; x }; x } and { let x = 1; { let y = 2; y }; x }
  const bool shadows =
      structural_equal(nested<Let>(nodes, "x", "x"), nested<Let>(nodes, "x", "y"));  // true

  // { x = 1; { x = 2; x }; x } beside { x = 1; { y = 2; y }; x }, and { z = 1; { z = 2; z }; z }
  const Term reassigns = nested<Assign>(nodes, "x", "x");
  const bool two = structural_equal(reassigns, nested<Assign>(nodes, "x", "y"));  // false
  const bool one = structural_equal(reassigns, nested<Assign>(nodes, "z", "z"));  // true

  const auto x = nodes.make<Var>("x");
  const Term copy = nodes.make<Let>(x, x);          // let x = x;
  const Term block = nodes.make(Block{{copy, x}});  // { let x = x; x }
  const Term five = nodes.make<Num>(5);
  const Term known = pleach::substitute(block, x, five);  // { let x = 5; x }

  const Term expected = nodes.make(Block{{nodes.make<Let>(x, five), x}});
  return shadows && !two && one && known == expected ? 0 : 1;
}

// A graph written by hand, saved as text, and loaded by a later version of its types.
#include <pleach/syntax.hpp>

#include <iostream>

// clang-format off
namespace calc {
enum class Sign { add, sub, mul };
PLEACH_ENUM(Sign, add, sub, mul);

using Term = pleach::Ref<struct Num, struct Var, struct Op, struct Lambda>;
struct Num { double value; };
struct Var { std::string name; };
struct Op { Sign sign; Term lhs, rhs; int line = 0; };
struct Lambda { std::vector<pleach::Ref<Var>> params; Term body; bool is_pure = true; };
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Op, sign, lhs, rhs, ignore(line));
PLEACH_FIELDS(Lambda, bind(params), body, is_pure);

PLEACH_ADDED(Lambda, is_pure);
PLEACH_RENAMED(Lambda, params, "args");
PLEACH_REMOVED(Lambda, "comment");
}  // namespace calc
// clang-format on

int main() {
  using namespace calc;
  pleach::Factory nodes;
  const Term next = pleach::load_text<Term>(nodes, R"(
    // Adds one.
    %x = Var{name: "x"}
    Lambda{params: [%x], body: Op{add, %x, Num{1}}}
  )");
  const std::string text = pleach::save_text(next);
  const bool same = pleach::load_text<Term>(nodes, text) == next;  // true
  std::cout << text;

  const Term old = pleach::load_text<Term>(nodes, R"(
    Lambda{args: [Var{"x"}], comment: "adds one", body: Op{Sign(0), Var{"x"}, Num{1}}}
  )");

  try {
    pleach::load_text<Term>(nodes, "Op{add, Num{1}, Nun{2}}");
    return 1;
  } catch (const pleach::Error& error) {
    std::cout << error.what() << '\n';
  }
  return same && old == next ? 0 : 1;
}

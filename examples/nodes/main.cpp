// The code in docs/nodes.md: making, reading, rebuilding and collecting nodes.

#include <pleach/node.hpp>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/take.hpp>
#include <range/v3/view/transform.hpp>

#include <iostream>

using Expr = pleach::Ref<struct Num, struct Var, struct Add>;
struct Num {
  double value;
};
struct Var {
  std::string name;
};
struct Add {
  Expr lhs, rhs;
};
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Add, lhs, rhs);

PLEACH_BINARY_OPERATOR(operator+, Expr, double, Num, Add);

std::string show(const Expr& expr) {
  return pleach::match(
      expr, [](const Num& num) { return pleach::to_text(num.value); },
      [](const Var& var) { return var.name; },
      [](const Add& add) { return "(" + show(add.lhs) + " + " + show(add.rhs) + ")"; });
}

int main() {
  pleach::Factory nodes;
  const Expr x = nodes.make<Var>("x");
  const Expr sum = nodes.make<Add>(x, nodes.make<Num>(1));
  const Expr again = nodes.make(Add{.lhs = x, .rhs = nodes.make<Num>(1)});  // again == sum
  const Expr twice = nodes.make<Add>(sum, again);

  const pleach::Ref<> any = sum;
  const pleach::Ref<Add> add = pleach::as<Add>(any);          // null if it were of another type
  const bool is_constant = add && pleach::is<Num>(add->rhs);  // true
  const double one = pleach::cast<Num>(add->rhs)->value;

  const std::size_t distinct = std::ranges::distance(pleach::post_order(twice));  // 4
  const auto fix_x = [&](const pleach::Ref<>& child) -> pleach::Ref<> {
    return child == x ? nodes.make<Num>(1) : child;
  };
  const Expr constant = pleach::map_children(sum, fix_x);              // 1 + 1
  const std::string edited = show(pleach::with(twice, &Add::rhs, x));  // ((x + 1.0) + x)

  std::vector<pleach::Path> uses;  // lhs.lhs, rhs.lhs
  pleach::Cursor cursor{twice};
  do {
    if (cursor.node() == x) {
      uses.push_back(cursor.path());
    }
  } while (cursor.next());

  const Expr once = pleach::replace_at(twice, pleach::Path{"rhs.lhs"}, sum);
  // (x + 1) + ((x + 1) + 1)

  const std::vector<std::string> parts =  // x, (x + 1.0)
      pleach::post_order(twice) |
      ranges::views::filter([](const pleach::Ref<>& node) { return !pleach::is<Num>(node); }) |
      ranges::views::transform(
          [](const pleach::Ref<>& node) { return show(pleach::cast<Expr>(node)); }) |
      ranges::views::take(2) | ranges::to<std::vector>();

  // A view keeps its nodes, so adaptors can outlast the temporary that they were given.
  const auto first = pleach::children(sum) | ranges::views::take(1);
  const bool composes = parts == std::vector<std::string>{"x", "(x + 1.0)"} &&
                        ranges::to<std::vector>(first) == std::vector<pleach::Ref<>>{x} &&
                        (pleach::children(twice) | ranges::to<std::vector>()).size() == 2;

  const std::size_t before = nodes.size();
  nodes.collect();

  std::cout << show(twice) << " uses x at " << pleach::to_text(uses) << '\n' << edited << '\n';
  const bool right = composes && again == sum && edited == "((x + 1.0) + x)" &&
                     pleach::to_text(uses) == "[lhs.lhs, rhs.lhs]" &&
                     pleach::at(twice, uses[1]) == x && before == 8 && nodes.size() == 7 &&
                     is_constant && one == 1 && distinct == 4 && show(constant) == "(1.0 + 1.0)" &&
                     once == (x + 1) + ((x + 1) + 1);
  return right ? 0 : 1;
}

// What `./dev demo` shows: a small language of formulas, an edit, what ran again and how much
// sooner. It needs only the header-only core.

#include <pleach/query.hpp>

#include <chrono>
#include <iomanip>
#include <iostream>

using Expr = pleach::Ref<struct Cell, struct Add, struct Mul>;
// clang-format off
struct Cell { std::string name; };
struct Add { Expr lhs, rhs; };
struct Mul { Expr lhs, rhs; };
// clang-format on
PLEACH_FIELDS(Cell, name);
PLEACH_FIELDS(Add, lhs, rhs);
PLEACH_FIELDS(Mul, lhs, rhs);

struct Entered : pleach::Input<double(std::string)> {};

double value(pleach::Query& q, const Expr& e) {
  return pleach::match(
      e, [&](const Cell& cell) { return q.get<Entered>(cell.name); },
      [&](const Add& add) { return q.get<value>(add.lhs) + q.get<value>(add.rhs); },
      [&](const Mul& mul) { return q.get<value>(mul.lhs) * q.get<value>(mul.rhs); });
}

std::string text(const Expr& e) {
  return pleach::match(
      e, [](const Cell& cell) { return cell.name; },
      [](const Add& add) { return '(' + text(add.lhs) + " + " + text(add.rhs) + ')'; },
      [](const Mul& mul) { return text(mul.lhs) + " * " + text(mul.rhs); });
}

class Sheet {
 public:
  pleach::Engine engine;

  Expr cell(const std::string& name, double entered) {
    engine.set<Entered>(name, entered);
    return engine.factory().make<Cell>(name);
  }
  Expr add(const Expr& a, const Expr& b) { return engine.factory().make<Add>(a, b); }
  Expr mul(const Expr& a, const Expr& b) { return engine.factory().make<Mul>(a, b); }

  // The sum of quantity times price over the lines from `first` up to `last`.
  Expr order(int first, int last) {
    if (last - first == 1) {
      const std::string line = std::to_string(first);
      return mul(cell("quantity" + line, 1 + first % 5), cell("price" + line, 10 + first % 7));
    }
    const int middle = (first + last) / 2;
    return add(order(first, middle), order(middle, last));
  }
};

// Returns how many nodes ran after the edit.
std::size_t show_what_runs() {
  Sheet sheet;
  const Expr x = sheet.cell("x", 1), y = sheet.cell("y", 2), z = sheet.cell("z", 3);
  const Expr formula = sheet.add(sheet.mul(sheet.add(x, y), sheet.add(x, y)), z);

  std::vector<Expr> ran;
  sheet.engine.observe(
      [&](const pleach::QueryCall& call) { ran.push_back(std::get<0>(*call.keys<value>())); });
  const auto evaluate = [&] {
    ran.clear();
    std::cout << "  = " << sheet.engine.get<value>(formula) << ", by running\n";
    for (const Expr& each : ran) {
      std::cout << "      " << text(each) << '\n';
    }
  };

  std::cout << "A formula, in which both (x + y) are one node: " << text(formula) << '\n';
  evaluate();
  std::cout << "After z changes from 3 to 4:\n";
  sheet.engine.set<Entered>("z", 4);
  evaluate();
  return ran.size();
}

// Returns how far the total moved.
double show_how_much_sooner() {
  constexpr int lines = 100'000;
  Sheet sheet;
  const Expr order = sheet.order(0, lines);

  double total = 0;
  const auto evaluate = [&] {
    const pleach::Counters before = sheet.engine.counters();
    const auto start = std::chrono::steady_clock::now();
    total = sheet.engine.get<value>(order);
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    std::cout << "  = " << std::setprecision(0) << total << ", by running "
              << (sheet.engine.counters() - before).runs << " nodes in " << std::setprecision(3)
              << taken.count() << " ms\n";
    return taken;
  };

  std::cout << std::fixed << "\nThe total of an order with " << lines << " lines:\n";
  const auto cold = evaluate();
  const double first_total = total;
  std::cout << "After one price rises by 1:\n";
  sheet.engine.set<Entered>("price0", 11);
  const auto edited = evaluate();
  std::cout << "That is " << std::setprecision(0) << cold / edited << " times as soon.\n";
  return total - first_total;
}

int main() { return show_what_runs() == 2 && show_how_much_sooner() == 1 ? 0 : 1; }

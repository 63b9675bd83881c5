// A spreadsheet. Each line of input, such as `total = price * count`, sets a cell, and then the
// cells whose values changed are printed.
#include <pleach/query/subscription.hpp>
#include <pleach/scalar.hpp>
#include <pleach/scalar/parse.hpp>

#include <iostream>
#include <map>

using namespace pleach::scalar;

std::string shown(pleach::Query& q, const Expr& cell) try {
  return to_string(literal(q.factory(), q.get<evaluate>(cell)));
} catch (const pleach::MissingInput&) {
  return "(needs an empty cell)";
} catch (const pleach::CycleError& cycle) {
  return "(needs the cycle " + pleach::to_text(cells_on(cycle)) + ")";
}

int main() {
  pleach::Engine engine;
  std::map<std::string, pleach::Subscription> watched;
  for (std::string line; std::getline(std::cin >> std::ws, line);) {
    try {
      const std::size_t sign = line.find('=', line[0] == '"' ? line.find('"', 1) : 0);
      const auto cell = pleach::as<Variable>(parse(engine.factory(), line.substr(0, sign)));
      if (!cell || sign == std::string::npos) {
        throw pleach::Error{"write NAME = FORMULA"};
      }
      line.replace(0, sign + 1, sign + 1, ' ');  // Errors then give the column in the line.
      engine.set<Formula>(cell->name, parse(engine.factory(), line));
      if (!watched.contains(cell->name)) {
        const auto print = [name = to_string(cell)](const std::string& value) {
          std::cout << name << " is " << value << '\n';
        };
        watched[cell->name] = pleach::subscribe<shown>(engine, print, cell);
      }
      pleach::notify(engine);
    } catch (const pleach::Error& error) {
      std::cout << error.what() << '\n';
    }
  }
}

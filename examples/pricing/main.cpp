// A book of European options over shared market inputs. Each sensitivity is found twice, by one
// gradient of the whole book and by scenario, and checked against the Black-Scholes closed form.
#include <pleach/query.hpp>
#include <pleach/scalar.hpp>
#include <pleach/scalar/gradient.hpp>

#include <cmath>
#include <iostream>
#include <map>
#include <numbers>
#include <random>

using namespace pleach::scalar;

struct Option {
  std::string spot, volatility;  // the names of its underlying's inputs
  double sign;                   // 1 for a call, -1 for a put
  double strike, years;
  Expr price{};
};

using Book = std::vector<Option>;

// For both numbers and expressions. With `erf`, the far tail would be lost in rounding.
auto normal_cdf(const auto& x) { return 0.5 * erfc(-x / std::numbers::sqrt2); }

Expr black_scholes(pleach::Factory& nodes, const Option& option) {
  const Expr spot = variable(nodes, option.spot);
  const Expr spread = variable(nodes, option.volatility) * std::sqrt(option.years);
  const Expr present_strike = option.strike * exp(-variable(nodes, "rate") * option.years);
  const Expr d1 = log(spot / present_strike) / spread + spread / 2;
  const auto chance = [&](const Expr& d) { return normal_cdf(option.sign * d); };
  return option.sign * (spot * chance(d1) - present_strike * chance(d1 - spread));
}

// Sets the market for 25 underlyings, and draws 10,000 options on them. Equal formulas are one
// node, so options share the work for what they have in common, such as a discount factor.
Book open_book(pleach::Engine& engine) {
  std::mt19937 random{1};
  const auto draw = [&](unsigned least, unsigned most) {
    return static_cast<double>(least + random() % (most - least + 1));
  };
  engine.set<Feed>("rate", 0.03);
  Book book;
  for (int underlying = 0; underlying != 25; ++underlying) {
    const std::string spot = "spot " + std::to_string(underlying);
    const std::string volatility = "volatility " + std::to_string(underlying);
    engine.set<Feed>(spot, draw(80, 120));
    engine.set<Feed>(volatility, draw(15, 45) / 100);
    for (int i = 0; i != 400; ++i) {
      Option option{spot, volatility, draw(0, 1) * 2 - 1, draw(14, 26) * 5, draw(1, 8) / 4};
      option.price = black_scholes(engine.factory(), option);
      book.push_back(option);
    }
  }
  return book;
}

// A `World` is an engine, or a scenario.
std::vector<double> prices(pleach::World& world, const Book& book) {
  std::vector<double> result;
  for (const Option& option : book) {
    result.push_back(world.get<evaluate>(option.price));
  }
  return result;
}

// The scenario ends on return, which puts back the input and every result that it changed.
std::vector<double> prices_if_moved(pleach::World& world, const Book& book, const std::string& name,
                                    double change) {
  pleach::Scenario what_if = world.scenario();
  what_if.set<Feed>(name, what_if.get<Feed>(name) + change);
  return prices(what_if, book);
}

struct Greeks {
  double price, delta, vega, rho;
};

// The textbook's formulas, in plain numbers.
Greeks closed_form(pleach::World& world, const Option& option) {
  const double s = world.get<Feed>(option.spot);
  const double v = world.get<Feed>(option.volatility);
  const double r = world.get<Feed>("rate");
  const double t = option.years;
  const double d1 = (std::log(s / option.strike) + (r + v * v / 2) * t) / (v * std::sqrt(t));
  const double d2 = d1 - v * std::sqrt(t);
  const double delta = option.sign * normal_cdf(option.sign * d1);
  const double loan = option.sign * option.strike * std::exp(-r * t) * normal_cdf(option.sign * d2);
  const double vega = s * std::exp(-d1 * d1 / 2) * std::sqrt(t / (2 * std::numbers::pi));
  return {.price = s * delta - loan, .delta = delta, .vega = vega, .rho = t * loan};
}

void check(bool holds, const std::string& claim) {
  if (!holds) {
    throw std::runtime_error{"it is not true that " + claim};
  }
}

bool near(double a, double b) { return std::abs(a - b) <= 1e-6 * (1 + std::abs(b)); }

// The slope of the book's value in one input, in the two other ways.
void check_slope(pleach::World& world, const Book& book, const std::string& name, double slope) {
  constexpr double bump = 1e-5;
  const std::vector<double> up = prices_if_moved(world, book, name, bump);
  const std::vector<double> down = prices_if_moved(world, book, name, -bump);
  double by_scenario = 0, expected = 0;
  for (std::size_t i = 0; i != book.size(); ++i) {
    by_scenario += (up[i] - down[i]) / (2 * bump);
    const Greeks greeks = closed_form(world, book[i]);
    expected += name == book[i].spot ? greeks.delta : name == "rate" ? greeks.rho : greeks.vega;
  }
  check(near(slope, by_scenario) && near(slope, expected), "the slopes in " + name + " agree");
}

// A scenario costs only what it reaches, and leaves no work behind.
void check_cost_of_scenario(pleach::Engine& engine, const Book& book, const std::string& spot) {
  const std::vector<double> before = prices(engine, book);
  {
    pleach::Scenario crash = engine.scenario();
    crash.set<Feed>(spot, crash.get<Feed>(spot) * 0.8);
    for (std::size_t i = 0; i != book.size(); ++i) {
      const auto runs = engine.counters().runs;
      const double price = crash.get<evaluate>(book[i].price);
      check(book[i].spot == spot ? price != before[i] : engine.counters().runs == runs,
            "a scenario reprices the options on its spot, and no others");
    }
  }
  const pleach::Counters start = engine.counters();
  check(prices(engine, book) == before, "the prices are back after a scenario");
  const pleach::Counters work = engine.counters() - start;
  check(work.runs == 0 && work.rechecks == 0, "a scenario leaves nothing to recompute");
}

int main() try {
  pleach::Engine engine;
  const Book book = open_book(engine);

  Expr value = literal(engine.factory(), 0);
  std::map<std::string, Book> exposed;  // the options that depend on each input
  for (const Option& option : book) {
    check(near(engine.get<evaluate>(option.price), closed_form(engine, option).price),
          "the prices agree");
    value += option.price;
    for (const std::string& name : {option.spot, option.volatility, std::string{"rate"}}) {
      exposed[name].push_back(option);
    }
  }
  check_cost_of_scenario(engine, book, "spot 7");
  std::cout << book.size() << " options: value " << engine.get<evaluate>(value) << '\n';

  std::vector<Expr> inputs;
  for (const auto& [name, options] : exposed) {
    inputs.push_back(variable(engine.factory(), name));
  }
  const std::vector<Expr> slopes = gradient(value, inputs);
  for (std::size_t i = 0; const auto& [name, options] : exposed) {
    const double slope = engine.get<evaluate>(slopes[i++]);
    check_slope(engine, options, name, slope);
    std::cout << "slope in " << name << ": " << slope << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

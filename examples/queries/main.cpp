// A portfolio that is revalued as prices change and then examined, a spreadsheet with a circular
// reference, and images under a byte budget.
#include <pleach/query.hpp>
#include <pleach/query/causes.hpp>
#include <pleach/query/graphviz.hpp>
#include <pleach/query/subscription.hpp>
#include <pleach/query/trace.hpp>

#include <cstdlib>
#include <iostream>
#include <stop_token>

namespace {

struct Price : pleach::Input<double(std::string)> {};
struct Discount : pleach::Input<double(std::string)> {};
struct Holdings : pleach::Input<std::map<std::string, int>()> {};

double net_price(pleach::Query& q, const std::string& stock) {
  const double* discount = q.find<Discount>(stock);
  return q.get<Price>(stock) - (discount != nullptr ? *discount : 0);
}

double worth(pleach::Query& q) {
  double sum = 0;
  for (const auto& [stock, shares] : q.get<Holdings>()) {
    sum += shares * q.get<net_price>(stock);
  }
  return sum;
}

std::string report(pleach::Query& q) {
  try {
    return pleach::to_text(q.get<worth>());
  } catch (const pleach::MissingInput&) {
    return "unknown";
  }
}

struct Warning {
  std::string text;
};
PLEACH_FIELDS(Warning, text);

double checked_price(pleach::Query& q, const std::string& stock) {
  const double price = q.get<net_price>(stock);
  if (price < 0) {
    q.emit(Warning{stock + " has a negative price"});
  }
  return std::max(price, 0.0);
}

pleach::Static<std::string_view> trend(pleach::Query& q, const std::string& stock) {
  return q.get<Price>(stock) < 10 ? "cheap" : "dear";
}

struct Link : pleach::Input<std::string(std::string)> {};

std::string target(pleach::Query& q, const std::string& cell) {
  const std::string* link = q.find<Link>(cell);
  return link != nullptr ? q.get<target>(*link) : cell;
}

struct Image {
  std::vector<char> pixels;
};

std::size_t byte_size(const Image& image) { return image.pixels.size(); }

Image render(pleach::Query&, int page) { return {std::vector(1000, static_cast<char>(page))}; }

void check(bool holds, const char* claim) {
  std::cout << (holds ? "ok: " : "FAILED: ") << claim << '\n';
  if (!holds) {
    std::exit(1);
  }
}

void revalue() {
  pleach::Engine engine;
  engine.set<Holdings>({{"ACME", 2}, {"BOLT", 10}});
  engine.set<Price>("ACME", 12.5);
  engine.set<Price>("BOLT", 3);
  check(engine.get<worth>() == 55, "the portfolio is worth 55");

  std::vector<std::string> ran;
  engine.observe([&](const pleach::QueryCall& call) { ran.push_back(call.text()); });
  engine.set<Discount>("BOLT", 1);
  check(engine.get<worth>() == 45, "a discount lowers it");
  check(ran == std::vector<std::string>{"net_price(\"BOLT\")", "worth()"}, "ACME is reused");

  const pleach::Counters before = engine.counters();
  engine.set<Price>("BOLT", 4);
  engine.set<Discount>("BOLT", 2);
  check(engine.get<worth>() == 45, "the net price is the same");
  check((engine.counters() - before).runs == 1, "so the sum is not taken again");

  check(engine.get<trend>("BOLT") == "cheap", "a result may be a view of static text");

  engine.erase<Price>("ACME");
  try {
    engine.get<worth>();
  } catch (const pleach::Error& error) {
    check(error.query_stack().back() == "net_price(\"ACME\")", "an error says where it arose");
  }
  check(engine.get<report>() == "unknown", "a query may catch another's exception");
  engine.set<Price>("ACME", 10);
  check(engine.get<report>() == "40.0", "and runs again once the cause is gone");
}

void examine() {
  pleach::Engine engine;
  engine.set<Holdings>({{"ACME", 2}});
  engine.set<Price>("ACME", 10);
  check(engine.get<worth>() == 20, "the portfolio is worth 20");
  {
    auto what_if = engine.scenario();
    what_if.set<Price>("ACME", 11);
    check(what_if.get<worth>() == 22, "it would be worth 22");
  }
  check(engine.get<worth>() == 20, "and is worth 20, with nothing run");

  engine.set<Price>("BOLT", -1);
  const std::vector<Warning> warnings = engine.diagnostics<Warning, checked_price>("BOLT");
  check(warnings.size() == 1, "a query warns beside its value");

  const pleach::Causes causes{engine};
  const pleach::Trace trace{engine};
  engine.set<Discount>("ACME", 1);
  engine.get<worth>();
  for (const pleach::Cause& cause : causes.why<worth>()) {
    std::cout << cause << '\n';
  }
  std::cout << trace.json() << pleach::graphviz(engine);

  std::stop_source cancel;
  check(engine.get<worth>(cancel.get_token()) == 18, "any thread could stop this get");
  check(engine.audit().empty(), "no query reads behind the engine's back");

  engine.collect();
  engine.factory().collect();
}

void announce() {
  pleach::Engine engine;
  engine.set<Holdings>({{"ACME", 2}});
  engine.set<Price>("ACME", 10);

  std::vector<double> shown;
  const pleach::Subscription ticker =
      pleach::subscribe<worth>(engine, [&](double now) { shown.push_back(now); });
  pleach::notify(engine);  // 20
  engine.set<Price>("ACME", 13);
  pleach::notify(engine);  // 26
  pleach::notify(engine);  // nothing
  check(shown == std::vector<double>{20, 26}, "a subscriber hears of each change once");

  std::map<std::string, std::vector<Warning>> published;
  const pleach::Subscription warnings = pleach::subscribe_emitted<Warning, checked_price>(
      engine,
      [&](const pleach::QueryCall& call, const std::vector<Warning>& own) {
        published[call.text()] = own;
      },
      "ACME");
  engine.set<Price>("ACME", -1);
  pleach::notify(engine);
  check(published.size() == 1, "and of the queries whose own warnings changed");
}

void follow_links() {
  pleach::Engine engine;
  engine.set<Link>("A1", "B1");
  engine.set<Link>("B1", "A1");
  std::vector<std::string> path;
  try {
    engine.get<target>("B1");
  } catch (const pleach::CycleError& cycle) {
    path = cycle.path();
  }
  check(path == std::vector<std::string>{"target(\"A1\")", "target(\"B1\")"}, "a cycle is named");

  engine.set<Link>("B1", "C1");
  check(engine.get<target>("A1") == "C1", "an edit breaks it");
}

void turn_pages() {
  pleach::Engine engine;
  engine.set_budget(2500);
  const pleach::Hold cover = engine.hold<render>(0);
  for (int page = 0; page != 10; ++page) {
    engine.get<render>(page);
  }
  check(engine.bytes_held() == 2000, "two pages fit");
  check(cover.ready(), "and the cover is one of them");
}

}  // namespace

int main() {
  revalue();
  examine();
  announce();
  follow_links();
  turn_pages();
}

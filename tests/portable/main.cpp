// The core as a user meets it, in one program that needs no test framework. `./dev portable` builds
// and runs it with other standard libraries and for other processors.
#include <pleach/pleach.hpp>
#include <pleach/query/cycles.hpp>
#include <pleach/query/parallel.hpp>

#include <pthread.h>
#include <unwind.h>

#include <array>
#include <cstdio>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <thread>

// clang-format off
using Expr = pleach::Ref<struct Num, struct Var, struct Add, struct Let>;
struct Num { double value; };
struct Var { std::string name; };
struct Add { Expr lhs, rhs; };
struct Let { pleach::Ref<Var> var; Expr body; };
struct Mixed { std::vector<float> list; std::optional<std::string> text; std::map<int, char> map; };
// clang-format on
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Add, lhs, rhs);
PLEACH_FIELDS(Let, bind(var), body);
PLEACH_FIELDS(Mixed, list, text, map);

double largest(pleach::Query& q, int key);

template <>
struct pleach::OnCycle<largest> {
  static double initial(int /*key*/) { return 0; }
};

namespace {

int failures = 0;

void check(bool holds, const char* claim) {
  if (!holds) {
    std::fprintf(stderr, "FAILED: %s\n", claim);
    ++failures;
  }
}

void check_nodes() {
  pleach::Factory nodes;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  check(nodes.make<Num>(nan) == nodes.make<Num>(nan), "a NaN is one node");
  check(nodes.make<Num>(0.0) != nodes.make<Num>(-0.0), "the two zeros are two nodes");
  check(nodes.fresh() != nodes.fresh(), "fresh identities differ");
  const pleach::Identity a{"a"};
  const pleach::Identity b{"b"};
  check((a < b) != (b < a) && pleach::Path{"a"} < pleach::Path{"b"}, "identities and paths sort");

  const Mixed mixed{{0.1F, 1e30F}, "a\n", {{1, 'b'}}};
  check(nodes.make(Mixed{mixed}) == nodes.make(Mixed{mixed}), "equal containers are one node");
  const std::string text = pleach::to_text(mixed);
  check(text.find("0.1, 1e+30") != std::string::npos, "floats print in their shortest form");
  check(text.find(R"("a\n")") != std::string::npos, "strings print quoted");
  check(nodes.make<Num>(1).type_name() == "Num", "a node knows the name of its type");
}

Expr let(pleach::Factory& nodes, const char* name, double addend) {
  const auto var = nodes.make<Var>(name);
  return nodes.make<Let>(var, nodes.make<Add>(var, nodes.make<Num>(addend)));
}

void check_structure() {
  pleach::Factory nodes;
  pleach::Factory others;
  const Expr x = let(nodes, "x", 1);
  const Expr y = let(others, "y", 1);
  const Expr two = let(nodes, "x", 2);
  check(pleach::structural_equal(x, y), "the name of a bound variable does not matter");
  check(pleach::structural_hash(x) == pleach::structural_hash(y), "equal structures hash alike");
  check(!pleach::structural_equal(x, two), "a constant matters to equality");
  check(pleach::structural_hash(x) != pleach::structural_hash(two), "a constant changes the hash");

  const Expr doubled =
      pleach::rewrite(x, [&](const pleach::Ref<Num>& n) { return nodes.make<Num>(2 * n->value); });
  check(doubled == two, "a rewrite reaches a leaf");
}

void check_derivative() {
  namespace scalar = pleach::scalar;
  pleach::Engine engine;
  const scalar::Expr x = scalar::variable(engine.factory(), "x");
  engine.set<scalar::Feed>("x", 3);
  const scalar::Expr slope = engine.get<scalar::derivative>(x * x * x, x);
  check(engine.get<scalar::evaluate>(slope) == 27, "the slope of a cube at 3 is 27");
}

void check_threads() {
  pleach::Factory nodes;
  const auto sum = [&] {
    Expr total = nodes.make<Var>("x");
    for (int term = 0; term != 5'000; ++term) {
      total = nodes.make<Add>(total, nodes.make<Num>(term));
    }
    return std::pair{total, pleach::structural_hash(total)};
  };
  std::array<std::optional<decltype(sum())>, 4> sums;
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (auto& each : sums) {
    threads.emplace_back([&sum, result = &each] { *result = sum(); });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  for (const auto& each : sums) {
    check(each == sum(), "threads on one factory make the same nodes");
  }
}

struct Base : pleach::Input<double(int)> {};

double chain(pleach::Query& q, int depth) {
  if (depth != 0) {
    return q.get<chain>(depth - 1) + 1;
  }
  const double base = q.get<Base>(0);
  if (base < 0) {
    throw std::domain_error{"negative"};
  }
  return base;
}

void check_shared_engine() {
  pleach::Engine engine;
  const pleach::Threads threads{engine, 4};
  std::vector<int> keys(2000);
  std::iota(keys.begin(), keys.end(), 0);
  for (const double base : {5000, 7}) {
    for (const int key : keys) {
      engine.set<Base>(key, key % 10 == 3 ? base + key : 0);
    }
    const std::vector<double> found = pleach::get_all<largest>(engine, keys);
    check(std::all_of(keys.begin(), keys.end(),
                      [&](int key) { return found[key] == base + (key - key % 10 + 3); }),
          "threads share an engine, and its cycles settle");
  }
}

// The outermost function that an unwinder finds, from `depth` queries down.
std::uintptr_t outermost(pleach::Query& q, int depth) {
  if (depth != 0) {
    return q.get<outermost>(depth - 1);
  }
  std::uintptr_t function = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* last) {
        if (_Unwind_GetIP(frame) != 0) {
          *static_cast<std::uintptr_t*>(last) = _Unwind_GetRegionStart(frame);
        }
        return _URC_NO_REASON;
      },
      &function);
  return function;
}

void* check_deep_queries(void* /*unused*/) {
  constexpr int depth = 200'000;
  pleach::Engine engine;
  engine.set<Base>(0, 0.5);
  check(engine.get<chain>(depth) == depth + 0.5, "queries nest deeper than the stack");

  engine.set<Base>(0, -1);
  bool caught = false;
  try {
    static_cast<void>(engine.get<chain>(depth));
  } catch (const std::domain_error&) {
    caught = true;
  }
  check(caught, "an exception comes up from the deepest query");

  engine.set<Base>(0, 2);
  check(engine.get<chain>(depth) == depth + 2, "an edit comes up from the deepest query");

  const std::uintptr_t from_deep = engine.get<outermost>(2'000);
  pleach::Engine shallow;
  check(from_deep != 0 && from_deep == shallow.get<outermost>(0),
        "a backtrace crosses from stack to stack");
  return nullptr;
}

// 128 KiB is what musl gives a thread.
void on_small_stack(void* (*job)(void*)) {
  pthread_attr_t attributes;
  pthread_t thread{};
  check(pthread_attr_init(&attributes) == 0 &&
            pthread_attr_setstacksize(&attributes, std::size_t{128} << 10U) == 0 &&
            pthread_create(&thread, &attributes, job, nullptr) == 0 &&
            pthread_join(thread, nullptr) == 0 && pthread_attr_destroy(&attributes) == 0,
        "a thread runs on a small stack");
}

}  // namespace

// Each ten keys are a ring.
double largest(pleach::Query& q, int key) {
  return std::max(q.get<Base>(key), q.get<largest>(key - key % 10 + (key + 1) % 10));
}

int main() {
  check_nodes();
  check_structure();
  check_derivative();
  check_threads();
  check_shared_engine();
  on_small_stack(check_deep_queries);
  return failures == 0 ? 0 : 1;
}

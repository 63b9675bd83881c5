// Graphs that are very deep, very wide or very shared. Work is counted through `compare_as`.
#include "language.hpp"
#include "support/small_stack.hpp"

using namespace lambda;
using pleach::Ref;
using pleach::test::scaled;

namespace {

std::size_t looks = 0;

struct Watched {
  int value;
  std::vector<Ref<>> parts;
};
int look(int value) { return ++looks, value; }
PLEACH_FIELDS(Watched, compare_as(value, look), parts);

struct Weights {
  std::vector<float> values;
  int version;
};
PLEACH_FIELDS(Weights, values, compare_as(version, look));

struct Closure {
  Variables params;
  Ref<> body;
};
PLEACH_FIELDS(Closure, bind(params), body);

template <class Work>
std::size_t looks_during(Work work) {
  const std::size_t before = looks;
  work();
  return looks - before;
}

// Each variable is defined from the one before, and if `all_live`, used again at the very end.
Term nested_lets(const Writer& w, const std::string& prefix, int count, bool all_live,
                 int last = 0) {
  const Variables names = w.many(prefix, count);
  Term body = w.tuple({all_live ? w.all_of(names) : names.back(), w.num(last)});
  for (std::size_t i = names.size(); i-- != 0;) {
    body = w.let(names[i], i == 0 ? w.x : names[i - 1], body);
  }
  return body;
}

void check_nested_lets(int count) {
  for (const bool all_live : {false, true}) {
    pleach::test::on_small_stack([&] {
      const Writer w;
      const Term ours = nested_lets(w, "v", count, all_live);
      CHECK(structural_equal(ours, nested_lets(w, "u", count, all_live)));
      CHECK(structural_hash(ours) == structural_hash(nested_lets(w, "u", count, all_live)));
      CHECK(free_variables(ours) == std::vector<Ref<>>{w.x});
      CHECK(free_variables(substitute(ours, w.x, w.y)) == std::vector<Ref<>>{w.y});
      CHECK(strip(ours) == ours);

      const Term edited = nested_lets(w, "v", count, all_live, 1);
      const auto difference = first_difference(ours, edited);
      CHECK(at(edited, difference.value().path) == w.num(1));
      CHECK(pleach::to_text(*difference, 10'000).size() < 300);
      CHECK(pleach::ContentLess{}(ours, edited));
    });
  }
}

}  // namespace

TEST_CASE("deeply nested lets work on a small stack") {
  check_nested_lets(pleach::test::is_sanitized ? 10'000 : 50'000);
}

TEST_CASE("a million nested lets work on a small stack", "[.long]") {
  check_nested_lets(1'000'000);
}

TEST_CASE("doubling graphs 64 deep are not walked as trees") {
  using Double = Term (*)(const Writer&, const Term&, const Variable&, const Variable&);
  // clang-format off
  const std::array<Double, 8> ways{
      [](const Writer& w, const Term& t, auto&, auto&) { return w.sub(t, t); },
      [](const Writer& w, const Term& t, auto& u, auto&) { return w.sub(t, w.fn({u}, t)); },
      [](const Writer& w, const Term& t, auto& u, auto& v) { return w.sub(w.fn({u}, t), w.fn({v}, t)); },
      [](const Writer& w, const Term& t, auto& u, auto& v) { return w.sub(w.fn({u}, w.sub(u, t)), w.let(v, w.z, w.sub(t, v))); },
      [](const Writer& w, const Term& t, auto& u, auto&) { return w.block({w.assign(u, t), t, u}); },
      [](const Writer& w, const Term& t, auto& u, auto& v) { return w.sub(w.block({w.assign(u, w.z), t}), w.block({w.assign(v, w.z), t})); },
      [](const Writer& w, const Term& t, auto& u, auto&) { return w.tuple({t, w.dim(u), t, w.draw(u->name)}); },
      [](const Writer& w, const Term& t, auto& u, auto& v) { return w.fn({w.var(u->name, t), w.var(v->name, t)}, u); }};
  // clang-format on
  for (std::size_t way = 0; way != ways.size(); ++way) {
    for (const int width : {2, 70}) {
      for (const int names : {1, 64}) {
        CAPTURE(way, width, names);
        const Writer w;
        const auto build = [&](const std::string& prefix, const Term& bottom) {
          const Variables params = w.many(prefix, width);
          const Variables us = w.many(prefix + "u", names);
          const Variables vs = w.many(prefix + "v", names);
          Term term = w.sub(w.all_of(params), bottom);
          for (std::size_t level = 0; level != 64; ++level) {
            term = ways[way](w, term, us[level % us.size()], vs[level % vs.size()]);
          }
          return w.fn(params, w.fn({us[0]}, term));
        };
        const Term ours = build("p", w.x);
        CHECK(equal(ours, build("q", w.x)));
        CHECK(equal(ours, build("q", w.y), mapped));
        CHECK(!equal(ours, build("q", w.y)));
        CHECK(equal(substitute(ours, w.x, w.var("p0")), build("q", w.var("p0"))));
        CHECK(strip(build("p", w.var("x", {}, 7))) == ours);
        CHECK(pleach::ContentLess{}(ours, build("p", w.y)));
      }
    }
  }
}

TEST_CASE_METHOD(Writer, "a hash after an edit looks only along the edit, also under a binder") {
  const Variables params = many("p", 8);
  const auto build = [&](int edited) {
    std::vector<Ref<>> level;
    for (int i = 0; i != 1 << 12; ++i) {
      level.emplace_back(
          nodes.make(Watched{i == edited ? -1 : i, {params[static_cast<std::size_t>(i % 8)]}}));
    }
    for (std::size_t i = 0; i + 1 != level.size(); i += 2) {
      level.emplace_back(nodes.make(Watched{0, {level[i], level[i + 1]}}));
    }
    return nodes.make(Closure{params, level.back()});
  };
  const Ref<> before = build(-1);
  const Ref<> after = build(1234);
  CHECK(looks_during([&] { structural_hash(before); }) == (1 << 13) - 1);
  CHECK(looks_during([&] { structural_hash(before); }) == 0);
  CHECK(looks_during([&] { structural_hash(after); }) < 100);
  CHECK(looks_during([&] { CHECK(!structural_equal(before, after)); }) < 200);
}

TEST_CASE_METHOD(Writer, "a shared part with many variables is walked once under a growing scope") {
  constexpr std::size_t count = 2000;
  const auto build = [&](const std::string& prefix) {
    const Variables names = many(prefix, count);
    std::vector<Ref<>> sums{num(0)};
    for (const Variable& name : names) {
      sums.emplace_back(nodes.make(Watched{0, {sums.back(), name}}));
    }
    Ref<> body = num(0);
    for (std::size_t i = count; i-- != 0;) {
      body = nodes.make(Closure{{names[i]}, nodes.make(Watched{1, {sums[i + 1], body}})});
    }
    return body;
  };
  const Ref<> ours = build("v");
  const Ref<> theirs = build("u");
  CHECK(looks_during([&] { structural_hash(ours); }) < 8 * count);
  CHECK(looks_during([&] { CHECK(structural_equal(ours, theirs)); }) < 8 * count);
}

TEST_CASE_METHOD(
    Writer, "a shared part with many variables is walked once under binders that come and go") {
  constexpr std::size_t count = scaled(20'000);
  const auto build = [&](const std::string& prefix) {
    const Variables names = many(prefix, count);
    std::vector<Ref<>> held{num(0)};
    std::vector<Ref<>> closures;
    for (const Variable& name : names) {
      held.emplace_back(nodes.make(Watched{0, {held.back(), name}}));
      closures.emplace_back(nodes.make(Closure{{x}, nodes.make(Watched{1, {x, held.back()}})}));
    }
    // The second function binds the same body in another way.
    const Ref<> body = nodes.make(Watched{2, closures});
    Variables more{y};
    more.insert(more.end(), names.begin(), names.end());
    return nodes.make(
        Watched{3, {nodes.make(Closure{names, body}), nodes.make(Closure{more, body})}});
  };
  const Ref<> ours = build("v");
  const Ref<> theirs = build("u");
  CHECK(looks_during([&] { structural_hash(ours); }) < 12 * count);
  CHECK(looks_during([&] { CHECK(structural_equal(ours, theirs)); }) < 12 * count);
}

TEST_CASE_METHOD(Writer, "substitution does not tell apart bindings that it leaves alone") {
  const Variables names = many("u", 64);
  Term term = all_of(names);
  for (const Variable& name : names) {
    term = sub(term, fn({name}, term));
  }
  CHECK(substitute(sub(x, term), x, all_of(names)) == sub(all_of(names), term));
}

TEST_CASE_METHOD(Writer, "a large constant is not hashed again for each new parent") {
  const Ref<> weights = nodes.make(Weights{std::vector<float>(1000), 0});
  structural_hash(nodes.make(Closure{{x}, weights}));
  CHECK(looks_during([&] { structural_hash(nodes.make(Closure{{x, y}, weights})); }) == 0);
}

TEST_CASE_METHOD(Writer, "a million distinct small terms have a million distinct hashes") {
  const Variables params = many("p", 10);
  Terms atoms{params.begin(), params.end()};
  for (int i = 0; i != (pleach::test::is_sanitized ? 10 : 45); ++i) {
    atoms.push_back(num(i));
    atoms.push_back(var("free" + std::to_string(i)));
  }
  const auto function = [&](const Term& body) { return fn(params, body); };
  std::vector<std::size_t> hashes;
  for (const Term& first : atoms) {
    for (const Term& second : atoms) {
      const Term pair = sub(first, second);
      for (const Term& third : atoms) {
        hashes.push_back(structural_hash(function(sub(pair, third))));
      }
    }
    nodes.collect();
  }
  std::sort(hashes.begin(), hashes.end());
  CHECK(std::unique(hashes.begin(), hashes.end()) - hashes.begin() ==
        std::ssize(atoms) * std::ssize(atoms) * std::ssize(atoms));
}

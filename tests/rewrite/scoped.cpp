// `rewrite_scoped`, against a recursion over terms as trees that spells out every scope.
#include <pleach/rewrite/rewrite.hpp>
#include <pleach/rewrite/scoped.hpp>

#include "structure/oracle.hpp"
#include "structure/tangled.hpp"

using namespace lambda;
using Catch::Matchers::ContainsSubstring;
using pleach::as;
using pleach::Binding;
using pleach::is;
using pleach::Ref;
using pleach::Scope;

namespace {

// What a rule can learn of a binding.
struct Found {
  Ref<> binder;
  Term value;  // if the binder has one before its variable
};

struct Questions {
  std::function<Found(const Variable&)> find;
  std::function<std::optional<std::size_t>(const Variable&)> uses;
};

// A rule whose result shows each answer that it got, and whose next question depends on the last.
Term inquire(const Writer& w, const Term& term, const Questions& ask) {
  if (const Variable use = as<Var>(term)) {
    const Found found = ask.find(use);
    if (is<Ref<Num, Var>>(found.value)) {
      return is<Num>(found.value) || !ask.find(w.b).binder ? found.value : w.sub(term, term);
    }
    return is<Fn>(found.binder) ? w.op("of", {term, as<Fn>(found.binder)->params.back()}) : term;
  }
  if (is<Ref<Declare, Assign>>(term)) {
    return ask.find(w.a).binder ? w.op("in a", {term}) : term;
  }
  if (const auto let = as<Let>(term); let && ask.uses(let->var) == 0) {
    return let->body;
  }
  std::string counts;
  for (const Variable& variable : {w.a, w.b, w.var("v0")}) {
    const auto count = is<Ref<Let, Fn, Block, Loop>>(term) ? ask.uses(variable) : std::nullopt;
    counts += count ? variable->name + std::to_string(*count) : "";
  }
  return counts.empty() ? term : w.op(counts, {term});
}

Term with_pleach(const Writer& w, const Term& root) {
  return rewrite_scoped(root, [&](const Term& term, const Scope& scope) {
    const auto find = [&](const Variable& variable) -> Found {
      const Binding* const binding = scope.find(variable);
      const Ref<> binder = binding != nullptr ? binding->binder() : nullptr;
      return {binder, is<Let>(binder)       ? binding->rewritten(&Let::value)
                      : is<Declare>(binder) ? binding->rewritten(&Declare::value)
                      : is<Assign>(binder)  ? binding->rewritten(&Assign::value)
                                            : nullptr};
    };
    const auto uses = [&](const Variable& variable) -> std::optional<std::size_t> {
      try {
        return scope.uses(variable);
      } catch (const pleach::Error&) {
        return std::nullopt;
      }
    };
    return inquire(w, term, {find, uses});
  });
}

class Naive {
 public:
  explicit Naive(const Writer& w) : w_{w} {}

  Term operator()(const Term& term) {
    const std::size_t depth = bound_.size();
    ++level_;
    const Term rebuilt = children(term);
    --level_;
    if (is<Var>(term)) {
      count(*as<Var>(term));
    }
    if (only_counts_) {
      return rebuilt;
    }
    const std::size_t around = is<Var>(term) ? bound_.size() : depth;
    const auto find = [&](const Variable& variable) {
      const Entry* const entry = lookup(variable->name, around);
      return entry != nullptr ? entry->found : Found{};
    };
    const auto uses = [&](const Variable& variable) -> std::optional<std::size_t> {
      Naive counter = *this;
      counter.bound_.resize(around);
      counter.only_counts_ = true;
      counter.counted_level_ = level_ + 1;
      counter(rebuilt);
      const auto found = counter.counts_.find(variable->name);
      return found != counter.counts_.end() ? std::optional{found->second} : std::nullopt;
    };
    return inquire(w_, rebuilt, {find, uses});
  }

 private:
  enum class Role { bind, def, declare };
  struct Entry {
    std::string name;
    Found found;
    bool is_counted = false;
  };

  // Braces fix the order of the visits.
  Term children(const Term& term) {
    const auto binder = [&](const Variable& variable, Role role, const Term& value = {}) {
      return bind(variable, role, {term, value});
    };
    const auto binders = [&](Variables variables, Role role) {
      std::ranges::for_each(variables, [&](Variable& each) { each = binder(each, role); });
      return variables;
    };
    const auto all = [&](Terms terms) {
      std::ranges::for_each(terms, [&](Term& each) { each = (*this)(each); });
      return terms;
    };
    return pleach::match(
        term, [&](const Ref<Var>& n) -> Term { return typed(n); },
        [&](const Op& n) { return w_.op(n.name, all(n.operands)); },
        [&](const Probe& n) { return w_.probe(all(n.parts)); },
        [&](const Block& n) { return scoped([&] { return w_.block(all(n.statements)); }); },
        [&](const Fn& n) {
          return scoped([&] {
            return w_.nodes.make(Fn{binders(n.params, Role::bind), (*this)(n.body)});
          });
        },
        [&](const Let& n) {
          const Term value = (*this)(n.value);
          return scoped([&] {
            return w_.nodes.make(Let{binder(n.var, Role::bind, value), value, (*this)(n.body)});
          });
        },
        [&](const Assign& n) {
          const Term value = (*this)(n.value);
          return w_.assign(binder(n.var, Role::def, value), value);
        },
        [&](const Declare& n) {
          const Term value = (*this)(n.value);
          return w_.declare(binder(n.var, Role::declare, value), value);
        },
        [&](const Dim& n) { return w_.dim(binder(n.var, Role::def)); },
        [&](const Loop& n) -> Term {
          Loop loop{(*this)(n.stop), {}, {}, {}};
          scoped([&] {
            loop.index = binder(n.index, Role::bind);
            return loop.body = (*this)(n.body);
          });
          loop.results = binders(n.results, Role::def);
          return w_.nodes.make(loop);
        },
        [](const Ref<Num, Draw>& n) -> Term { return n; });
  }

  Variable typed(const Variable& variable) {
    return variable->type ? with(variable, &Var::type, std::optional{(*this)(*variable->type)})
                          : variable;
  }

  Variable bind(const Variable& variable, Role role, const Found& found) {
    Variable rebuilt = typed(variable);
    if (owners_.empty() || (role == Role::def && lookup(variable->name, bound_.size()))) {
      count(*variable);
      return rebuilt;
    }
    bound_.push_back({variable->name, found, owners_.back() == counted_level_});
    if (bound_.back().is_counted) {
      counts_.try_emplace(variable->name);
    }
    return rebuilt;
  }

  void count(const Var& use) {
    if (const Entry* const entry = lookup(use.name, bound_.size()); entry && entry->is_counted) {
      ++counts_[use.name];
    }
  }

  const Entry* lookup(const std::string& name, std::size_t depth) const {
    while (depth != 0 && bound_[depth - 1].name != name) {
      --depth;
    }
    return depth != 0 ? &bound_[depth - 1] : nullptr;
  }

  Term scoped(const std::function<Term()>& body) {
    const std::size_t outer = bound_.size();
    owners_.push_back(level_);
    Term result = body();
    owners_.pop_back();
    bound_.resize(outer);
    return result;
  }

  const Writer& w_;
  std::vector<Entry> bound_;
  int level_ = 0;
  std::vector<int> owners_;  // the level of each open scope's node
  bool only_counts_ = false;
  int counted_level_ = -1;
  std::map<std::string, std::size_t> counts_;
};

void check_against_naive(unsigned first, unsigned last) {
  unsigned changed = 0;
  for (unsigned seed = first; seed != last; ++seed) {
    const Writer w;
    const int size = static_cast<int>(seed / 4);
    const Term term = seed % 4 < 2    ? random_term(w, {seed, seed, 3 + size % 10})
                      : seed % 4 == 2 ? tangled_term(w, {seed, 0, 2 + size % 3, 3}, w.a)
                                      : shared_statements(w, seed, 0, 1 + size % 4);
    CAPTURE(seed, Canon{}(term));
    const Term result = with_pleach(w, term);
    const Term expected = Naive{w}(term);
    CAPTURE(Canon{}(result), Canon{}(expected));
    REQUIRE(result == expected);
    changed += result != term ? 1 : 0;
  }
  CHECK(changed > (last - first) / 2);
}

Term propagate(const Ref<Var>& use, const Scope& scope) {
  const Binding* const binding = scope.find(use);
  if (binding == nullptr || !is<Let>(binding->binder())) {
    return use;
  }
  const Term value = binding->rewritten(&Let::value);
  return is<Num>(value) ? value : Term{use};
}

Term drop_unused(const Ref<Let>& let, const Scope& scope) {
  return scope.uses(let->var) == 0 ? let->body : let;
}

// Each let has the variable before it as its value, and the innermost body has every tenth.
void check_nested_lets(const Writer& w, int depth) {
  const Variables names = w.many("v", depth);
  Terms used;
  for (std::size_t i = 0; i < names.size(); i += 10) {
    used.push_back(names[i]);
  }
  Term term = w.tuple(used);
  for (std::size_t i = names.size(); i-- != 0;) {
    term = w.let(names[i], i == 0 ? w.num(1) : names[i - 1], w.probe({term}));
  }
  const Term folded = rewrite_scoped(term, propagate);
  looks_left = 4 * names.size();
  Term left = rewrite_scoped(folded, drop_unused);
  rewrite_scoped(term, drop_unused);
  looks_left = std::numeric_limits<std::size_t>::max();
  left = rewrite(left, [](const Ref<Probe>& probe) { return probe->parts[0]; });
  CHECK(left == w.tuple(Terms(used.size(), w.num(1))));
}

// clang-format off
struct Group { Terms before; std::optional<Term> absent; Variables vars; Term body; int note; };
// clang-format on
PLEACH_FIELDS(Group, before, absent, bind(vars), body, note);

}  // namespace

TEST_CASE("a scoped rule gets the answers that a recursion over the tree gives") {
  check_against_naive(0, pleach::test::scaled(800));
}

TEST_CASE("a scoped rule gets those answers on many more terms", "[.long]") {
  check_against_naive(800, 60'000);
}

TEST_CASE_METHOD(Writer, "one node under two lets is rewritten for each") {
  const Term twice = sub(x, x);
  CHECK(rewrite_scoped(tuple({let(x, num(1), twice), let(x, num(2), twice), twice}), propagate) ==
        tuple({let(x, num(1), sub(num(1), num(1))), let(x, num(2), sub(num(2), num(2))), twice}));
}

TEST_CASE_METHOD(Writer, "a scoped rule is shown uses in the order listed, and no binder") {
  std::string seen;
  const Term term = block({let(a, x, y), assign(b, z), declare(a, b), assign(b, a)});
  CHECK(rewrite_scoped(term, [&](const Ref<Var>& use, const Scope& scope) {
          seen += use->name + (scope.find(use) != nullptr ? "! " : " ");
          return use;
        }) == term);
  CHECK(seen == "x y z b! a! ");
  CHECK(rewrite_scoped(term, [](const auto& node, const Scope&) { return node; }) == term);
}

TEST_CASE_METHOD(Writer, "a binding has any field that comes before its variable") {
  const Ref<> group = nodes.make(Group{{x, z}, {}, {a, b}, b, 7});
  rewrite_scoped(group, [&](const Ref<Var>& use, const Scope& scope) -> Term {
    if (const Binding* const binding = scope.find(use)) {
      CHECK(binding->binder() == group);
      CHECK(binding->rewritten(&Group::before) == Terms{num(0), num(0)});
      CHECK(!binding->rewritten(&Group::absent));
      CHECK(binding->rewritten(&Group::note) == 7);
      CHECK_THROWS_WITH(binding->rewritten(&Group::body),
                        ContainsSubstring("Group.body is not listed"));
      CHECK_THROWS_WITH(binding->rewritten(&Let::value), ContainsSubstring("the binder is Group"));
    }
    return num(0);
  });
}

TEST_CASE_METHOD(Writer, "what a scoped rule gets wrong is an error") {
  const Term term = block({declare(x, y), x});
  const auto with_rule = [&](const std::function<Ref<>(const Ref<Declare>&, const Scope&)>& rule) {
    return rewrite_scoped(term, rule);
  };
  CHECK_THROWS_WITH(with_rule([&](auto& node, auto& scope) { return scope.uses(x), node; }),
                    ContainsSubstring("the block around a statement"));
  CHECK_THROWS_WITH(with_rule([](auto& node, auto& scope) { return scope.find(node), node; }),
                    ContainsSubstring("variable(name)"));
  CHECK_THROWS_WITH(with_rule([](auto&, auto&) { return nullptr; }), ContainsSubstring("null"));
  CHECK_THROWS_WITH(with_rule([](auto&, auto&) { return Writer{}.x; }),
                    ContainsSubstring("another factory"));
  CHECK_THROWS_WITH(with_rule([&](auto&, auto&) {
                      return nodes.make(Group{{}, {}, {}, x, 0});
                    }),
                    ContainsSubstring("Block.statements[0] takes"));
}

TEST_CASE_METHOD(Writer, "a doubling graph is rewritten once for each way that its rule can tell") {
  const auto doubling = [&](const auto& use) {
    Term term = num(0);
    for (int level = 0; level != 64; ++level) {
      const auto side = [&](int value) {
        const Term below = level == 0 ? use(a, 0) : sub(term, use(a, 0));
        return let(y, num(value), let(x, num(3), sub(use(y, value), let(a, num(0), below))));
      };
      term = tuple({use(x, 3), side(1), side(2)});
    }
    return let(x, num(3), term);
  };
  int calls = 0;
  const Term folded = rewrite_scoped(
      doubling([](const Term& variable, int) { return variable; }),
      [&](const Ref<Var>& use, const Scope& scope) { return ++calls, propagate(use, scope); });
  CHECK(folded == doubling([&](const Term&, int value) { return num(value); }));
  CHECK(calls < 64 * 64);
}

TEST_CASE_METHOD(Writer, "uses are counted as in a tree, up to the greatest count") {
  Term term = x;
  for (int level = 1; level != 70; ++level) {
    term = sub(term, term);
    rewrite_scoped(fn({x}, term), [&](const Ref<Fn>& function, const Scope& scope) {
      CHECK(scope.uses(x) == (level < 64 ? std::size_t{1} << level : SIZE_MAX));
      return function;
    });
  }
}

TEST_CASE_METHOD(Writer, "nested lets are folded and dropped in linear work") {
  check_nested_lets(*this, static_cast<int>(pleach::test::scaled(30'000)));
}

TEST_CASE_METHOD(Writer, "a million nested lets are too", "[.long]") {
  check_nested_lets(*this, 1'000'000);
}

TEST_CASE_METHOD(Writer, "a scoped rewrite whose result is exponential is refused", "[.long]") {
  const Variables names = many("v", 64);
  Term term = all_of(names);
  for (const Variable& name : names) {
    term = sub(let(name, num(0), term), let(name, num(1), term));
  }
  CHECK_THROWS_AS(rewrite_scoped(term, propagate), pleach::LimitError);
}

// Digests of graphs whose parts have been digested before. Work is counted through `to_bytes`.
#include <pleach/persist.hpp>

#include "structure/oracle.hpp"
#include "structure/tangled.hpp"

#include <thread>

using namespace lambda;
using pleach::Ref;

namespace {

std::size_t encodings = 0;

class Counted {
 public:
  explicit Counted(int value) : value_{value} {}
  int value() const { return value_; }
  friend bool operator==(const Counted&, const Counted&) = default;
  friend std::size_t hash_value(const Counted& counted) {
    return static_cast<std::size_t>(counted.value_);
  }

 private:
  int value_;
};

}  // namespace

template <>
struct pleach::Leaf<Counted> {
  static std::string to_bytes(const Counted& counted) {
    ++encodings;
    return std::to_string(counted.value());
  }
  static Counted from_bytes(std::string_view bytes) {
    return Counted{std::stoi(std::string{bytes})};
  }
};

namespace {

// clang-format off
struct Part { Counted label; std::vector<Ref<>> parts; };
struct Closure { Variables params; Ref<> body; };
struct Define { Variable name; Ref<> value; };
struct Twin { int value; };
struct OtherTwin { int value; };
struct Nameless { int value; };
// clang-format on
PLEACH_FIELDS(Part, label, parts);
PLEACH_FIELDS(Closure, bind(params), body);
PLEACH_FIELDS(Define, value, def(name));
PLEACH_FIELDS(Twin, value);
PLEACH_FIELDS(OtherTwin, value);
PLEACH_FIELDS(Nameless, value);
PLEACH_NAME(Part, "Part");
PLEACH_NAME(Closure, "Closure");
PLEACH_NAME(Define, "Define");
PLEACH_NAME(Twin, "Twin");
PLEACH_NAME(OtherTwin, "Twin");

// The same term in a new factory, where two types with one name keep all notes out of use.
Term without_notes(const Term& term) {
  pleach::Factory nodes;
  nodes.make<Twin>(0);
  nodes.make<OtherTwin>(0);
  return pleach::load<Term>(nodes, save(term));
}

// Each term is an edit of an earlier one, or puts earlier ones in new surroundings.
class History {
 public:
  History(const Writer& w, unsigned seed) : w_{w}, random_{seed} {
    for (unsigned i = 0; i != 3; ++i) {
      terms_.push_back(random_term(w, {3 * seed + i, seed, 4 + static_cast<int>(seed % 11)}));
    }
  }

  Term next() {
    const Term term = pick(3) == 0 ? surrounded(earlier()) : edited(earlier());
    // A note must not point to what is freed while its own node lives.
    if (terms_.size() == 6) {
      terms_.erase(terms_.begin() + static_cast<int>(pick(terms_.size())));
      w_.nodes.collect();
    }
    return terms_.emplace_back(term);
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  std::string name() { return std::string(1, static_cast<char>('a' + pick(4))); }
  Variable variable() { return w_.var(name()); }
  Term earlier() { return terms_[pick(terms_.size())]; }

  Term small() { return random_term(w_, {static_cast<unsigned>(pick(40)), 0, 2}); }

  Term surrounded(const Term& term) {
    switch (pick(9)) {
      case 0:
        return w_.nodes.make(Fn{{variable(), variable()}, term});
      case 1:
        return w_.nodes.make(Let{variable(), term, term});
      case 2:
        return w_.block({w_.dim(variable()), term, variable()});
      case 3:
        return w_.tuple({variable(), w_.draw(name()), term});
      case 4:
        return w_.tuple({term, w_.nodes.make(Fn{{variable()}, term}), earlier()});
      case 5:
        return w_.assign(variable(), term);
      case 6:
        return w_.tuple({w_.block({term}), variable(), term});
      case 7: {
        Terms wide(32, small());
        for (std::size_t i = 0; i != 6; ++i) wide[5 * i] = small();
        wide[pick(wide.size())] = term;
        return w_.tuple(wide);
      }
      default:
        return small();
    }
  }

  Terms edited(Terms terms) {
    Term& chosen = terms[pick(terms.size())];
    chosen = edited(chosen);
    return terms;
  }

  Term edited(const Term& term) {
    if (pick(8) == 0) return surrounded(term);
    return pleach::match(
        term, [&](const Op& n) { return w_.op(n.name, edited(n.operands)); },
        [&](const Block& n) { return w_.block(edited(n.statements)); },
        [&](const Fn& n) { return pick(4) == 0 ? n.body : w_.fn(n.params, edited(n.body)); },
        [&](const Let& n) {
          return pick(4) == 0 ? w_.let(variable(), n.value, n.body)
                              : w_.let(n.var, n.value, edited(n.body));
        },
        [&](const Assign& n) { return w_.assign(n.var, edited(n.value)); },
        [&](const auto&) { return surrounded(term); });
  }

  const Writer& w_;
  std::mt19937 random_;
  Terms terms_;
};

// Definitions in a tree of nodes of some width. Each has ten counted nodes over `core`.
class Module {
 public:
  static constexpr int size = 1024;

  Module(const Writer& w, int width, Term core) : w_{w}, width_{width}, core_{std::move(core)} {}

  // With that one definition changed.
  Ref<> edited(int index) const { return range(0, size, index); }

 private:
  Ref<> range(int first, int count, int edit) const {
    std::vector<Ref<>> parts;
    if (count == 1) {
      Ref<> body = core_;
      for (int i = 0; i != 10; ++i) {
        body = w_.nodes.make(Part{Counted{first == edit ? -1 : first}, {body, w_.y}});
      }
      return w_.nodes.make(Closure{{w_.y}, body});
    }
    for (int i = 0; i != count; i += count / width_)
      parts.push_back(range(first + i, count / width_, edit));
    return w_.nodes.make(Part{Counted{0}, parts});
  }

  const Writer& w_;
  int width_;
  Term core_;
};

// The most nodes that `work(root)` encodes after an edit, once it has seen the module.
template <class Work>
std::size_t work_after_edit(const Module& module, Work work) {
  const Ref<> original = module.edited(-1);
  work(original);
  std::size_t most = 0;
  for (const int index : {0, 700}) {
    const Ref<> edited = module.edited(index);
    encodings = 0;
    work(edited);
    most = std::max(most, encodings);
  }
  return most;
}

// Of more than 10,000.
constexpr std::size_t few = 120;

}  // namespace

TEST_CASE("a digest after random edits is that of the same graph with nothing noted") {
  for (unsigned seed = 0; seed != (pleach::test::is_sanitized ? 10 : 40); ++seed) {
    const Writer w;
    History history{w, seed};
    for (int step = 0; step != 30; ++step) {
      const Term term = history.next();
      const Term fresh = without_notes(term);
      for (const pleach::Compare& options : all_options) {
        CAPTURE(seed, step, options.map_free_variables, options.variable_fields);
        REQUIRE(digest(term, options) == digest(fresh, options));
        if (&options == &all_options[seed % 4]) {
          REQUIRE(digest(term, options, {.version = 2}) == digest(fresh, options, {.version = 2}));
        }
      }
    }
  }
}

TEST_CASE_METHOD(Writer, "a def that binds for a while does not hide a later free use") {
  Term body = tuple({block({dim(x)}), x});
  for (int i = 0; i != 20; ++i) body = tuple({body});
  digest(body, mapped);
  for (const Term& term : {tuple({body, x}), tuple({y, body}), tuple({a, body, x})}) {
    CHECK(digest(term, mapped) == digest(without_notes(term), mapped));
  }
}

TEST_CASE("a digest after an edit encodes only what is near the edit") {
  const int width = GENERATE(2, Module::size);
  const int kind = GENERATE(0, 1, 2, 3);
  const Writer w;
  const std::array<Term, 4> cores{w.num(0), w.sub(w.x, w.z), w.draw("r"),
                                  w.block({w.assign(w.a, w.x), w.dim(w.b), w.a})};
  const Module module{w, width, cores[static_cast<std::size_t>(kind)]};
  for (const int version : {1, 2}) {
    for (const pleach::Compare& options : all_options) {
      CAPTURE(width, kind, version, options.map_free_variables, options.variable_fields);
      CHECK(work_after_edit(module, [&](const Ref<>& root) {
              digest(root, options, {version});
              digest(w.nodes.make(Closure{{w.z, w.x}, root}), options, {version});
            }) < 2 * few);
    }
  }
}

TEST_CASE_METHOD(Writer, "a cache key after an edit encodes only what is near the edit") {
  const Module module{*this, GENERATE(2, Module::size), sub(x, z)};
  CHECK(work_after_edit(module, [&](const Ref<>& root) {
          pleach::CacheKey{{.graph = root, .inputs = {{x}}}};
        }) < few);
}

TEST_CASE_METHOD(Writer,
                 "outside every scope, any number of free variables costs an edit nothing") {
  const Module module{*this, 2, all_of(many("f"))};
  CHECK(work_after_edit(module, [](const Ref<>& root) { digest(root); }) < few);
}

TEST_CASE_METHOD(Writer, "the small values of many statements are not encoded again") {
  std::vector<Ref<>> statements;
  for (const Variable& name : many("f", 100)) {
    const Counted label{static_cast<int>(statements.size())};
    statements.emplace_back(nodes.make(Define{name, nodes.make(Part{label, {x}})}));
  }
  const auto module = [&](int label) {
    return nodes.make(Closure{{x}, nodes.make(Part{Counted{label}, statements})});
  };
  digest(module(0));
  encodings = 0;
  digest(module(1));
  CHECK(encodings == 1);
}

TEST_CASE_METHOD(Writer, "notes follow a graph whose surroundings keep changing") {
  const Module module{*this, 2, x};
  for (int others = 0; others != 10; ++others) {
    Variables params = many("p", others);
    params.push_back(x);
    CHECK(work_after_edit(module, [&](const Ref<>& root) {
            digest(nodes.make(Closure{params, root}));
          }) < few);
  }
}

TEST_CASE_METHOD(Writer, "what was digested before hides no error") {
  const pleach::DigestFormat format{.version = GENERATE(1, 2)};
  const auto buried = [&](Ref<> node) {
    for (int i = 0; i != 40; ++i) node = nodes.make(Closure{{}, node});
    return node;
  };
  const auto pair = [&](const Ref<>& l, const Ref<>& r) {
    return nodes.make(Part{Counted{0}, {l, r}});
  };
  const Ref<> one = buried(nodes.make<Twin>(1));
  digest(one, {}, format);
  for (int time = 0; time != 2; ++time) {
    CHECK_THROWS_WITH(digest(pair(one, buried(nodes.make<Nameless>(1))), {}, format),
                      Catch::Matchers::ContainsSubstring("no name to be stored under"));
  }
  const Ref<> other = buried(nodes.make<OtherTwin>(1));
  digest(other, {}, format);
  CHECK_THROWS_WITH(digest(pair(one, other), {}, format),
                    Catch::Matchers::ContainsSubstring("two node types are stored as"));
}

TEST_CASE_METHOD(Writer, "a graph that was digested within a limit is refused within a lower one") {
  Term term = tuple({rebinding_tower(*this, 11), knot(*this)});
  for (int level = 0; level != 10; ++level) term = block({term, term});
  digest(term);
  CHECK_THROWS_AS(digest(term, {}, {.max_steps = 1}), pleach::LimitError);
}

TEST_CASE_METHOD(Writer, "threads digest one graph in more surroundings than are noted") {
  Term body = x;
  for (int i = 0; i != 200; ++i) body = tuple({body, num(i), y});
  // The identities keep the roots from being noted, so each digest asks for the body.
  Terms draws;
  for (const Variable& name : many("r")) draws.push_back(draw(name->name));
  std::vector<std::pair<Term, pleach::Digest>> cases;
  for (int others = 0; others != 7; ++others) {
    Variables params = many("p", others);
    params.insert(params.end(), {x, y});
    const Term term = fn(params, sub(body, tuple(draws)));
    cases.emplace_back(term, digest(without_notes(term)));
  }
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  for (std::size_t stride = 1; stride != 4; ++stride) {
    threads.emplace_back([&, stride] {
      for (std::size_t i = 0; i != 200; ++i) {
        const auto& [term, expected] = cases[i * stride % cases.size()];
        wrong += digest(term) != expected ? 1 : 0;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
}

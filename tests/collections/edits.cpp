// The hashes and digests of large collections whose chunks have been hashed before, against those
// of copies that have no notes.
#include <pleach/collections.hpp>
#include <pleach/persist.hpp>
#include <pleach/structure.hpp>

#include "support/catch.hpp"

#include <random>
#include <thread>

using pleach::Factory;
using pleach::Map;
using pleach::Ref;
using pleach::Seq;
using pleach::test::scaled;

namespace edited {

using Term = Ref<struct Num, struct Var, struct Call, struct Fn, struct Assign, struct Local,
                 struct Block, struct Module>;

std::atomic<std::size_t> looks = 0;
int look_at(int value) { return ++looks, value; }

// clang-format off
struct Num { int value; };
struct Var { std::string name; };
struct Call { std::vector<Term> parts; };
struct Fn { Ref<Var> param; Term body; };
struct Assign { Ref<Var> var; Term value; };
struct Local { Ref<Var> var; Term value; };
struct Block { Seq<Term> statements; Term result; };
struct Method { Ref<Var> self; Term body; };
struct Module { Map<std::string, Term> functions; Seq<Term> terms; Seq<Method> methods; };
// clang-format on
PLEACH_FIELDS(Num, compare_as(value, look_at));
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Call, parts);
PLEACH_FIELDS(Fn, bind(param), body);
PLEACH_FIELDS(Assign, value, def(var));
PLEACH_FIELDS(Local, value, declare(var));
PLEACH_FIELDS(Block, scope(statements, result));
PLEACH_FIELDS(Method, bind(self), body);
PLEACH_FIELDS(Module, functions, terms, methods);

namespace {

// Braces fix the order of the draws.
class Editor {
 public:
  Editor(Factory& nodes, unsigned seed, std::size_t names)
      : nodes_{nodes}, random_{seed}, names_{names} {}

  std::size_t pick(std::size_t count) { return random_() % count; }
  Ref<Var> var() { return nodes_.make<Var>("v" + std::to_string(pick(names_))); }
  Term value() {
    const Term call =
        nodes_.make(Call{{var(), nodes_.make<Num>(static_cast<int>(pick(1000))), var()}});
    return pick(8) == 0 ? nodes_.make(Fn{var(), call}) : call;
  }
  Term statement() {
    const std::size_t kind = pick(4);
    return kind == 0   ? nodes_.make(Local{var(), value()})
           : kind == 1 ? value()
                       : nodes_.make(Assign{var(), value()});
  }

  Block block(std::size_t size) {
    std::vector<Term> statements;
    while (statements.size() != size) statements.push_back(statement());
    return {{nodes_, statements}, value()};
  }

  // It defines what it did.
  Block with_new_value(Block block) {
    const std::size_t at = pick(block.statements.size());
    const Term old = block.statements[at];
    block.statements =
        pleach::is<Assign>(old)
            ? block.statements.set(at, with(pleach::as<Assign>(old), &Assign::value, value()))
        : pleach::is<Local>(old) ? block.statements.insert(at, value())
                                 : block.statements.erase(at);
    return block;
  }

  Block edited(Block block) {
    const std::size_t at = pick(block.statements.size());
    switch (pick(8)) {
      case 0:
        return {block.statements.set(at, statement()), value()};
      case 1:
        return {block.statements.insert(
                    at, nodes_.make(Block{block.statements.slice(at / 2, at), var()})),
                var()};
      default:
        return with_new_value(block);
    }
  }

  // The same block under other bindings, or in two places.
  Term surrounded(const Term& block) {
    const std::size_t kind = pick(12);
    const Term bound = nodes_.make(Fn{var(), block});
    const Term shared = nodes_.make(Call{{block}});
    return kind == 0   ? bound
           : kind == 1 ? nodes_.make(Call{{shared, nodes_.make(Fn{var(), shared}), shared}})
                       : block;
  }

  Module unit(std::size_t size) {
    Module made{{nodes_}, block(size / 4).statements, {nodes_}};
    for (std::size_t i = 0; i != size; ++i)
      made.functions = made.functions.set("f" + std::to_string(i), value());
    for (std::size_t i = 0; i != 100; ++i) made.methods = made.methods.push_back({var(), value()});
    return made;
  }

  Module edited(Module unit) {
    const std::string name = "f" + std::to_string(pick(unit.functions.size()));
    const std::size_t kind = pick(5);
    if (kind == 0) {
      unit.terms = unit.terms.insert(pick(unit.terms.size()), statement());
    } else {
      // This raises the height of the module.
      const Term deeper = nodes_.make(Fn{var(), last_ ? last_ : value()});
      unit.functions =
          kind == 1 ? unit.functions.erase(name) : unit.functions.set(name, last_ = deeper);
    }
    return unit;
  }

 private:
  Factory& nodes_;
  std::mt19937 random_;
  std::size_t names_;
  Term last_;
};

std::size_t fresh_hash(const Term& root) {
  Factory nodes;
  return structural_hash(pleach::load<Term>(nodes, save(root)));
}

pleach::Digest fresh_digest(const Term& root) {
  Factory nodes;
  return digest(pleach::load<Term>(nodes, save(root)));
}

void check_blocks(unsigned first, unsigned last) {
  for (unsigned seed = first; seed != last; ++seed) {
    Factory nodes;
    Editor editor{nodes, seed, std::array{3U, 60U, 2000U}[seed % 3]};
    Block block = editor.block(seed % 2 == 0 ? 200 : 900);
    for (int step = 0; step != 12; ++step) {
      block = editor.edited(block);
      const Term root = editor.surrounded(nodes.make(block));
      CAPTURE(seed, step);
      REQUIRE(structural_hash(root) == fresh_hash(root));
      nodes.collect();
    }
  }
}

void check_modules(unsigned first, unsigned last) {
  for (unsigned seed = first; seed != last; ++seed) {
    Factory nodes;
    Editor editor{nodes, seed, 5};
    Module unit = editor.unit(400);
    for (int step = 0; step != 8; ++step) {
      unit = editor.edited(unit);
      const Term root = editor.surrounded(nodes.make(unit));
      CAPTURE(seed, step);
      REQUIRE(structural_hash(root) == fresh_hash(root));
      REQUIRE(digest(root) == fresh_digest(root));
      nodes.collect();
    }
  }
}

}  // namespace

TEST_CASE("a block hashes as it would from nothing, after any edits") {
  check_blocks(0, scaled(30));
}

TEST_CASE("a module hashes and digests as it would from nothing") { check_modules(0, scaled(20)); }

TEST_CASE("they do after many more edits", "[.long]") {
  check_blocks(30, 1500);
  check_modules(20, 500);
}

TEST_CASE("after an edit that keeps what a block defines, its hash looks at few statements") {
  Factory nodes;
  Editor editor{nodes, 1, 5000};
  Block block = editor.block(scaled(20'000));
  for (int step = 0; step != 20; ++step) {
    const bool redefines = step % 10 == 0;
    block = redefines
                ? Block{block.statements.insert(0, nodes.make(Local{editor.var(), editor.value()})),
                        block.result}
                : editor.with_new_value(block);
    const Term root = nodes.make(Fn{nodes.make<Var>("v0"), nodes.make(block)});
    looks = 0;
    structural_hash(root);
    CAPTURE(step);
    REQUIRE((redefines || looks < 300));
    nodes.collect();  // An edit could bring back a chunk whose note is from before a redefinition.
  }
}

TEST_CASE("after an edit to a module, its digest looks at few functions") {
  Factory nodes;
  Editor editor{nodes, 1, 5};
  Module unit = editor.unit(scaled(5000));
  unit.methods = {nodes};
  digest(nodes.make(unit));
  for (int step = 0; step != 10; ++step) {
    unit = editor.edited(unit);
    looks = 0;
    digest(nodes.make(unit));
    REQUIRE(looks < 150);
  }
}

TEST_CASE("a doubling graph above a large block is hashed at once") {
  Factory nodes;
  Editor editor{nodes, 2, 50};
  Block block = editor.block(300);
  for (int step = 0; step != 3; ++step) {
    Term root = nodes.make(block = editor.with_new_value(block));
    for (int level = 0; level != 64; ++level) root = nodes.make(Call{{root, root}});
    CHECK(structural_hash(root) == fresh_hash(root));
  }
}

TEST_CASE("threads hash edits of one block under other bindings", "[threads]") {
  Factory nodes;
  const Block start = Editor{nodes, 0, 40}.block(300);
  std::atomic<int> wrong = 0;
  const auto work = [&](unsigned seed) {
    Editor editor{nodes, seed, 40};
    for (int step = 0; step != 20; ++step) {
      const Term root = editor.surrounded(nodes.make(editor.edited(start)));
      wrong += structural_hash(root) != fresh_hash(root) ? 1 : 0;
    }
  };
  std::thread other{work, 1};
  work(2);
  other.join();
  CHECK(wrong == 0);
}

}  // namespace edited

// A module of 50,000 functions in a `Map`, and a block of 50,000 statements in a `Seq`: what each
// operation costs after one edit, beside its cost from nothing.
#include <pleach/collections.hpp>
#include <pleach/persist.hpp>
#include <pleach/rewrite.hpp>

#include "harness.hpp"

#include <random>

namespace modules {

using Term = pleach::Ref<struct Num, struct Var, struct Call, struct Function, struct Assign,
                         struct Block, struct Module>;

// clang-format off
struct Num { int value; };
struct Var { std::string name; };
struct Call { std::vector<Term> parts; };
struct Function { pleach::Ref<Var> param; Term body; };
struct Assign { pleach::Ref<Var> var; Term value; };
struct Block { pleach::Seq<Term> statements; };
struct Module { pleach::Map<std::string, Term> functions; };
// clang-format on
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Call, parts);
PLEACH_FIELDS(Function, bind(param), body);
PLEACH_FIELDS(Assign, value, def(var));
PLEACH_FIELDS(Block, scope(statements));
PLEACH_FIELDS(Module, functions);

constexpr std::size_t count = 50'000;

class Program {
 public:
  explicit Program(bool is_block) {
    std::vector<Term> statements;
    std::vector<std::pair<std::string, Term>> functions;
    for (std::size_t i = 0; i != count; ++i) {
      is_block ? statements.push_back(statement(i))
               : void(functions.emplace_back(name(i), function()));
    }
    root = is_block ? Term{nodes.make(Block{{nodes, statements}})}
                    : nodes.make(Module{{nodes, functions}});
  }

  void edit() {
    const std::size_t at = random_() % count;
    const auto block = pleach::as<Block>(root);
    root = block
               ? Term{nodes.make<Block>(block->statements.set(at, statement(at)))}
               : nodes.make<Module>(pleach::as<Module>(root)->functions.set(name(at), function()));
  }

  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  Term root;

 private:
  static std::string name(std::size_t index) { return "v" + std::to_string(index); }
  Term earlier(std::size_t index) { return nodes.make<Var>(name(random_() % (index + 1))); }
  Term call(const Term& a, const Term& b) {
    return nodes.make(Call{{a, b, nodes.make<Num>(++made_)}});
  }

  Term function() {
    const auto x = nodes.make<Var>("x");
    return nodes.make<Function>(x, call(call(call(earlier(count - 1), x), x), x));
  }

  Term statement(std::size_t index) {
    const Term first = earlier(index);
    return nodes.make<Assign>(nodes.make<Var>(name(index + 1)), call(first, earlier(index)));
  }

  int made_ = 0;
  std::minstd_rand random_{1};
};

pleach::Ref<> double_some(pleach::Query& q, const pleach::Ref<Num>& number) {
  return number->value % 8 == 0 ? q.make<Num>(2 * number->value + 1) : number;
}

int arity(pleach::Query&, const std::string&, const Term& function) {
  return static_cast<int>(children(function).size());
}
int add(int a, int b) { return a + b; }

// The time after an edit includes the edit.
void measure(const std::string& what, bool is_block, void (*work)(Program&)) {
  const std::string name = std::string{"modules/"} + (is_block ? "block " : "map ") + what;
  bench::add(name + "/from_nothing", [=](bench::Trial& trial) {
    Program program{is_block};
    trial.time(1, [&] { work(program); });
  });
  bench::add(name + "/edited", [=](bench::Trial& trial) {
    constexpr std::size_t edits = 100;
    Program program{is_block};
    work(program);
    trial.time(edits, [&] {
      for (std::size_t i = 0; i != edits; ++i) {
        program.edit();
        work(program);
      }
    });
  });
  bench::report(std::string{is_block ? "50,000 statements" : "50,000 functions"} +
                    ", an edit and the " + what + ": times as fast as from nothing",
                "ns", name + "/from_nothing", name + "/edited", {.at_least = 100});
}

const bench::Suite suite{[] {
  for (const bool is_block : {false, true}) {
    measure("hash", is_block, [](Program& all) { structural_hash(all.root); });
    measure("rewrite", is_block,
            [](Program& all) { pleach::rewrite<double_some>(all.engine, all.root); });
  }
  measure("digest", false, [](Program& all) { digest(all.root); });
  measure("fold", false, [](Program& all) {
    pleach::fold<arity, add>(all.engine, pleach::as<Module>(all.root)->functions, 0);
  });
}};

}  // namespace modules

// Loading and saving text beside the same graph as bytes, and how it grows.
#include <pleach/persist/save.hpp>
#include <pleach/syntax.hpp>

#include "harness.hpp"

#include <ctime>
#include <random>

namespace text {

enum class Sign { add, sub, mul };
PLEACH_ENUM(Sign, add, sub, mul);

using Term = pleach::Ref<struct Num, struct Var, struct Op, struct Assign, struct Block>;
// clang-format off
struct Num { double value; };
struct Var { std::string name; };
struct Op { Sign sign; Term lhs, rhs; };
struct Assign { pleach::Ref<Var> target; Term value; int line; };
struct Block { std::vector<Term> statements; };
// clang-format on
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Op, sign, lhs, rhs);
PLEACH_FIELDS(Assign, target, value, ignore(line));
PLEACH_FIELDS(Block, statements);

// Blocks of 100 assignments of about ten nodes each, over 1,000 variables.
Term program(pleach::Factory& nodes, int assignments) {
  std::minstd_rand random{1};
  const auto variable = [&] { return nodes.make<Var>("v" + std::to_string(random() % 1000)); };
  std::vector<Term> blocks;
  std::vector<Term> statements;
  for (int line = 0; line != assignments; ++line) {
    Term value = variable();
    for (int step = 0; step != 6; ++step) {
      const Term operand =
          step % 2 == 0 ? Term{nodes.make<Num>(static_cast<double>(random()) / 1000)} : variable();
      value = nodes.make<Op>(static_cast<Sign>(random() % 3), value, operand);
    }
    statements.push_back(nodes.make<Assign>(variable(), value, line));
    if (statements.size() == 100)
      blocks.push_back(nodes.make<Block>(std::exchange(statements, {})));
  }
  return nodes.make<Block>(blocks);
}

struct Saved {
  Term root;
  std::string text, bytes;
};

// Processor time and peak memory of `work(saved, an empty factory)`, for each byte of the text.
template <class Work>
void add(const std::string& name, int assignments, Work work) {
  bench::add("text/" + name, [=](bench::Trial& trial) {
    pleach::Factory nodes;
    pleach::Factory empty;
    const Term root = program(nodes, assignments);
    const Saved saved{root, pleach::save_text(root), pleach::save(root)};
    const bench::PeakMemory peak;
    const std::clock_t start = std::clock();
    work(saved, empty);
    const auto ticks = static_cast<double>(std::clock() - start);
    trial.took(saved.text.size(), std::chrono::duration<double>{ticks / CLOCKS_PER_SEC});
    trial.weigh(peak.bytes(), saved.text.size());
  });
}

void require_same(const Term& loaded, const Saved& saved) {
  bench::require(hash_value(loaded) == hash_value(saved.root), "a loaded graph is the one saved");
}

const bench::Suite suite{[] {
  for (const auto& [size, assignments] : {std::pair{"small", 10'000}, {"large", 100'000}}) {
    add(std::string{"load/"} + size, assignments, [](const Saved& saved, pleach::Factory& empty) {
      require_same(pleach::load_text<Term>(empty, saved.text), saved);
    });
  }
  add("load/bytes", 100'000, [](const Saved& saved, pleach::Factory& empty) {
    require_same(pleach::load<Term>(empty, saved.bytes), saved);
  });
  add("save/large", 100'000, [](const Saved& saved, auto&) { pleach::save_text(saved.root); });
  add("save/bytes", 100'000, [](const Saved& saved, auto&) { pleach::save(saved.root); });

  bench::report("text: ns to load a byte", "ns", "text/load/large", "", {.at_most = 20});
  bench::report("text: peak memory to load a byte, with the nodes", "bytes", "text/load/large", "");
  bench::report("text: cost of load_text over load", "ns", "text/load/large", "text/load/bytes");
  bench::report("text: cost of save_text over save", "ns", "text/save/large", "text/save/bytes");
  for (const auto& [label, counter] : {std::pair{"time", "ns"}, {"memory", "bytes"}}) {
    bench::report(std::string{"text: "} + label + " to load a byte, at ten times the size", counter,
                  "text/load/large", "text/load/small", {.at_most = 1.5});
  }
}};

}  // namespace text

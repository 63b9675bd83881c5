// Random programs whose queries form cycles, and their least fixed points found from scratch.
#pragma once

#include <pleach/query/cycles.hpp>
#include <pleach/query/parallel.hpp>

#include "invariants.hpp"
#include "programs.hpp"

#include <mutex>
#include <numeric>
#include <set>

namespace pleach::test::cyclic {

// A value is a set of four bits. The steps before `flip` are monotone, if to fail is the top.
enum class Step {
  input,
  derived,  // an input through a query that hides some edits
  call,
  call_chosen,     // of a query that an input picks
  call_if_set,     // so reads are added from round to round
  input_if_clear,  // and dropped
  call_if_clear,
  call_many,  // through `get_all`
  throw_if_set,
  flip,
  try_call,
};

struct Line {
  Step step;
  int operand;
  int bit;
};

enum class Kind { plain, iterating, recovering, widening };

struct Definition {
  Kind kind;
  bool is_sized;
  std::vector<Line> lines;
};
using Code = std::vector<Definition>;

enum class Flavour {
  shrinking,   // monotone, with reads that are dropped
  throwing,    // monotone, with exceptions
  recovering,  // anything but iteration, so the results still do not depend on the entry
  wild,        // anything
};

inline bool is_monotone(Flavour flavour) { return flavour < Flavour::recovering; }

inline Code random_code(Random& random, Flavour flavour) {
  Code code(2 + random.below(9));
  for (Definition& definition : code) {
    definition.kind = static_cast<Kind>(flavour == Flavour::recovering
                                            ? 2 * random.below(2)
                                            : random.below(flavour == Flavour::wild ? 4 : 2));
    definition.is_sized = random.below(2) == 0;
  }
  const int forward_percent = 30 * random.below(4);
  for (int index = 0; index != std::ssize(code); ++index) {
    for (int left = 1 + random.below(5); left != 0; --left) {
      const auto step = static_cast<Step>(random.below(is_monotone(flavour) ? 9 : 11));
      const bool reads_input =
          step == Step::input || step == Step::derived || step == Step::input_if_clear;
      int operand = random.below(reads_input ? input_count : code.size());
      if (!reads_input && operand < index && random.below(100) < forward_percent) {
        operand = index + random.below(code.size() - static_cast<std::size_t>(index));
      }
      if (step != (flavour == Flavour::shrinking  ? Step::throw_if_set
                   : flavour == Flavour::throwing ? Step::call_if_clear
                                                  : Step::input)) {
        code[index].lines.push_back({step, operand, 1 << random.below(4)});
      }
    }
  }
  return code;
}

// A program, and what its queries note as they run.
struct Machine {
  Flavour flavour;
  Code code;
  bool checks_invariants = true;                    // which allocates
  std::vector<std::pair<int, int>> seen_outside{};  // a query and its value
  std::mutex seeing{};
};

inline int hide(int input) { return input % 2 != 0 ? 2 : 0; }

template <class Reader>
int interpret(const Machine& machine, int index, Reader& reader) {
  const Code& code = machine.code;
  const auto may_call = [&](int other) {
    const bool is_plain_loop =
        code[index].kind == Kind::plain && code[other].kind == Kind::plain && other <= index;
    return !is_plain_loop || !is_monotone(machine.flavour);
  };
  const auto call = [&](int other) { return may_call(other) ? reader.call(other) : 0; };
  int bits = 0;
  for (const auto& [step, operand, bit] : code[index].lines) {
    const bool is_set = (bits & bit) != 0;
    switch (step) {
      case Step::input:
        bits |= (1 << reader.find(operand).value_or(4)) & 7;
        break;
      case Step::derived:
        bits |= reader.derived(operand);
        break;
      case Step::call:
        bits |= (call(operand) * (bit < 4 ? bit : 1)) & 15;
        break;
      case Step::call_chosen:
        bits |= call((operand + reader.find(operand % input_count).value_or(0)) %
                     static_cast<int>(code.size()));
        break;
      case Step::call_if_set:
        bits |= is_set ? call(operand) : 0;
        break;
      case Step::input_if_clear:
        bits |= !is_set && reader.find(operand).value_or(0) > 1 ? bit : 0;
        break;
      case Step::call_if_clear:
        bits |= !is_set && call(operand) != 0 ? bit : 0;
        break;
      case Step::call_many: {
        std::vector<int> others;
        for (int other = operand; other < std::ssize(code); other += 1 + bit / 4) {
          may_call(other) ? others.push_back(other) : void();
        }
        bits |= reader.call_all(others) & ~bit;
        break;
      }
      case Step::throw_if_set:
        is_set && (bits & 8) != 0 ? throw Thrown{index} : void();
        break;
      case Step::flip:
        bits ^= bit;
        break;
      case Step::try_call:
        try {
          bits |= call(operand);
        } catch (...) {
          bits |= bit;
        }
        break;
    }
  }
  return bits;
}

struct Bits {
  int value;
  friend bool operator==(const Bits&, const Bits&) = default;
  friend std::size_t byte_size(const Bits& bits) {
    return 1 + static_cast<std::size_t>(bits.value % 2);
  }
};
PLEACH_FIELDS(Bits, value);

// Each query emits its index and its value, and `derived` its slot less `input_count`.
using Note = std::pair<int, int>;

template <Kind K, class Value>
Value node(Query& q, int index);

template <class Value>
struct FromNothing {
  static constexpr int max_rounds = 12;
  static Value initial(int) { return {0}; }
};

template <class Value>
struct Widened : FromNothing<Value> {
  static Value widen(const Value& before, const Value& next, int round) {
    return {round > 3 ? 15 : Bits{before}.value | Bits{next}.value};
  }
};

// Some read an input, and some a query, which may be on the cycle.
int recover(Query& q, int index);

template <class Value>
struct Recovered {
  static Value fallback(Query& q, int index) { return {recover(q, index)}; }
};

}  // namespace pleach::test::cyclic

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLEACH_TEST_ON_CYCLE(kind, Rules, Value)                                              \
  template <>                                                                                 \
  struct pleach::OnCycle<pleach::test::cyclic::node<pleach::test::cyclic::Kind::kind, Value>> \
      : pleach::test::cyclic::Rules<Value> {}
// NOLINTEND(bugprone-macro-parentheses)

PLEACH_TEST_ON_CYCLE(iterating, FromNothing, int);
PLEACH_TEST_ON_CYCLE(iterating, FromNothing, pleach::test::cyclic::Bits);
PLEACH_TEST_ON_CYCLE(recovering, Recovered, int);
PLEACH_TEST_ON_CYCLE(recovering, Recovered, pleach::test::cyclic::Bits);
PLEACH_TEST_ON_CYCLE(widening, Widened, int);
PLEACH_TEST_ON_CYCLE(widening, Widened, pleach::test::cyclic::Bits);

namespace pleach::test::cyclic {

// Calls `use.template operator()<f>()` for the query function that a definition has.
template <class Use>
auto with_query(const Definition& definition, const Use& use) {
  const auto of_kind = [&]<Kind K>() {
    return definition.is_sized ? use.template operator()<node<K, Bits>>()
                               : use.template operator()<node<K, int>>();
  };
  return definition.kind == Kind::plain        ? of_kind.template operator()<Kind::plain>()
         : definition.kind == Kind::iterating  ? of_kind.template operator()<Kind::iterating>()
         : definition.kind == Kind::recovering ? of_kind.template operator()<Kind::recovering>()
                                               : of_kind.template operator()<Kind::widening>();
}

// A wild cycle that failed may settle when it is tried again from elsewhere. Like any query that
// throws only sometimes, it would then have diagnostics that its cached readers know nothing of.
inline void note(Query& q, Note emitted) {
  q.service<Machine>().flavour != Flavour::wild ? q.emit(emitted) : void();
}

inline int derived(Query& q, int slot) {
  const int value = hide(SlotReader{q}.find(slot).value_or(0));
  note(q, {slot - input_count, value});
  return value;
}

// One query for all kinds.
inline int relay(Query& q, int index);

struct QueryReader : SlotReader {
  int call_all(const std::vector<int>& others) {
    const auto values = get_all<relay>(q, others);
    return std::accumulate(values.begin(), values.end(), 0, std::bit_or{});
  }

  int derived(int slot) { return q.get<cyclic::derived>(slot); }
  int call(int other) {
    return with_query(
        q.service<Machine>().code[other], [&]<auto F>() { return Bits{q.get<F>(other)}.value; });
  }
};

inline int relay(Query& q, int index) { return QueryReader{{q}}.call(index); }

template <Kind K, class Value>
Value node(Query& q, int index) {
  QueryReader reader{{q}};
  const int bits = interpret(q.service<Machine>(), index, reader);
  q.service<Machine>().checks_invariants ? check_invariants(q) : void();
  bits % 3 != 0 ? note(q, {index, bits}) : void();
  return {bits};
}

inline int recover(Query& q, int index) {
  QueryReader reader{{q}};
  return index % 3 == 0 && q.service<Machine>().flavour == Flavour::wild
             ? reader.call(index / 2)
             : reader.find(index % input_count).value_or(8);
}

inline constexpr int failed = 100;

// A reader from outside, which catches.
inline int outside(Query& q, int index) {
  try {
    const int value = QueryReader{{q}}.call(index);
    const std::lock_guard guard{q.service<Machine>().seeing};
    q.service<Machine>().seen_outside.emplace_back(index, value);
    return value;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    return failed;
  }
}

// Runs every query of a monotone program on the results of the round before, until none changes.
class LeastFixedPoint {
 public:
  LeastFixedPoint(const Machine& machine, const Inputs& inputs)
      : values(machine.code.size()), machine_{machine}, inputs_{inputs} {
    for (std::vector<int> next = values;; values = next) {
      for (int index = 0; index != std::ssize(next); ++index) {
        next[index] = run(index);
      }
      if (next == values) {
        break;
      }
    }
  }

  std::vector<int> values;

  // What the last runs emit, from a query down.
  std::vector<Note> notes(int root) {
    notes_.clear();
    visited_ = std::set<int>{};
    visit(root);
    visited_.reset();
    return notes_;
  }

  std::optional<int> find(int slot) const { return inputs_[slot]; }

  int derived(int slot) {
    const int value = hide(inputs_[slot].value_or(0));
    if (visited_ && visited_->insert(slot - input_count).second) {
      notes_.emplace_back(slot - input_count, value);
    }
    return value;
  }

  int call(int index) {
    visit(index);
    return values[index] != failed ? values[index] : throw Thrown{0};
  }

  int call_all(const std::vector<int>& others) {
    int bits = 0;
    for (const int other : others) {
      bits |= call(other);
    }
    return bits;
  }

 private:
  int run(int index) {
    try {
      return interpret(machine_, index, *this);
    } catch (const Thrown&) {
      return failed;
    }
  }

  void visit(int index) {
    if (visited_ && visited_->insert(index).second) {
      if (const int bits = run(index); bits != failed && bits % 3 != 0) {
        notes_.emplace_back(index, bits);
      }
    }
  }

  const Machine& machine_;
  const Inputs inputs_;
  std::optional<std::set<int>> visited_;
  std::vector<Note> notes_;
};

}  // namespace pleach::test::cyclic

// Random programs over a few inputs, and two ways to evaluate one: by queries, and from scratch.
#pragma once

#include <pleach/query.hpp>

#include <map>
#include <random>

namespace pleach::test {

enum class Op { get, find, call, call_computed, try_call, skip_if_odd, throw_if_even };

struct Instruction {
  Op op;
  int operand;
};

inline constexpr int input_count = 5;
using Inputs = std::array<std::optional<int>, input_count>;

// One list of instructions for each query.
using Program = std::vector<std::vector<Instruction>>;

class Random {
 public:
  explicit Random(unsigned seed) : bits_{seed} {}
  int below(std::size_t bound) { return static_cast<int>(bits_() % bound); }

 private:
  std::mt19937 bits_;
};

// Most calls go to a later query. The rest, and the computed ones, can close a cycle.
inline Program random_program(Random& random) {
  constexpr std::array ops{Op::get,         Op::find,        Op::find,         Op::call,
                           Op::call,        Op::try_call,    Op::try_call,     Op::call_computed,
                           Op::skip_if_odd, Op::skip_if_odd, Op::throw_if_even};
  Program program(3 + random.below(8));
  const int size = static_cast<int>(program.size());
  const int backward_percent = 15 * random.below(3);
  for (int index = 0; index != size; ++index) {
    program[index].push_back({Op::find, random.below(input_count)});
    for (int left = random.below(6); left != 0; --left) {
      const Op op = ops[random.below(ops.size())];
      if (op != Op::call && op != Op::try_call && op != Op::call_computed) {
        program[index].push_back({op, random.below(input_count)});
      } else if (random.below(100) < backward_percent) {
        program[index].push_back({op, random.below(size)});
      } else if (index + 1 != size) {
        program[index].push_back({op, index + 1 + random.below(size - index - 1)});
      }
    }
    if (random.below(2) == 0) {
      program[index].erase(program[index].begin());
    }
  }
  return program;
}

struct Thrown {
  int code;
};

inline int number_in(const char* text) {
  return std::atoi(text + std::strcspn(text, "0123456789"));
}

// A number for the exception being handled, which differs as the exceptions do.
inline int failure_code() {
  try {
    throw;
  } catch (const Thrown& thrown) {
    return 100 + thrown.code;
  } catch (const MissingInput& missing) {
    return 200 + number_in(missing.what());
  } catch (const CycleError& cycle) {
    int code = 0;
    for (const std::string& member : cycle.path()) {
      code = (11 * code + 1 + number_in(member.c_str())) % 1'000'003;
    }
    return 300 + code;
  } catch (...) {
    return -1;  // No query may get away with catching anything else.
  }
}

inline bool is_failure(int outcome) { return outcome >= 100; }

// Values are few, so that a query often comes out equal.
template <class Reader>
int interpret(const Program& program, int index, Reader& reader) {
  int state = index;
  bool skip = false;
  for (const auto& [op, operand] : program[index]) {
    if (std::exchange(skip, false)) {
      continue;
    }
    int read = 0;
    switch (op) {
      case Op::get:
        read = reader.get(operand);
        break;
      case Op::find:
        read = reader.find(operand).value_or(4);
        break;
      case Op::call:
        read = reader.call(operand);
        break;
      case Op::call_computed:
        read = reader.call(std::min(operand + state % 2, static_cast<int>(program.size()) - 1));
        break;
      case Op::try_call:
        try {
          read = reader.call(operand);
        } catch (...) {
          read = failure_code() + 1;
        }
        break;
      case Op::skip_if_odd:
        skip = state % 2 != 0;
        break;
      case Op::throw_if_even:
        if (state % 2 == 0) {
          throw Thrown{7 * index + state};
        }
        break;
    }
    state = (3 * state + read) % 7;
  }
  return state % 3;
}

struct Slot : Input<int(int)> {};

struct SlotReader {
  Query& q;
  int get(int slot) { return q.get<Slot>(slot); }
  std::optional<int> find(int slot) {
    const int* const found = q.find<Slot>(slot);
    return found != nullptr ? std::optional{*found} : std::nullopt;
  }
};

inline int step(Query& q, int index) {
  struct Reader : SlotReader {
    int call(int other) { return q.get<step>(other); }
  } reader{{q}};
  return interpret(q.service<const Program>(), index, reader);
}

// The value of a query, or the code of its failure, which is -1 for one that no program throws.
inline int outcome(Engine& engine, int index) {
  try {
    return engine.get<step>(index);
  } catch (...) {
    return failure_code();
  }
}

// Evaluates one query with no cache, and notes what each query on the way read and gave.
class FromScratch {
 public:
  struct Visit {
    int outcome = 0;
    bool on_cycle = false;
    std::vector<int> inputs, queries;
  };

  // The value that a query takes on a cycle, if any.
  using Fallback = std::optional<int> (*)(int index);

  FromScratch(const Program& program, const Inputs& inputs, int root, Fallback fallback = nullptr)
      : program_{program}, inputs_{inputs}, fallback_{fallback} {
    try {
      outcome = call(root);
    } catch (...) {
      outcome = failure_code();
    }
  }

  int outcome;
  std::map<int, Visit> visits;
  std::vector<int> finished;  // in the order that each first ended

  std::optional<int> find(int slot) {
    rethrow_if_on_cycle();
    stack_.back().visit.inputs.push_back(slot);
    return inputs_[slot];
  }

  int get(int slot) {
    const std::optional<int> found = find(slot);
    return found ? *found : throw MissingInput{std::to_string(slot)};
  }

  int call(int index) {
    if (!stack_.empty()) {
      rethrow_if_on_cycle();
      stack_.back().visit.queries.push_back(index);
      look_for_cycle(index);
    }
    stack_.push_back({index, {}, {}});
    try {
      const int value = interpret(program_, index, *this);
      rethrow_if_on_cycle();
      finish(value);
      return value;
    } catch (...) {
      if (const std::optional<int> value = fallback_ != nullptr ? fallback_(index) : std::nullopt;
          value && stack_.back().visit.on_cycle) {
        finish(*value);
        return *value;
      }
      try {
        rethrow_if_on_cycle();
        throw;
      } catch (...) {
        finish(failure_code());
        throw;
      }
    }
  }

 private:
  struct Frame {
    int index;
    Visit visit;
    std::vector<std::string> cycle;
  };

  void look_for_cycle(int index) {
    const auto first = std::find_if(stack_.begin(), stack_.end(),
                                    [&](const Frame& frame) { return frame.index == index; });
    std::vector<std::string> path;
    for (auto frame = first; frame != stack_.end(); ++frame) {
      path.push_back("step(" + std::to_string(frame->index) + ")");
    }
    std::rotate(path.begin(), std::min_element(path.begin(), path.end()), path.end());
    for (auto frame = first; frame != stack_.end(); ++frame) {
      frame->cycle = path;
      frame->visit.on_cycle = true;
    }
    rethrow_if_on_cycle();
  }

  void rethrow_if_on_cycle() const {
    if (stack_.back().visit.on_cycle) {
      throw CycleError{stack_.back().cycle};
    }
  }

  void finish(int result) {
    Frame& frame = stack_.back();
    frame.visit.outcome = result;
    if (visits.emplace(frame.index, std::move(frame.visit)).second) {
      finished.push_back(frame.index);
    }
    stack_.pop_back();
  }

  const Program& program_;
  const Inputs& inputs_;
  Fallback fallback_;
  std::vector<Frame> stack_;
};

// Sets or erases one input in both places, and returns which, or nothing if it stays as it was.
inline std::optional<int> random_edit(Random& random, World& world, Inputs& inputs) {
  const int slot = random.below(input_count);
  std::optional<int> value;
  if (random.below(6) == 0) {
    world.erase<Slot>(slot);
  } else {
    value = random.below(4);
    world.set<Slot>(slot, *value);
  }
  return std::exchange(inputs[slot], value) != value ? std::optional{slot} : std::nullopt;
}

}  // namespace pleach::test

// Random programs in processes that restart among edits, against an engine that never stops.
#include <pleach/query/parallel.hpp>

#include "persist/stores.hpp"
#include "query/invariants.hpp"
#include "query/programs.hpp"
#include "results/process.hpp"

#include <set>

namespace pleach::test {
namespace {

constexpr int slots = 24;

struct Weighed {
  int value;
  friend std::size_t byte_size(const Weighed&) { return 1; }
};
PLEACH_FIELDS(Weighed, value);

// A query's index, and then the outcome of each of its reads.
using Run = std::vector<int>;
using Note = std::pair<int, int>;

struct Machine {
  Program program;
  std::vector<int> kinds;  // Only those from 1 are declared.
  std::multiset<Run> runs{};
  std::mutex mutex{};
};

template <int Kind>
std::conditional_t<Kind == 2, Weighed, int> node(Query& q, int index);

template <class Use>
auto with_query(int kind, const Use& use) {
  return kind == 0   ? use.template operator()<node<0>>()
         : kind == 1 ? use.template operator()<node<1>>()
                     : use.template operator()<node<2>>();
}

struct Reader {
  ~Reader() {
    const std::lock_guard lock{machine.mutex};
    machine.runs.insert(run);
  }

  int get(int slot) { return find(slot), q.get<Slot>(slot); }

  std::optional<int> find(int slot) {
    const std::optional<int> found = SlotReader{q}.find(slot);
    run.push_back(found.value_or(-1));
    return found;
  }

  // Every fifth query is read with all later ones of its kind, at once.
  int call(int index) {
    std::vector<int> keys{index};
    for (int next = index + 1; index % 5 == 0 && next != std::ssize(machine.kinds); ++next) {
      if (machine.kinds[next] == machine.kinds[index]) keys.push_back(next);
    }
    try {
      return with_query(
          machine.kinds[index], [&]<auto F>() {
            int sum = 0;
            for (const auto& each : get_all<F>(q, keys))
              sum += run.emplace_back(Weighed{each}.value);
            return sum;
          });
    } catch (...) {
      run.push_back(failure_code());
      throw;
    }
  }

  Query& q;
  Machine& machine;
  Run run;
};

template <int Kind>
std::conditional_t<Kind == 2, Weighed, int> node(Query& q, int index) {
  Reader reader{q, q.service<Machine>(), {index}};
  if (index % 4 == 0) q.emit(Note{index, -1});
  const int value = interpret(reader.machine.program, index, reader);
  for (int left = value != 1 ? 0 : index % 7 == 0 ? 20 : 1; left != 0; --left)
    q.emit(Note{index, left});
  return {value};
}

// It has no cycles, and is long enough for an undeclared query to have more reads than a result
// takes in.
Program wide_program(Random& random) {
  constexpr std::array ops{Op::find,        Op::find,     Op::find,         Op::call,
                           Op::try_call,    Op::try_call, Op::try_call,     Op::call_computed,
                           Op::skip_if_odd, Op::get,      Op::throw_if_even};
  const int size = 3 + random.below(40);
  const bool throws = random.below(2) == 0;
  Program program(size);
  for (int index = 0; index != size; ++index) {
    for (int left = random.below(random.below(8) == 0 ? 40 : 6); left != 0; --left) {
      const Op op = ops[random.below(ops.size() - (throws && random.below(4) == 0 ? 0 : 2))];
      if (op != Op::call && op != Op::try_call && op != Op::call_computed) {
        program[index].push_back({op, random.below(slots)});
      } else if (index + 1 != size) {
        program[index].push_back({op, index + 1 + random.below(size - index - 1)});
      }
    }
  }
  return program;
}

struct Action {
  enum class Kind { edit, ask, suppose, collect, limit } kind;
  int index;  // of an input or query
  std::optional<int> value;
};
using Life = std::vector<Action>;

struct Answer {
  int outcome;
  std::vector<Note> notes;
  std::multiset<Run> runs;
};

struct Options {
  bool declares_all;
  bool is_eventful;  // with scenarios and a budget, which make for runs of their own
  std::size_t threads = 1;
};

class Trial {
 public:
  Trial(unsigned seed, Options options) : random_{seed}, options_{options} {
    machine_.program = wide_program(random_);
    while (machine_.kinds.size() != machine_.program.size()) {
      machine_.kinds.push_back(options.declares_all || random_.below(3) == 0 ? 1 + random_.below(2)
                                                                             : 0);
    }
    twin_.provide(machine_);
  }

  Life random_life() {
    Life life(random_.below(8));
    for (Action& action : life) {
      constexpr std::array kinds{Action::Kind::edit, Action::Kind::edit,    Action::Kind::ask,
                                 Action::Kind::ask,  Action::Kind::collect, Action::Kind::suppose,
                                 Action::Kind::limit};
      action.kind = kinds[random_.below(options_.is_eventful ? 7 : 5)];
      action.index = random_.below(action.kind == Action::Kind::ask
                                       ? std::min<std::size_t>(6, machine_.kinds.size())
                                       : slots);
      if (random_.below(8) != 0) action.value = random_.below(4);
    }
    return life;
  }

  std::vector<Answer> live_anew(const Life& life, std::shared_ptr<CacheStore> store) {
    Process process{{std::move(store)}};
    process.stored.input<Slot>("slot");
    process.stored.query<node<1>>("plain");
    process.stored.query<node<2>>("weighed");
    process.stored.diagnostic<Note>("note");
    process.engine.provide(machine_);
    for (const auto& [slot, value] : inputs_) process.engine.set<Slot>(slot, value);
    std::optional<Threads> threads;
    if (options_.threads != 1) threads.emplace(process.engine, options_.threads);
    std::vector<Answer> answers = play(life, process.engine, true);
    threads.reset();
    check_invariants(process.engine);
    if (!process.warnings.empty()) throw std::logic_error{process.warnings[0]};
    restored += process.stored.counters().restored;
    return answers;
  }

  std::vector<Answer> live_on(const Life& life) {
    for (const auto& [kind, slot, value] : life) {
      if (kind == Action::Kind::edit)
        value ? void(inputs_[slot] = *value) : void(inputs_.erase(slot));
    }
    return play(life, twin_, false);
  }

  // A process may find an older result, which the engine that never stopped has let go of.
  void compare(const std::vector<Answer>& found, const std::vector<Answer>& wanted) {
    REQUIRE(found.size() == wanted.size());
    for (std::size_t i = 0; i != found.size(); ++i) {
      CAPTURE(i);
      REQUIRE(found[i].outcome == wanted[i].outcome);
      REQUIRE(found[i].notes == wanted[i].notes);
      if (!options_.declares_all || options_.is_eventful || options_.threads != 1) continue;
      std::multiset<Run> expected = wanted[i].runs;
      std::erase_if(expected, [&](const Run& run) {
        return seen_.contains(run) && !found[i].runs.contains(run);
      });
      REQUIRE(found[i].runs == expected);
      seen_.insert(expected.begin(), expected.end());
    }
  }

  // Twice over, the same question is answered without a run.
  void check_warm(const std::shared_ptr<CacheStore>& store) {
    const int index = random_.below(machine_.kinds.size());
    const Life life{{Action::Kind::ask, index, {}}};
    const std::vector<Answer> first = live_anew(life, store);
    compare(first, live_on(life));
    const Answer again = live_anew(life, store).at(0);
    REQUIRE(again.notes == first[0].notes);
    REQUIRE((again.runs.empty() || machine_.kinds[index] == 0 || is_failure(again.outcome)));
  }

  std::uint64_t restored = 0;

 private:
  Answer ask(World& world, int index) {
    Answer answer{};
    try {
      with_query(
          machine_.kinds[index], [&]<auto F>() {
            answer.notes = world.diagnostics<Note, F>(index);
            return answer.outcome = Weighed{world.get<F>(index)}.value;
          });
    } catch (...) {
      answer.outcome = failure_code();
    }
    answer.runs = std::exchange(machine_.runs, {});
    return answer;
  }

  std::vector<Answer> play(const Life& life, Engine& engine, bool forgets) {
    std::vector<Answer> answers;
    for (const auto& [kind, index, value] : life) {
      const auto edit = [&, slot = index, value = value](World& world) {
        value ? world.set<Slot>(slot, *value) : world.erase<Slot>(slot);
      };
      if (kind == Action::Kind::edit) edit(engine);
      if (kind == Action::Kind::ask) answers.push_back(ask(engine, index));
      if (kind == Action::Kind::collect && forgets) engine.collect();
      if (kind == Action::Kind::limit && forgets) engine.set_budget(value.value_or(1000));
      if (kind == Action::Kind::suppose) {
        Scenario what_if = engine.scenario();
        edit(what_if);
        answers.push_back(ask(what_if, index % 3));
      }
    }
    return answers;
  }

  Random random_;
  Options options_;
  Machine machine_;
  Engine twin_;
  std::map<int, int> inputs_;
  std::set<Run> seen_;
};

void check_programs(unsigned count, Options options) {
  std::uint64_t restored = 0;
  for (unsigned seed = 0; seed != count; ++seed) {
    CAPTURE(seed, options.declares_all, options.is_eventful, options.threads);
    Trial trial{seed, options};
    const auto store = memory_store();
    for (int round = 0; round != 12; ++round) {
      CAPTURE(round);
      const Life life = trial.random_life();
      const std::vector<Answer> found = trial.live_anew(life, store);
      trial.compare(found, trial.live_on(life));
      if (round % 3 == 0) trial.check_warm(store);
    }
    restored += trial.restored;
  }
  CHECK(restored > 10 * count);
}

// An answer a line, as numbers, for a child to report.
std::string text_of(const std::vector<Answer>& answers) {
  std::ostringstream out;
  for (const auto& [outcome, notes, runs] : answers) {
    out << outcome << ' ' << notes.size() << ' ' << runs.size();
    for (const auto& [index, number] : notes) out << ' ' << index << ' ' << number;
    for (const Run& run : runs) {
      out << ' ' << run.size();
      for (const int each : run) out << ' ' << each;
    }
    out << '\n';
  }
  return out.str();
}

std::vector<Answer> answers_in(const std::string& text) {
  std::vector<Answer> answers;
  std::istringstream in{text};
  std::size_t notes = 0, runs = 0;
  for (int outcome = 0; in >> outcome >> notes >> runs;) {
    Answer& answer = answers.emplace_back(Answer{outcome, std::vector<Note>(notes), {}});
    for (auto& [index, number] : answer.notes) in >> index >> number;
    for (std::size_t size = 0; runs-- != 0 && in >> size;) {
      Run run(size);
      for (int& each : run) in >> each;
      answer.runs.insert(run);
    }
  }
  return answers;
}

}  // namespace

TEST_CASE("a new process runs just the queries that the old one would have") {
  check_programs(is_sanitized ? 20 : 200, {.declares_all = true, .is_eventful = false});
}

TEST_CASE("so it does through a file, in real processes") {
  for (unsigned seed = 0; seed != (is_sanitized ? 2 : 10); ++seed) {
    const Scratch folder;
    Trial trial{seed, {.declares_all = true, .is_eventful = false}};
    for (int round = 0; round != 12; ++round) {
      const Life life = trial.random_life();
      const std::string report =
          Child{[&] {
            return text_of(trial.live_anew(life, open_store(folder / "results")));
          }}.report();
      CAPTURE(seed, round, report);
      trial.compare(answers_in(report), trial.live_on(life));
    }
  }
}

TEST_CASE("undeclared queries, scenarios and a budget change no value or diagnostic") {
  check_programs(is_sanitized ? 20 : 300, {.declares_all = false, .is_eventful = true});
  check_programs(is_sanitized ? 5 : 50, {.declares_all = true, .is_eventful = true});
}

TEST_CASE("nor do threads", "[threads]") {
  check_programs(is_sanitized ? 15 : 60,
                 {.declares_all = false, .is_eventful = true, .threads = 3});
  check_programs(is_sanitized ? 15 : 60,
                 {.declares_all = true, .is_eventful = false, .threads = 3});
}

TEST_CASE("many more random programs restart", "[.long]") {
  for (const bool declares_all : {false, true}) {
    check_programs(5000, {declares_all, false});
    check_programs(5000, {declares_all, true});
    check_programs(2000, {declares_all, true, 4});
  }
}

}  // namespace pleach::test

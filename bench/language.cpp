// The language example on 1,000 files of 10 functions: all diagnostics after one file is edited,
// beside the same from scratch.
#include "harness.hpp"
#include "language_program.hpp"

#include <future>
#include <random>

namespace language_edits {

constexpr std::size_t files = 1000;

void scratch(bench::Trial& trial) {
  const auto texts = texts_of(std::vector<File>(files));
  pleach::Engine engine;
  Diagnostics found;
  trial.time(1, [&] { found = load(engine, texts); });
  bench::require(engine.get<language::check_program>() == files * functions, "all is checked");
  bench::require(found.size() == mistakes, "each mistake is found");
}

void edited(bench::Trial& trial, void (*change)(File&)) {
  constexpr std::size_t rounds = 100;
  std::vector<File> program(files);
  pleach::Engine engine;
  const Diagnostics before = load(engine, texts_of(program));

  // The first edit is of a file with a mistake, whose line then moves.
  std::vector<std::pair<std::string, std::string>> edits;
  std::mt19937 random{1};
  for (std::size_t index = 0; edits.size() != rounds; index = random() % files) {
    change(program[index]);
    ++program[index].blank_lines;
    edits.emplace_back(name_of(index), text_of(index, program[index], files));
  }

  Diagnostics found;
  trial.time(rounds, [&] {
    for (const auto& [file, text] : edits) {
      engine.set<language::Text>(file, text);
      found = language::diagnose(engine);
    }
  });
  pleach::Engine fresh;
  bench::require(found != before, "the edits change the diagnostics");
  bench::require(found == load(fresh, texts_of(program)), "they agree with those from scratch");
}

void collection(bench::Trial& trial) {
  pleach::Engine engine;
  load(engine, texts_of(std::vector<File>(files)));
  engine.collect();
  const std::size_t size = engine.size();
  engine.set<language::Text>(name_of(0), text_of(0, {.constant = 1}, files));
  language::diagnose(engine);
  trial.time(1, [&] {
    engine.collect();
    engine.factory().collect();
  });
  bench::require(engine.size() == size, "the check of the old body is dropped");
}

// The rest is on 20,000 functions.

std::string large_file() {
  std::string text;
  for (std::size_t i = 0; i != 20'000; ++i) {
    text += "fn f" + std::to_string(i) + "(a: int, b: int): int {\n  if a < " + std::to_string(i) +
            "\n  then f" + std::to_string((i * 7 + 1) % 20'000) + "(a + 1, b) * 2\n  else " +
            (i % 1000 == 0 ? "true" : "a - b") + "\n}\n";
  }
  return text;
}

void parse_large(bench::Trial& trial) {
  const std::string text = large_file();
  pleach::Factory nodes;
  language::Parsed parsed;
  trial.time(1, [&] { parsed = language::Parser::parse(nodes, text); });
}

void check_large(bench::Trial& trial, std::size_t count) {
  pleach::Engine engine;
  const auto threads = count > 1 ? std::make_unique<pleach::Threads>(engine, count) : nullptr;
  const std::vector<std::string> texts{large_file()};
  trial.time(1, [&] { bench::require(load(engine, texts).size() == 20, "all is found"); });
}

void blank_line(bench::Trial& trial) {
  pleach::Engine engine;
  const std::string text = large_file();
  const int line = load(engine, {text}).at(0).line;
  trial.time(1, [&] {
    engine.set<language::Text>(name_of(0), '\n' + text);
    bench::require(language::diagnose(engine).at(0).line == line + 1, "the diagnostics move");
  });
}

// A hover a millisecond, each on another function of the file that is being checked. The time is
// that of the slowest but one in twenty.
void hover_during_check(bench::Trial& trial) {
  using Clock = std::chrono::steady_clock;
  pleach::Engine engine;
  const pleach::Threads threads{engine, 1};
  engine.set<language::Files>({name_of(0)});
  engine.set<language::Text>(name_of(0), large_file());
  engine.get<language::hover>(name_of(0), "f0");
  auto checking = std::async(std::launch::async, [&] { return language::diagnose(engine); });
  std::vector<Clock::duration> times;
  while (checking.wait_for(std::chrono::milliseconds{1}) != std::future_status::ready) {
    const std::string function = "f" + std::to_string(19'999 - times.size());
    const Clock::time_point start = Clock::now();
    bench::require(engine.get<language::hover>(name_of(0), function) == "(int, int): int",
                   "a hover");
    times.push_back(Clock::now() - start);
  }
  bench::require(times.size() >= 20, "hovers are answered while the check runs");
  std::sort(times.begin(), times.end());
  trial.took(1, times[times.size() - 1 - times.size() / 20]);
}

void add_edit(const std::string& name, void (*change)(File&)) {
  bench::add("language/" + name, [change](bench::Trial& trial) { edited(trial, change); });
  bench::report("language, one " + name + " edited: times as fast as from scratch", "ns",
                "language/scratch", "language/" + name, {.at_least = 100});
}

const bench::Suite suite{[] {
  bench::add("language/scratch", scratch);
  add_edit("line", [](File&) {});
  add_edit("body", [](File& file) { ++file.constant; });
  add_edit("signature", [](File& file) { file.takes_bool = !file.takes_bool; });
  bench::add("language/collection", collection);
  bench::report("language, both collections: share of the cost from scratch", "ns",
                "language/collection", "language/scratch", {.at_most = 1});

  bench::add("language/large/parse", parse_large);
  bench::add("language/large/one thread", [](bench::Trial& trial) { check_large(trial, 1); });
  bench::add("language/large/two threads", [](bench::Trial& trial) { check_large(trial, 2); });
  bench::add("language/large/blank line", blank_line);
  bench::add("language/large/hover", hover_during_check);
  bench::report("language, a blank line atop a large file: times the cost of parsing it", "ns",
                "language/large/blank line", "language/large/parse", {.at_most = 1.5});
  bench::report("language, that file on two threads: times as fast as on one", "ns",
                "language/large/one thread", "language/large/two threads");
  bench::report("language, a hover while that file is checked: nanoseconds", "ns",
                "language/large/hover", "", {.at_most = 1e6});
}};

}  // namespace language_edits

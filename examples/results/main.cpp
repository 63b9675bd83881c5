// A tool that counts the words in files, and keeps its results from one start to the next.
#include <pleach/persist/results.hpp>
#include <pleach/query/causes.hpp>
#include <pleach/query/parallel.hpp>

#include <iostream>
#include <numeric>
#include <random>
#include <sstream>

struct Files : pleach::Input<std::vector<std::string>()> {};
struct Source : pleach::Input<std::string(std::string)> {};

struct Warning {
  std::string file, message;
};
PLEACH_FIELDS(Warning, file, message);

std::vector<std::string> words(pleach::Query& q, const std::string& file) {
  std::istringstream text{q.get<Source>(file)};
  return {std::istream_iterator<std::string>{text}, {}};
}

std::size_t count(pleach::Query& q, const std::string& file) {
  const std::size_t found = q.get<words>(file).size();
  if (found == 0) q.emit(Warning{file, "it is empty"});
  return found;
}

std::size_t total(pleach::Query& q) {
  const auto counts = pleach::get_all<count>(q, q.get<Files>());
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

// All that one process does.
pleach::StoredCounters start(const std::string& location, const std::string& first_text) {
  pleach::Engine engine;
  pleach::StoredResults stored{engine, {pleach::open_store(location)}, "wordcount 1.4"};
  stored.input<Files>("files");
  stored.input<Source>("source");
  stored.query<count>("count");
  stored.query<total>("total");
  stored.diagnostic<Warning>("warning");

  const pleach::Causes causes{engine};
  engine.set<Files>({"a", "b"});
  engine.set<Source>("a", first_text);
  engine.set<Source>("b", "");
  std::cout << engine.get<total>() << " words\n";
  for (const auto& [file, message] : engine.diagnostics<Warning, total>()) {
    std::cout << file << ": " << message << '\n';
  }
  for (const pleach::Cause& cause : causes.why<count>("a")) std::cout << cause << '\n';

  for (const std::string& stale : engine.audit()) {
    std::cerr << stale << " has changed; raise the version\n";
  }
  stored.flush();
  return stored.counters();
}

int main() {
  const std::string folder = "results-" + std::to_string(std::random_device{}());
  const std::string location = std::filesystem::temp_directory_path() / folder / "results.db";
  const bool is_right =
      start(location, "one two") == pleach::StoredCounters{.missed = 3, .written = 3} &&
      start(location, "one two") == pleach::StoredCounters{.restored = 3} &&
      start(location, "two one") == pleach::StoredCounters{2, 1, 1};
  std::filesystem::remove_all(std::filesystem::path{location}.parent_path());
  return is_right ? 0 : 1;
}

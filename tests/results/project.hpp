// A tiny build tool, whose results the tests store: files of numbers that may include one another.
#pragma once

#include <pleach/query/parallel.hpp>

#include "results/process.hpp"

#include <numeric>
#include <sstream>

namespace pleach::test::project {

struct Files : Input<Texts()> {};
struct Source : Input<std::string(std::string)> {};

struct Warning {
  std::string file;
  std::string message;

  friend bool operator==(const Warning&, const Warning&) = default;
};
PLEACH_FIELDS(Warning, file, message);

// It is never declared.
inline Texts words(Query& q, const std::string& file) {
  std::istringstream in{q.get<Source>(file)};
  const Texts all{std::istream_iterator<std::string>{in}, {}};
  if (all.empty()) q.emit(Warning{file, "is empty"});
  return all;
}

// The sum of a file's numbers, and of the files that it names, if those are there.
inline int sum(Query& q, const std::string& file) {
  int total = 0;
  for (const std::string& word : q.get<words>(file)) {
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
      total += std::stoi(word);
    } else if (q.find<Source>(word) != nullptr) {
      total += q.get<sum>(word);
    } else {
      q.emit(Warning{file, "lacks " + word});
    }
  }
  return total;
}

inline int build(Query& q) {
  const auto sums = get_all<sum>(q, q.get<Files>());
  return std::accumulate(sums.begin(), sums.end(), 0);
}

using Sources = std::map<std::string, std::string>;

struct Tool : Process {
  Tool(std::vector<std::shared_ptr<CacheStore>> stores, const Sources& sources,
       std::string version = "1")
      : Process{std::move(stores), std::move(version)} {
    stored.input<Files>("files");
    stored.input<Source>("source");
    stored.query<sum>("sum");
    stored.query<build>("build");
    stored.diagnostic<Warning>("warning");
    Texts files;
    for (const auto& [file, text] : sources) engine.set<Source>(files.emplace_back(file), text);
    engine.set<Files>(std::move(files));
  }
};

/// `count` files, whose sum is `count * each`.
inline Sources many_files(int count, int each = 1) {
  Sources sources;
  while (count-- != 0) sources["f" + std::to_string(count)] = std::to_string(each);
  return sources;
}

}  // namespace pleach::test::project

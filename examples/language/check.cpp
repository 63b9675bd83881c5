// The checker as a command, which starts from what earlier runs have stored.
//
//     language-check STORE FILE...
//
// STORE is a file or a redis:// URL. A file's name in the language is its stem.
#include "stored.hpp"

#include <fstream>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 3) {
    throw pleach::Error{"usage: language-check STORE FILE..."};
  }
  pleach::Engine engine;
  pleach::StoredResults stored{engine, {pleach::open_store(argv[1])}, "language 1"};
  language::declare(stored);

  std::vector<std::string> files;
  for (const std::filesystem::path path : std::span{argv + 2, argv + argc}) {
    std::ifstream stream{path, std::ios::binary};
    if (!stream) {
      throw pleach::Error{"cannot read " + pleach::printable(path.string())};
    }
    engine.set<language::Text>(files.emplace_back(path.stem()),
                               std::string{std::istreambuf_iterator<char>{stream}, {}});
  }
  engine.set<language::Files>(std::move(files));

  const std::vector<language::Diagnostic> found = language::diagnose(engine);
  for (const auto& [file, line, message] : found) {
    std::cout << pleach::printable(file) << ':' << line << ": " << message << '\n';
  }
  std::cout << stored.counters().restored << " restored, " << stored.counters().missed
            << " computed\n";
  return found.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

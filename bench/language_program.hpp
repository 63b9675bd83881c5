// A program in the language of the example, in files of ten functions.
#pragma once

#include "language/queries.hpp"

namespace language_edits {

inline constexpr std::size_t functions = 10;
inline constexpr std::size_t mistakes = 20;

using Diagnostics = std::vector<language::Diagnostic>;

// What edits have done to a file. All but the blank lines concern its first function.
struct File {
  std::size_t constant = 0;
  std::size_t blank_lines = 0;
  bool takes_bool = false;
};

inline std::string name_of(std::size_t file) { return "file" + std::to_string(file); }

// Each function calls one in its own file and one in another.
inline std::string text_of(std::size_t index, const File& file, std::size_t files) {
  std::string text(file.blank_lines, '\n');
  for (std::size_t i = 0; i != functions; ++i) {
    const std::string own = "f" + std::to_string(i);
    const std::string near = "f" + std::to_string((i + 1) % functions);
    const std::string far = name_of((index + 1 + 97 * i) % files) + "." + own;
    const std::size_t constant = index * functions + i + (i == 0 ? file.constant : 0);
    const bool mistaken = i == functions / 2 && index % (files / mistakes) == 0;
    text += "fn " + own + "(a: int, b: " + (i == 0 && file.takes_bool ? "bool" : "int");
    text += "): int {\n  if a < " + std::to_string(constant) + "\n";
    text += "  then " + near + "(a + 1, b) * 2\n";
    text += "  else " + far + "(a - b, " + (mistaken ? "true" : "3") + ")\n}\n";
  }
  return text;
}

inline std::vector<std::string> texts_of(const std::vector<File>& program) {
  std::vector<std::string> texts;
  for (const File& file : program) {
    texts.push_back(text_of(texts.size(), file, program.size()));
  }
  return texts;
}

inline Diagnostics load(pleach::Engine& engine, const std::vector<std::string>& texts) {
  std::vector<std::string> names;
  for (const std::string& text : texts) {
    names.push_back(name_of(names.size()));
    engine.set<language::Text>(names.back(), text);
  }
  engine.set<language::Files>(std::move(names));
  return language::diagnose(engine);
}

}  // namespace language_edits

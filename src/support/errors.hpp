#pragma once

#include <pleach/reflect/error.hpp>
#include <pleach/reflect/text.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace pleach::support {

/// Returns `work()`, and puts `place()` in front of any `Error` from it.
template <class Place, class Work>
decltype(auto) located(const Place& place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(place() + ": " + error.what());
  }
}

/// Returns `work()`, and puts the name of `file` in front of any `Error` from it.
template <class Work>
decltype(auto) about_file(const std::filesystem::path& file, const Work& work) {
  return located([&] { return printable(file.string()); }, work);
}

/// Returns `work()`, and says of any `Error` which named part it is about: `input "x": ...`.
template <class Work>
decltype(auto) about(std::string_view part, const std::string& name, const Work& work) {
  return located([&] { return std::string{part} + ' ' + to_text(name); }, work);
}

/// "1 input", "2 inputs".
inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string{noun} + (count == 1 ? "" : "s");
}

/// The text of each item, with commas between.
template <class Items, class Text>
std::string joined(const Items& items, const Text& text) {
  std::string list;
  std::string_view separator;
  for (const auto& item : items) {
    list.append(separator).append(text(item));
    separator = ", ";
  }
  return list;
}

}  // namespace pleach::support

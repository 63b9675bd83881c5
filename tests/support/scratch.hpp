#pragma once

#include <pleach/reflect/error.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace pleach::test {

/// An empty folder that lasts as long as this does.
class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "pleach-test-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw Error("cannot make a temporary folder");
    path_ = pattern;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ / name; }

  /// Writes a file, and any folders above it, and returns its path.
  std::string write(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::filesystem::remove(path_ / name);  // Overwriting makes some file systems flush.
    std::ofstream{path_ / name, std::ios::binary} << contents;
    return *this / name;
  }

  std::string read(const std::string& name) const {
    std::ifstream stream{path_ / name, std::ios::binary};
    return {std::istreambuf_iterator<char>{stream}, {}};
  }

  /// How many entries lie directly in a folder.
  std::ptrdiff_t count(const std::string& folder = "") const {
    return std::distance(std::filesystem::directory_iterator{path_ / folder}, {});
  }

 private:
  std::filesystem::path path_;
};

}  // namespace pleach::test

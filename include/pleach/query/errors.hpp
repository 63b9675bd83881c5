#pragma once

#include <pleach/reflect/error.hpp>

#include <memory>
#include <string>
#include <vector>

namespace pleach {

/// An input was read with `get` while it was not set. The message names it and its reader.
class MissingInput : public Error {
 public:
  using Error::Error;
};

/// A get was stopped through its `std::stop_token`.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// A query needs its own result.
class CycleError : public Error {
 public:
  explicit CycleError(std::vector<std::string> path)
      : Error{describe(path)}, path_{new std::vector<std::string>(std::move(path))} {}

  /// The queries on the cycle, as text. Each reads the next, and the last reads the first. The list
  /// is the same whichever of them was asked for.
  const std::vector<std::string>& path() const { return *path_; }

 private:
  static std::string describe(const std::vector<std::string>& path) {
    constexpr std::size_t shown = 12;
    std::string text = "queries form a cycle: ";
    for (std::size_t i = 0; i != path.size() && i != shown; ++i) {
      text += path[i] + " -> ";
    }
    if (path.size() > shown) {
      text.append("(").append(std::to_string(path.size() - shown)).append(" more) -> ");
    }
    return text + path.at(0) + "; change one so that it does not need its own result";
  }

  std::shared_ptr<const std::vector<std::string>> path_;
};

}  // namespace pleach

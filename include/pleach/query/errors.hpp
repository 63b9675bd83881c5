#pragma once

#include <pleach/reflect/error.hpp>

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
  explicit CycleError(std::vector<std::string> path) : Error{describe(path)} {
    path_.set(std::move(path));
  }

  /// The queries on the cycle, as text. Each reads the next, and the last reads the first. The list
  /// is the same whichever of them was asked for.
  const std::vector<std::string>& path() const { return path_.given_lines(); }

 private:
  PLEACH_DETAIL_DECLARE static std::string describe(const std::vector<std::string>& path);

  detail::QueryStack path_;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/errors.hpp>
#endif

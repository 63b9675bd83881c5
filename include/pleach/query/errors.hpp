#pragma once

#include <pleach/query/detail/call_copies.hpp>
#include <pleach/reflect/error.hpp>

#include <string>
#include <vector>

namespace pleach {

class QueryCall;

namespace detail {
struct CycleErrors;
}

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

/// A query needs its own result, or a cycle that is iterated does not settle.
class CycleError : public Error {
 public:
  /// An error for these calls, each of which reads the next.
  explicit CycleError(std::vector<std::string> path) : Error{describe(path)} {
    path_.set(std::move(path));
  }

  /// The queries on the cycle, as text. Each reads the next, and the last reads the first. The list
  /// is the same whichever of them was asked for. For a cycle that does not settle, it is those
  /// that were still changing, sorted.
  const std::vector<std::string>& path() const { return path_.given_lines(); }

  /// The same with their keys. They last as long as this error, even if the engine does not.
  PLEACH_DETAIL_DECLARE std::vector<QueryCall> calls() const;

 private:
  friend struct detail::CycleErrors;

  CycleError(const std::string& message, std::vector<std::string>&& path) : Error{message} {
    path_.set(std::move(path));
  }

  PLEACH_DETAIL_DECLARE static std::string describe(const std::vector<std::string>& path);

  detail::QueryStack path_;
  boost::intrusive_ptr<detail::CallCopies> calls_;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/errors.hpp>
#endif

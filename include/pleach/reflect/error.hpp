#pragma once

#include <pleach/reflect/detail/query_stack.hpp>

#include <stdexcept>

namespace pleach {

/// The base of every exception that Pleach throws itself.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// The queries, as text, that this came through on its way out of an engine's `get`. Each read
  /// the next, and the last threw. Of more than 64, it gives the first and last 32, with a line
  /// between that counts the rest. It is empty until the error leaves an engine, so what a query
  /// catches does not tell it who asked first; after that it never changes.
  std::vector<std::string> query_stack() const { return query_stack_.lines(); }

 private:
  friend detail::QueryStack& query_stack_of(Error& error) { return error.query_stack_; }

  detail::QueryStack query_stack_;
};

/// A job went past one of the stated limits of size or depth.
class LimitError : public Error {
 public:
  using Error::Error;
};

}  // namespace pleach

// SQLite's C interface, with ownership and exceptions.
#pragma once

#include <pleach/reflect/error.hpp>

#include <sqlite3.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <unordered_map>

namespace pleach::detail::sqlite {

/// Another connection holds a lock. Nothing here waits for one.
class Busy : public Error {
 public:
  using Error::Error;
};

/// It is worth another try, but only on a new connection.
class Stale : public Busy {
 public:
  using Busy::Busy;
};

/// The database contradicts itself.
class Damaged : public Error {
 public:
  using Error::Error;
};

enum class Mode {
  write,
  read,      // through a log and an index that are there already
  snapshot,  // of the file alone, without SQLite's locking, and blind to later writes
};

/// A statement that has run up to its first row, and is reset when this goes.
class Row {
 public:
  explicit operator bool() const { return exists_; }
  std::int64_t integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }
  std::string blob(int column) const;

 private:
  friend class Database;
  explicit Row(sqlite3_stmt* statement) : statement_{statement, sqlite3_reset} {}

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  bool exists_ = false;
};

/// A connection, for one thread at a time.
class Database {
 public:
  /// Opens a file that exists, and takes no lock yet. `path` is never taken for a URI or a special
  /// name.
  Database(const std::filesystem::path& path, Mode mode);

  /// Takes a `SQLITE_LOCK_` level on the file, before any statement has run.
  void lock(int level);

  /// Keeps closing from copying the log into the file, and from deleting it.
  void disown_log() noexcept;

  /// Runs any number of statements to their end.
  void execute(const char* sql);

  /// Runs one statement with integers and blobs for its parameters. It stays prepared under the
  /// address of `sql`, which must be a literal.
  template <class... Values>
  Row run(const char* sql, const Values&... values) {
    Row row{prepared(sql)};
    [[maybe_unused]] int index = 0;
    (bind(row.statement_.get(), ++index, values), ...);
    row.exists_ = check(sqlite3_step(row.statement_.get())) == SQLITE_ROW;
    return row;
  }

  /// Runs `work` wholly or not at all: under the write lock, unless it `begins` in another way.
  template <class Work>
  void transact(const Work& work, const char* begins = "BEGIN IMMEDIATE") {
    run(begins);
    try {
      work();
      run("COMMIT");
    } catch (...) {
      // This fails if the error has rolled back already.
      sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  int check(int status) const;
  sqlite3_stmt* prepared(const char* sql);
  void bind(sqlite3_stmt* statement, int index, std::int64_t value) const;
  void bind(sqlite3_stmt* statement, int index, std::string_view blob) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
  std::unordered_map<const char*, Statement> statements_;
};

}  // namespace pleach::detail::sqlite

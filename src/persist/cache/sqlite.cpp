#include "persist/cache/sqlite.hpp"

#include <pleach/reflect/text.hpp>

#include <cerrno>

namespace pleach::detail::sqlite {

std::string Row::blob(int column) const {
  const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(const std::filesystem::path& path, Mode mode) {
  std::string uri = "file:";
  for (const unsigned char byte : (path.is_absolute() ? path : "." / path).string()) {
    uri += {'%', "0123456789abcdef"[byte >> 4U], "0123456789abcdef"[byte & 15U]};
  }
  if (mode == Mode::read) uri += "?mode=ro&readonly_shm=1";
  if (mode == Mode::snapshot) uri += "?mode=ro&immutable=1";
  constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(uri.c_str(), &handle, flags, nullptr);
  handle_.reset(handle);
  check(status);
}

void Database::lock(int level) {
  sqlite3_file* file = nullptr;
  check(sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file));
  for (const int step : {SQLITE_LOCK_SHARED, SQLITE_LOCK_RESERVED, SQLITE_LOCK_EXCLUSIVE}) {
    const int status = step <= level ? file->pMethods->xLock(file, step) : SQLITE_OK;
    if (status == SQLITE_BUSY) throw Busy{sqlite3_errstr(status)};
    if (status != SQLITE_OK) throw Error{sqlite3_errstr(status)};
  }
}

void Database::disown_log() noexcept {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Database::execute(const char* sql) {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

int Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  const std::string message = printable(sqlite3_errmsg(handle_.get()));
  // One who only reads must wait for a writer to finish building the log's index.
  const int detail = sqlite3_extended_errcode(handle_.get());
  if (status == SQLITE_BUSY || detail == SQLITE_READONLY_RECOVERY ||
      detail == SQLITE_READONLY_CANTINIT) {
    throw Busy{message};
  }
  // The index lists more than the log has, as when it was built from that of a deleted file. It is
  // built again once every connection has closed.
  if (detail == SQLITE_IOERR_SHORT_READ) throw Stale{message};
  // It was there a moment ago. Another may have taken its place, and even its inode number.
  if (status == SQLITE_CANTOPEN && sqlite3_system_errno(handle_.get()) == ENOENT) {
    throw Stale{message};
  }
  if (status == SQLITE_TOOBIG) throw LimitError{message};
  // No statement of ours can break a constraint of sound tables.
  if (status == SQLITE_CORRUPT || status == SQLITE_CONSTRAINT) throw Damaged{message};
  throw Error{message};
}

sqlite3_stmt* Database::prepared(const char* sql) {
  Statement& statement = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  if (!statement) {
    sqlite3_stmt* fresh = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql, -1, &fresh, nullptr));
    statement.reset(fresh);
  }
  return statement.get();
}

void Database::bind(sqlite3_stmt* statement, int index, std::int64_t value) const {
  check(sqlite3_bind_int64(statement, index, value));
}

void Database::bind(sqlite3_stmt* statement, int index, std::string_view blob) const {
  // A null pointer would bind NULL.
  const char* const bytes = blob.empty() ? "" : blob.data();
  check(sqlite3_bind_blob64(statement, index, bytes, blob.size(), SQLITE_STATIC));
}

}  // namespace pleach::detail::sqlite

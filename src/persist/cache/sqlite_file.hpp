// The file of a SQLite cache, which other users may read, and anyone may delete or damage.
//
// SQLite keeps a log and its index beside the file, in FILE-wal and FILE-shm, and finds them by
// name alone. Three rules keep them right, each under one of SQLite's own locks on the file:
//
// - Whoever cannot write the file never creates them, since its owner could not write them.
// - Beside an empty file they are left over from an earlier one, and go before it is first written.
// - A connection whose file or log has lost its name is closed without touching either.
#pragma once

#include "persist/cache/sqlite.hpp"

#include <sys/types.h>

#include <optional>
#include <utility>

namespace pleach::detail::sqlite {

/// A connection to the file that a path named when this was made.
class File {
 public:
  /// Makes an empty file and its folders as the umask allows, unless there is one. Returns whether
  /// it did.
  static bool create(const std::filesystem::path& path);

  /// Throws `Busy` if it is worth another try.
  explicit File(const std::filesystem::path& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  Database& database() { return *database_; }
  Mode mode() const { return mode_; }

  /// Whether the path still leads to this file, and to the log that it had at earlier calls.
  bool is_current();

  /// Renames the file, over any that was set aside before, and leaves an empty one with the same
  /// permissions. Returns the new name. Throws `Busy` if another connection got there first.
  std::filesystem::path set_aside();

 private:
  using Identity = std::optional<std::pair<dev_t, ino_t>>;  // none for no file

  void open_to_read();
  void remove_orphaned_log();
  void remove_strangers_log();
  Database locked(int level);

  const std::filesystem::path path_, file_, log_, index_;  // `file_` is `path_` without links
  Identity file_identity_, log_identity_;
  Mode mode_ = Mode::write;
  std::optional<Database> database_;
};

}  // namespace pleach::detail::sqlite

#include "persist/cache/sqlite_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

namespace pleach::detail::sqlite {
namespace {

namespace fs = std::filesystem;

struct Status {
  explicit Status(const fs::path& path) {
    if (::stat(path.c_str(), &facts) == 0) identity.emplace(facts.st_dev, facts.st_ino);
  }

  bool is_empty() const { return facts.st_size == 0; }

  struct stat facts = {};
  std::optional<std::pair<dev_t, ino_t>> identity;
};

bool may(int access, const fs::path& path) {
  return ::faccessat(AT_FDCWD, path.c_str(), access, AT_EACCESS) == 0;
}

bool is_forbidden(const fs::path& path) { return !may(W_OK, path) && errno == EACCES; }

// Unlike `fs::canonical`, this follows a link to a file that is not there.
fs::path without_links(fs::path path) {
  std::ignore = fs::status(path);  // It throws for a loop.
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// Whoever could use the old file can use the new one, as far as this user can arrange that.
void create_like(const fs::path& file, const struct stat& old) {
  if (!File::create(file)) return;
  std::error_code ignored;
  fs::permissions(file, fs::perms{old.st_mode & 0777U},
                  fs::perm_options::replace | fs::perm_options::nofollow, ignored);
  std::ignore = ::lchown(file.c_str(), ::geteuid() == 0 ? old.st_uid : ::geteuid(), old.st_gid);
}

// Returns 0 or an `errno`. A plain `open` will not do, since closing a descriptor drops every lock
// that the process has on its file.
int create_unopened(const fs::path& file) {
#ifdef __linux__
  return ::mknod(file.c_str(), S_IFREG | 0666, 0) == 0 ? 0 : errno;
#else
  // Elsewhere `mknod` makes no plain file. So one is closed under another name, and then linked.
  for (int number = 0;; ++number) {
    const std::string draft = file.string() + "-new" + std::to_string(number);
    const int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EEXIST) continue;
    if (descriptor < 0) return errno;
    ::close(descriptor);
    const int error = ::link(draft.c_str(), file.c_str()) == 0 ? 0 : errno;
    ::unlink(draft.c_str());
    return error;
  }
#endif
}

}  // namespace

// SQLite would withhold writing from the group, whatever the umask.
bool File::create(const fs::path& path) {
  const fs::path file = without_links(path);
  fs::create_directories(file.parent_path());
  const int error = create_unopened(file);
  if (error != 0 && error != EEXIST) throw Error{std::generic_category().message(error)};
  return error == 0;
}

File::File(const fs::path& path)
    : path_{path},
      file_{without_links(path)},
      log_{file_.string() + "-wal"},
      index_{file_.string() + "-shm"} {
  const Status status{file_};
  file_identity_ = status.identity;
  if (!file_identity_) throw Stale{"the file was deleted"};
  // SQLite takes a file of one byte for an empty one, and would overwrite it.
  if (!S_ISREG(status.facts.st_mode) || status.facts.st_size == 1) {
    throw Error{"file is not a database"};
  }
  try {
    if (may(W_OK, file_) && (may(W_OK, file_.parent_path()) || may(W_OK, log_))) {
      if (status.is_empty()) remove_orphaned_log();
      if (is_forbidden(log_) || is_forbidden(index_)) remove_strangers_log();
      database_.emplace(file_, mode_);
    } else {
      open_to_read();
    }
  } catch (const Error& error) {
    if (!is_current()) throw Stale{error.what()};
    throw;
  }
}

File::~File() {
  if (!is_current()) database_->disown_log();
}

bool File::is_current() {
  const Status file{path_};
  const Identity log = file.is_empty() ? Identity{} : Status{log_}.identity;
  if (!log_identity_) log_identity_ = log;
  return file.identity == file_identity_ && log == log_identity_;
}

fs::path File::set_aside() {
  const Database guard = locked(SQLITE_LOCK_RESERVED);
  const struct stat old = Status{file_}.facts;
  fs::path aside = file_.string() + ".pleach-damaged";
  fs::rename(file_, aside);
  create_like(file_, old);
  return aside;
}

// The last writer to close deletes the log, but not while anyone holds a shared lock. So a log that
// is seen under the lock is still there when SQLite opens it, and SQLite creates none.
void File::open_to_read() {
  database_.emplace(file_, mode_ = Mode::read).lock(SQLITE_LOCK_SHARED);
  if (!Status{file_}.is_empty() && may(R_OK, log_) && may(R_OK, index_)) {
    database_->run("PRAGMA schema_version");  // From its first read, SQLite keeps the lock.
  } else {
    // Without a log, the file is whole. Should a writer come and overwrite it even so, the entry's
    // checksum catches a torn read.
    database_.emplace(file_, mode_ = Mode::snapshot).lock(SQLITE_LOCK_SHARED);
  }
}

// A process that has a deleted file open keeps its index alive, and SQLite would trust that.
void File::remove_orphaned_log() {
  Database guard = locked(SQLITE_LOCK_RESERVED);
  const Status status{file_};
  if (!status.is_empty()) return;
  const bool had_log = fs::remove(log_);
  fs::remove(index_);
  try {
    if (had_log) guard.lock(SQLITE_LOCK_EXCLUSIVE);
  } catch (const Busy&) {
    // The file was emptied under a connection, which keeps its lock for as long as it is idle.
    fs::remove(file_);
    create_like(file_, status.facts);
    throw;
  }
}

// Another program that only reads may leave them. They hold no data unless the log has bytes.
void File::remove_strangers_log() {
  try {
    const Database guard = locked(SQLITE_LOCK_EXCLUSIVE);
    std::error_code ignored;
    if (Status{log_}.is_empty()) fs::remove(log_, ignored);
    fs::remove(index_, ignored);
  } catch (const Busy&) {
    // They are in use, and the file can be read meanwhile.
  }
}

// A connection that only holds a lock, on this very file.
Database File::locked(int level) {
  Database guard{file_, Mode::write};
  guard.lock(level);
  if (Status{file_}.identity != file_identity_) throw Stale{"the file was replaced"};
  return guard;
}

}  // namespace pleach::detail::sqlite

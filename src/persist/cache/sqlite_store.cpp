// The tables are those of docs/formats.md. Each entry has one row in `pleach_uses`, kept apart so
// that recording a use does not rewrite the entry, and `pleach_total` is the sum of their sizes.
//
// Hits are noted in memory. They are written with the next put, when the store goes, and otherwise
// by at most one hit a second.
#include <pleach/persist/store.hpp>

#include "persist/cache/entry.hpp"
#include "persist/cache/sqlite.hpp"
#include "persist/sha256.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

namespace pleach {
namespace detail {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* schema = R"(
  CREATE TABLE IF NOT EXISTS pleach_entries (key BLOB PRIMARY KEY NOT NULL, entry BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS pleach_uses (
    turn INTEGER PRIMARY KEY, key BLOB UNIQUE NOT NULL, size INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS pleach_total AS SELECT 0 AS bytes;
)";

bool is_writable(const fs::path& path) {
  return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

class SqliteStore final : public CacheStore {
 public:
  SqliteStore(const fs::path& path, const StoreOptions& options)
      : name_{printable(path.string())}, options_{options} {
    std::error_code error;
    path_ = fs::absolute(path, error);
    if (error) path_ = path;
  }

  ~SqliteStore() override {
    if (database_) try_to_record_hits();
  }

  std::string name() const override { return name_; }

  std::optional<std::string> get(const Digest& key) override {
    std::optional<std::string> entry;
    patiently([&] {
      if (!open_existing() || !has_tables()) return;
      if (const auto row =
              database_->run("SELECT entry FROM pleach_entries WHERE key = ?", as_text(key))) {
        entry = row.blob(0);
      }
      if (!entry || is_immutable_) return;
      hits_[key] = ++hit_count_;
      if (Clock::now() >= next_recording_) try_to_record_hits();
    });
    return entry;
  }

  std::uint64_t put(const Digest& key, std::string_view entry) override {
    check_fits(entry, options_.max_bytes);
    std::uint64_t evicted = 0;
    patiently([&] {
      if (!open_existing()) {
        fs::create_directories(path_.parent_path());
        connect();
      }
      if (!has_tables()) create_tables();
      database_->transact([&] {
        record_hits();
        remove(as_text(key));
        insert(as_text(key), entry);
        evicted = evict();
      });
      hits_.clear();
    });
    return evicted;
  }

  StoreUsage usage() override {
    StoreUsage usage;
    patiently([&] {
      if (!open_existing()) throw Error{"there is no such file"};
      if (!has_tables()) return;
      const auto row = database_->run("SELECT count(*), sum(length(entry)) FROM pleach_entries");
      usage = {static_cast<std::uint64_t>(row.integer(0)),
               static_cast<std::uint64_t>(row.integer(1))};
    });
    return usage;
  }

  void clear() override {
    patiently([&] {
      if (!open_existing()) throw Error{"there is no such file"};
      if (!database_->run("SELECT 1 FROM sqlite_master WHERE name GLOB 'pleach_*'")) return;
      database_->transact([&] {
        database_->execute(schema);  // One of the tables may have been lost.
        database_->execute(
            "DELETE FROM pleach_entries; DELETE FROM pleach_uses; "
            "UPDATE pleach_total SET bytes = 0");
      });
      database_->execute("PRAGMA wal_checkpoint(TRUNCATE)");
    });
  }

 private:
  // Runs `work` under the mutex, and again while another connection has a lock. SQLite's own busy
  // handler would keep other threads out as it slept, and is not called for a switch to WAL.
  template <class Work>
  void patiently(const Work& work) {
    const Clock::time_point start = Clock::now();
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
      const std::lock_guard lock{mutex_};
      try {
        work();
        // An immutable connection would never see what the file's owner writes later.
        if (is_immutable_) database_.reset();
        return;
      } catch (const sqlite::Busy& error) {
        const auto waited = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start);
        if (waited >= options_.timeout) fail<Error>(error.what());
      } catch (const LimitError& error) {
        fail<LimitError>(error.what());
      } catch (const fs::filesystem_error& error) {
        fail<Error>(error.code().message());
      } catch (const Error& error) {
        fail<Error>(error.what());
      }
    }
  }

  template <class Exception>
  [[noreturn]] void fail(const std::string& reason) {
    database_.reset();
    throw Exception{name_ + ": " + reason};
  }

  bool open_existing() {
    if (database_) return true;
    if (!fs::exists(path_)) return false;
    // SQLite takes a file of one byte for an empty one, and would overwrite it.
    if (!fs::is_regular_file(path_) || fs::file_size(path_) == 1) {
      throw Error{"file is not a database"};
    }
    // Reading in WAL mode needs a log beside the file. If there is none, the file is whole and no
    // writer has it open; should one come meanwhile, the entry's checksum catches a torn read.
    const fs::path file = fs::canonical(path_);
    connect(!(is_writable(file) && is_writable(file.parent_path())) &&
            !fs::exists(file.string() + "-wal"));
    return true;
  }

  void connect(bool is_immutable = false) {
    sqlite::Database fresh{path_, is_immutable};
    // A cache can afford to lose its last writes to a power cut. Other tables may not.
    if (!fresh.run("SELECT 1 FROM sqlite_master WHERE tbl_name NOT GLOB 'pleach_*'")) {
      fresh.execute("PRAGMA synchronous = NORMAL");
    }
    fresh.execute("PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 8388608");
    database_.emplace(std::move(fresh));
    is_immutable_ = is_immutable;
    has_tables_ = false;
  }

  bool has_tables() {
    if (!has_tables_ && database_->run("SELECT 1 FROM sqlite_master WHERE name = 'pleach_uses'")) {
      has_tables_ = true;
    }
    return has_tables_;
  }

  void create_tables() {
    // These settings stay with a file, so they are only for one that nothing else uses.
    if (!database_->run("SELECT 1 FROM sqlite_master")) {
      database_->execute("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
    }
    database_->transact([&] { database_->execute(schema); });
  }

  void insert(std::string_view key, std::string_view entry) {
    const std::int64_t size = std::ssize(entry);
    database_->run("INSERT INTO pleach_entries VALUES (?, ?)", key, entry);
    database_->run("INSERT INTO pleach_uses (key, size) VALUES (?, ?)", key, size);
    database_->run("UPDATE pleach_total SET bytes = bytes + ?", size);
  }

  // Returns whether the key was listed.
  bool remove(std::string_view key) {
    database_->run(
        "UPDATE pleach_total "
        "SET bytes = bytes - coalesce((SELECT size FROM pleach_uses WHERE key = ?), 0)",
        key);
    database_->run("DELETE FROM pleach_entries WHERE key = ?", key);
    database_->run("DELETE FROM pleach_uses WHERE key = ?", key);
    return database_->run("SELECT changes()").integer(0) != 0;
  }

  std::uint64_t evict() {
    const auto total = [&] { return database_->run("SELECT bytes FROM pleach_total").integer(0); };
    std::uint64_t evicted = 0;
    for (; std::cmp_greater(total(), options_.max_bytes); ++evicted) {
      const std::string oldest =
          database_->run("SELECT key FROM pleach_uses ORDER BY turn LIMIT 1").blob(0);
      if (!remove(oldest)) throw Error{"the cache's tables are damaged; clear it"};
    }
    return evicted;
  }

  void record_hits() {
    std::map<std::uint64_t, std::string_view> in_order;
    for (const auto& [key, count] : hits_) in_order.emplace(count, as_text(key));
    for (const auto& [count, key] : in_order) {
      database_->run(
          "UPDATE pleach_uses SET turn = (SELECT max(turn) + 1 FROM pleach_uses) WHERE key = ?",
          key);
    }
  }

  void try_to_record_hits() noexcept {
    if (hits_.empty()) return;
    try {
      database_->transact([&] { record_hits(); });
      hits_.clear();
    } catch (const std::exception&) {
      // A hit is worth neither a wait nor a failure. These stay noted for the next try.
    }
    next_recording_ = Clock::now() + std::chrono::seconds{1};
  }

  const std::string name_;
  const StoreOptions options_;
  fs::path path_;

  std::mutex mutex_;
  std::optional<sqlite::Database> database_;
  bool is_immutable_ = false, has_tables_ = false;  // of `database_`
  std::unordered_map<Digest, std::uint64_t> hits_;  // the number of each key's latest
  std::uint64_t hit_count_ = 0;
  Clock::time_point next_recording_;
};

}  // namespace
}  // namespace detail

std::shared_ptr<CacheStore> sqlite_store(const std::filesystem::path& path,
                                         const StoreOptions& options) {
  if (path.empty() || path.native().find('\0') != std::string::npos) {
    throw Error{"a cache needs the name of a file, and got " + to_text(path.string())};
  }
  return std::make_shared<detail::SqliteStore>(path, options);
}

}  // namespace pleach

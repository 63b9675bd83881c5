// The tables are those of docs/formats.md. Each entry has one row in `pleach_uses`, kept apart so
// that recording a use does not rewrite the entry, and `pleach_total` is the sum of their sizes.
//
// Hits are noted in memory. They are written with the next put, when the store goes, and otherwise
// by at most one hit a second.
#include <pleach/persist/store.hpp>

#include "persist/cache/entry.hpp"
#include "persist/cache/mending.hpp"
#include "persist/cache/sqlite_file.hpp"
#include "persist/sha256.hpp"

#include <algorithm>
#include <atomic>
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

// SQLite takes 1,000,000,000 bytes for a row, which also has a key and seven bytes of lengths.
constexpr std::uint64_t max_entry_bytes = 1'000'000'000 - sizeof(Digest::bytes) - 7;

// In the header of a file that Pleach began: "PLCH", and one change of schema for each table.
constexpr std::int64_t application_id = 0x504C4348;
constexpr std::int64_t schema_version = 3;

// Whether a damaged database is known to hold Pleach's tables, and nothing else.
bool is_ours_alone(sqlite::Database& database) {
  database.execute("PRAGMA writable_schema = ON");  // SQLite then reads a file that is cut short.
  const std::int64_t application = database.run("PRAGMA application_id").integer(0);
  if (application != 0 && application != application_id) return false;
  try {
    const auto tables = database.run(
        "SELECT count(*), count(tbl_name), "
        "sum(tbl_name NOT IN ('pleach_entries', 'pleach_uses', 'pleach_total')) FROM "
        "sqlite_master");
    if (tables.integer(2) != 0) return false;
    if (tables.integer(0) != 0 && tables.integer(0) == tables.integer(1)) return true;
  } catch (const sqlite::Damaged&) {
    // The list of tables is lost, as it is when rows of it are blank.
  }
  return application == application_id &&
         database.run("PRAGMA schema_version").integer(0) == schema_version;
}

class SqliteStore final : public CacheStore, public Mending {
 public:
  SqliteStore(const fs::path& path, const StoreOptions& options)
      : name_{printable(path.string())}, options_{options} {
    std::error_code error;
    path_ = fs::absolute(path, error);
    if (error) path_ = path;
  }

  ~SqliteStore() override {
    if (file_ && file_->is_current()) try_to_record_hits();
  }

  std::string name() const override { return name_; }

  std::optional<std::string> take_repair() override {
    if (!has_repair_.exchange(false)) return std::nullopt;
    const std::lock_guard lock{mutex_};
    return repair_;
  }

  std::optional<std::string> get(const Digest& key) override {
    return std::move(get_many({&key, 1}).front());
  }

  std::vector<std::optional<std::string>> get_many(std::span<const Digest> keys) override {
    std::vector<std::optional<std::string>> entries(keys.size());
    patiently([&] {
      if (!open_existing() || !has_tables()) return;
      const std::uint64_t earlier_hits = hit_count_;
      const auto select = [&] {
        std::ranges::transform(keys, entries.begin(), [&](const Digest& key) { return find(key); });
      };
      keys.size() == 1 ? select() : database().transact(select, "BEGIN");
      if (hit_count_ != earlier_hits && Clock::now() >= next_recording_) try_to_record_hits();
    });
    return entries;
  }

  std::uint64_t put(const Digest& key, std::string_view entry) override {
    return put_many(std::array{std::pair{key, entry}});
  }

  std::uint64_t put_many(std::span<const std::pair<Digest, std::string_view>> entries) override {
    for (const auto& [key, entry] : entries)
      check_fits(entry, std::min(options_.max_bytes, max_entry_bytes));
    std::uint64_t evicted = 0;
    patiently([&] {
      while (!open_existing()) sqlite::File::create(path_);
      if (!has_tables()) create_tables();
      database().transact([&] {
        record_hits();
        for (const auto& [key, entry] : entries) {
          remove(as_text(key));
          insert(as_text(key), entry);
        }
        evicted = evict();
      });
      hits_.clear();
    });
    return evicted;
  }

  StoreUsage usage() override {
    StoreUsage usage;
    const auto count = [&] {
      if (!open_existing()) throw Error{"there is no such file"};
      if (!has_tables()) return;
      const auto row = database().run("SELECT count(*), sum(length(entry)) FROM pleach_entries");
      usage = {static_cast<std::uint64_t>(row.integer(0)),
               static_cast<std::uint64_t>(row.integer(1))};
    };
    patiently(count, OnDamage::report);  // Zero would hide what became of the entries.
    return usage;
  }

  void clear() override {
    patiently([&] {
      if (!open_existing()) throw Error{"there is no such file"};
      if (!database().run("SELECT 1 FROM sqlite_master WHERE name GLOB 'pleach_*'")) return;
      database().transact([&] {
        database().execute(schema);  // One of the tables may have been lost.
        database().execute(
            "DELETE FROM pleach_entries; DELETE FROM pleach_uses; "
            "UPDATE pleach_total SET bytes = 0");
      });
      database().execute("PRAGMA wal_checkpoint(TRUNCATE)");
    });
  }

 private:
  enum class OnDamage { replace, report };

  // Runs `work` under the mutex, and again while another connection has a lock. SQLite's own busy
  // handler would keep other threads out as it slept, and is not called for a switch to WAL.
  template <class Work>
  void patiently(const Work& work, OnDamage on_damage = OnDamage::replace) {
    const Clock::time_point start = Clock::now();
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
      const std::lock_guard lock{mutex_};
      try {
        mending(work, on_damage);
        if (file_ && file_->mode() == sqlite::Mode::snapshot) file_.reset();
        return;
      } catch (const sqlite::Busy& error) {
        const auto waited = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start);
        if (waited >= options_.timeout) fail<Error>(error.what());
        // Only a writer that is fully set up can go on from where it was.
        const bool is_ready = file_ && has_tables_ && file_->mode() == sqlite::Mode::write;
        if (!is_ready || dynamic_cast<const sqlite::Stale*>(&error) != nullptr) file_.reset();
      } catch (const LimitError& error) {
        fail<LimitError>(error.what());
      } catch (const sqlite::Damaged& error) {
        fail<Error>(error.what() + std::string{"; delete the file to start again, unless it holds "
                                               "other data"});
      } catch (const fs::filesystem_error& error) {
        fail<Error>(error.code().message());
      } catch (const Error& error) {
        fail<Error>(error.what());
      }
    }
  }

  // Runs `work`, and once more on a new file if it finds this one damaged.
  template <class Work>
  void mending(const Work& work, OnDamage on_damage) {
    try {
      work();
    } catch (const sqlite::Damaged& error) {
      confirm_file();
      if (on_damage == OnDamage::report || !file_ || file_->mode() != sqlite::Mode::write ||
          !is_ours_alone(database())) {
        throw;
      }
      repair_ = error.what() + ("; it was moved to " + printable(file_->set_aside().string())) +
                ", and a new file begun";
      has_repair_ = true;
      work();
    } catch (const Error&) {
      confirm_file();
      throw;
    }
  }

  template <class Exception>
  [[noreturn]] void fail(const std::string& reason) {
    file_.reset();
    throw Exception{name_ + ": " + reason};
  }

  sqlite::Database& database() { return file_->database(); }

  // What SQLite says of a file that was replaced meanwhile is not about the one that is there.
  void confirm_file() {
    if (file_ && !file_->is_current()) throw sqlite::Stale{"the file was replaced"};
  }

  bool open_existing() {
    if (file_ && file_->is_current()) return true;
    file_.reset();
    has_tables_ = false;
    if (!fs::exists(path_)) return false;
    file_.emplace(path_);
    // A cache can afford to lose its last writes to a power cut. Other tables may not.
    if (!database().run("SELECT 1 FROM sqlite_master WHERE tbl_name NOT GLOB 'pleach_*'")) {
      database().execute("PRAGMA synchronous = NORMAL");
    }
    database().execute("PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 8388608");
    return true;
  }

  bool has_tables() {
    if (!has_tables_ && database().run("SELECT 1 FROM sqlite_master WHERE name = 'pleach_uses'")) {
      confirm_file();  // SQLite has opened the log by now, and found it by name.
      has_tables_ = true;
    }
    return has_tables_;
  }

  void create_tables() {
    // These settings stay with a file, so they are only for one that nothing else uses.
    const auto is_unused = [&] { return !database().run("SELECT 1 FROM sqlite_master"); };
    if (is_unused() && database().run("PRAGMA journal_mode").blob(0) != "wal") {
      // They change one page. A journal on disk could be mistaken for that of a later file.
      database().execute(
          "PRAGMA journal_mode = MEMORY; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
    }
    database().transact([&] {
      confirm_file();
      if (is_unused() && database().run("PRAGMA application_id").integer(0) == 0) {
        database().execute(("PRAGMA application_id = " + std::to_string(application_id)).c_str());
      }
      database().execute(schema);
    });
  }

  std::optional<std::string> find(const Digest& key) {
    const auto row = database().run("SELECT entry FROM pleach_entries WHERE key = ?", as_text(key));
    if (!row) return std::nullopt;
    if (file_->mode() == sqlite::Mode::write) hits_[key] = ++hit_count_;
    return row.blob(0);
  }

  void insert(std::string_view key, std::string_view entry) {
    const std::int64_t size = std::ssize(entry);
    database().run("INSERT INTO pleach_entries VALUES (?, ?)", key, entry);
    database().run("INSERT INTO pleach_uses (key, size) VALUES (?, ?)", key, size);
    database().run("UPDATE pleach_total SET bytes = bytes + ?", size);
  }

  // Returns whether the key was listed.
  bool remove(std::string_view key) {
    database().run(
        "UPDATE pleach_total "
        "SET bytes = bytes - coalesce((SELECT size FROM pleach_uses WHERE key = ?), 0)",
        key);
    database().run("DELETE FROM pleach_entries WHERE key = ?", key);
    database().run("DELETE FROM pleach_uses WHERE key = ?", key);
    return database().run("SELECT changes()").integer(0) != 0;
  }

  std::uint64_t evict() {
    const auto total = [&] { return database().run("SELECT bytes FROM pleach_total").integer(0); };
    std::uint64_t evicted = 0;
    for (; std::cmp_greater(total(), options_.max_bytes); ++evicted) {
      const std::string oldest =
          database().run("SELECT key FROM pleach_uses ORDER BY turn LIMIT 1").blob(0);
      if (!remove(oldest)) throw sqlite::Damaged{"the cache's tables disagree"};
    }
    return evicted;
  }

  void record_hits() {
    std::map<std::uint64_t, std::string_view> in_order;
    for (const auto& [key, count] : hits_) in_order.emplace(count, as_text(key));
    for (const auto& [count, key] : in_order) {
      database().run(
          "UPDATE pleach_uses SET turn = (SELECT max(turn) + 1 FROM pleach_uses) WHERE key = ?",
          key);
    }
  }

  void try_to_record_hits() noexcept {
    if (hits_.empty()) return;
    try {
      database().transact([&] { record_hits(); });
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
  std::optional<sqlite::File> file_;
  bool has_tables_ = false;  // of `file_`
  std::string repair_;
  std::atomic<bool> has_repair_ = false;            // so that asking does not wait for the mutex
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

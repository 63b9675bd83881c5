#pragma once

#include <pleach/persist/digest.hpp>

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pleach {

/// What a store holds.
struct StoreUsage {
  std::uint64_t entries = 0;  ///< How many keys have an entry.
  std::uint64_t bytes = 0;    ///< Of the entries, without the store's own overhead.

  friend bool operator==(const StoreUsage&, const StoreUsage&) = default;
};

/// A place for a `CompileCache` or a `StoredResults` to keep entries, which it treats as opaque
/// bytes. Every member may be called from many threads at once, and throws `Error` if the place
/// fails.
class CacheStore {
 public:
  virtual ~CacheStore() = default;

  /// What messages call it. It holds no secret.
  virtual std::string name() const = 0;

  /// Whether its entries may outlive the process, and so the compiler that made them.
  virtual bool is_persistent() const { return true; }

  /// The entry under `key`, if there is one. This counts as a use of it.
  virtual std::optional<std::string> get(const Digest& key) = 0;

  /// Replaces any entry under `key`, wholly or not at all. Returns how many others it evicted.
  /// Throws `LimitError` for an entry that is too large ever to fit.
  virtual std::uint64_t put(const Digest& key, std::string_view entry) = 0;

  /// `get` for each key, in order. Override this and the next where a call is costly.
  virtual std::vector<std::optional<std::string>> get_many(std::span<const Digest> keys) {
    std::vector<std::optional<std::string>> entries;
    for (const Digest& key : keys) {
      entries.push_back(get(key));
    }
    return entries;
  }

  /// `put` for each key and entry, in order. If it throws, it may have written any of them.
  virtual std::uint64_t put_many(std::span<const std::pair<Digest, std::string_view>> entries) {
    std::uint64_t evicted = 0;
    for (const auto& [key, entry] : entries) {
      evicted += put(key, entry);
    }
    return evicted;
  }

  /// What it holds. This may visit every entry.
  virtual StoreUsage usage() = 0;

  /// Removes Pleach's entries, and nothing else that is in the same place.
  virtual void clear() = 0;
};

/// Each kind of store reads the options that name it.
struct StoreOptions {
  /// Memory and SQLite: past this many bytes of entries, the least recently used are evicted.
  std::uint64_t max_bytes = std::uint64_t{1} << 30U;
  /// SQLite: the longest wait for a lock. Redis: the longest wait to connect, and then for the
  /// server to take or send more bytes. Signals do not prolong it.
  std::chrono::milliseconds timeout = std::chrono::seconds{2};
  /// Redis: how long an entry lasts after it is written.
  std::optional<std::chrono::milliseconds> expiry = {};
};

// Making a store touches no disk or network. It connects on first use and again after a failure,
// and from then on must not be carried across a `fork`.

/// A store in this process. `get` and `put` cost O(1) and a copy.
std::shared_ptr<CacheStore> memory_store(const StoreOptions& options = {});

/// A store in one SQLite file, which many processes may share. `get` and `put` cost O(log n). Only
/// `put` creates the file and its folders; until then `usage` and `clear` throw. A database that
/// has other tables keeps them, and its settings. One that has none is set aside and replaced when
/// `get`, `put` or `clear` finds it damaged. The file may be deleted at any time. Throws `Error`
/// for an empty path.
std::shared_ptr<CacheStore> sqlite_store(const std::filesystem::path& path,
                                         const StoreOptions& options = {});

/// A store on a Redis or Valkey server, at `redis://[[user:]password@]host[:port][/db]`. The scheme
/// may be `valkey`, or for TLS `rediss` or `valkeys`. `get` and `put` cost one round trip. Whoever
/// can write to the server is trusted. Throws `Error` for a malformed URL, in a build without
/// hiredis, and for TLS in one without hiredis_ssl.
std::shared_ptr<CacheStore> redis_store(std::string_view url, const StoreOptions& options = {});

/// `redis_store` for a URL, and `sqlite_store` for anything else. Throws as they do, and so for a
/// URL of another scheme, or a server's address without one, such as `localhost:6379`.
std::shared_ptr<CacheStore> open_store(std::string_view location, const StoreOptions& options = {});

}  // namespace pleach

#pragma once

#include <pleach/persist/key.hpp>
#include <pleach/persist/store.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace pleach {

/// What one `CompileCache` has done since it was made.
struct CacheCounters {
  std::uint64_t hits = 0;           ///< Calls that got an artifact without compiling.
  std::uint64_t misses = 0;         ///< Calls that ran their compile function.
  std::uint64_t bytes_read = 0;     ///< Of artifacts found in a store.
  std::uint64_t bytes_written = 0;  ///< Of artifacts, once for each store that took them.
  std::uint64_t evictions = 0;      ///< Entries that those writes pushed out.

  friend bool operator==(const CacheCounters&, const CacheCounters&) = default;
};

/// What a `CompileCache` does about a store that fails.
struct CacheOptions {
  /// Gets one line when a store starts to fail, has a damaged entry or replaces a damaged file, and
  /// for the first key without a version if a store is persistent. Calls never overlap, and must
  /// not call `get`. If this is empty, the line goes to standard error.
  std::function<void(const std::string&)> warn = {};
  /// How long the store is then left alone. One that only failed to write is still read.
  std::chrono::milliseconds retry_after = std::chrono::seconds{30};
};

/// Keeps what a compiler makes, so that no key is compiled twice. A store that fails, or an entry
/// that does not match its key and checksum, is a miss and never an error. Any number of threads
/// may share a cache.
class CompileCache {
 public:
  /// Makes the artifact for a key.
  using Compile = std::function<std::string()>;
  /// Throws `Error` for an artifact that cannot be used.
  using Check = std::function<void(std::string_view artifact)>;

  /// The stores are layers, nearest first. None is used yet. Throws `Error` if one is null.
  explicit CompileCache(std::vector<std::shared_ptr<CacheStore>> stores, CacheOptions options = {});
  CompileCache(const CompileCache&) = delete;
  CompileCache& operator=(const CompileCache&) = delete;
  ~CompileCache();

  /// The artifact from the first store that has it, or else `compile()`. It is written to the
  /// stores that lacked it. A hit costs the reads and one SHA-256 of the artifact.
  ///
  /// Threads that ask for one key at once share one call of `compile`, and its result or
  /// exception. An exception stores nothing. `compile` may ask for other keys; `Error` is thrown
  /// if such requests lead back to its own.
  ///
  /// `check` sees an artifact that this call reads from a store. If it throws `Error`, the entry
  /// counts as damaged.
  std::string get(const CacheKey& key, const Compile& compile, const Check& check = {});

  /// The same, with a key's digest, or any other that covers all that `compile` depends on.
  std::string get(const Digest& key, const Compile& compile, const Check& check = {});

  /// What it has done so far. O(1).
  CacheCounters counters() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pleach

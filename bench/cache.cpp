// Hits on random entries of a SQLite store, beside a prepared SELECT and a SHA-256 of the same.
#include <pleach/persist/cache.hpp>

#include "../tests/support/scratch.hpp"
#include "harness.hpp"

#include <openssl/evp.h>
#include <sqlite3.h>

#include <random>

namespace cache {

constexpr std::size_t entries = 10'000, artifact_size = 4096;

// Enough to last over a second, so that the time includes the writing of recency.
constexpr std::size_t hits = 120'000;

pleach::Digest sha256(const void* bytes, std::size_t size) {
  pleach::Digest digest;
  EVP_Digest(bytes, size, digest.bytes.data(), nullptr, EVP_sha256(), nullptr);
  return digest;
}

struct Filled {
  Filled() {
    pleach::CompileCache cache{{pleach::sqlite_store(path)}};
    for (std::size_t index = 0; index != entries; ++index) {
      keys.push_back(sha256(&index, sizeof index));
      cache.get(keys.back(), [&] { return std::string(artifact_size, static_cast<char>(index)); });
    }
  }

  template <class Hit>
  void time(bench::Trial& trial, const Hit& hit) const {
    std::mt19937 random{1};
    trial.time(hits, [&] {
      for (std::size_t round = 0; round != hits; ++round) hit(keys[random() % entries]);
    });
  }

  pleach::test::Scratch folder;
  std::string path = folder / "cache";
  std::vector<pleach::Digest> keys;
};

const Filled& filled() {
  static const Filled file;
  return file;
}

void through_cache(bench::Trial& trial) {
  pleach::CompileCache cache{{pleach::sqlite_store(filled().path)}};
  filled().time(trial, [&](const pleach::Digest& key) {
    bench::require(cache.get(key, [] { return ""; }).size() == artifact_size, "every key hits");
  });
}

void by_hand(bench::Trial& trial) {
  sqlite3* database = nullptr;
  sqlite3_stmt* select = nullptr;
  sqlite3_open(filled().path.c_str(), &database);
  sqlite3_prepare_v2(database, "SELECT entry FROM pleach_entries WHERE key = ?", -1, &select,
                     nullptr);
  filled().time(trial, [&](const pleach::Digest& key) {
    sqlite3_bind_blob(select, 1, key.bytes.data(), sizeof key.bytes, SQLITE_STATIC);
    bench::require(sqlite3_step(select) == SQLITE_ROW, "every key has a row");
    const void* const entry = sqlite3_column_blob(select, 0);
    benchmark::DoNotOptimize(
        sha256(entry, static_cast<std::size_t>(sqlite3_column_bytes(select, 0))));
    sqlite3_reset(select);
  });
  sqlite3_finalize(select);
  sqlite3_close(database);
}

const bench::Suite suite{[] {
  bench::add("cache/sqlite_hit/pleach", through_cache);
  bench::add("cache/sqlite_hit/by_hand", by_hand);
  bench::report("cache/sqlite_hit: times a SELECT and a SHA-256", "ns", "cache/sqlite_hit/pleach",
                "cache/sqlite_hit/by_hand", {.at_most = 2});
}};

}  // namespace cache

// One life of a program that stores its results.
#pragma once

#include <pleach/persist/results.hpp>

#include <mutex>

namespace pleach::test {

using Texts = std::vector<std::string>;

struct Process {
  explicit Process(std::vector<std::shared_ptr<CacheStore>> stores, std::string version = "1")
      : stored{engine,
               std::move(stores),
               std::move(version),
               {.warn = [this](const std::string& line) { warnings.push_back(line); }}} {
    engine.observe([this](const QueryCall& call) { runs_.push_back(call.text()); });
  }

  /// The queries that have started since the last call, in order.
  Texts runs() { return std::exchange(runs_, {}); }

  Texts runs_, warnings;
  Factory nodes;
  Engine engine{nodes};
  StoredResults stored;
};

/// A store as the first release let one be written: it knows nothing of batches.
class PlainStore : public CacheStore {
 public:
  std::string name() const override { return "plain"; }

  std::optional<std::string> get(const Digest& key) override {
    const std::lock_guard lock{mutex_};
    const auto found = entries.find(key);
    return found != entries.end() ? std::optional{found->second} : std::nullopt;
  }

  std::uint64_t put(const Digest& key, std::string_view entry) override {
    const std::lock_guard lock{mutex_};
    entries[key] = entry;
    bytes_put += entry.size();
    return 0;
  }

  StoreUsage usage() override {
    StoreUsage usage{entries.size()};
    for (const auto& [key, entry] : entries) usage.bytes += entry.size();
    return usage;
  }

  void clear() override { entries.clear(); }

  std::map<Digest, std::string> entries;
  std::uint64_t bytes_put = 0;

 private:
  std::mutex mutex_;
};

}  // namespace pleach::test

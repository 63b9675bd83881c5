// Stores, nearest first, whose failures become misses and warnings. Any thread may use them.
#pragma once

#include <pleach/persist/cache.hpp>

#include <atomic>
#include <mutex>

namespace pleach::detail {

class Layers {
 public:
  enum class Written {
    all,
    too_large,  // One of the entries is, and the others may not have been written.
    failed,
  };

  /// Throws `Error` if a store is null.
  Layers(std::vector<std::shared_ptr<CacheStore>> stores, CacheOptions options);

  std::size_t size() const { return layers_.size(); }
  const CacheStore& store(std::size_t layer) const { return *layers_[layer].store; }
  std::uint64_t evictions() const { return evictions_; }

  /// For each key, the artifact of its entry if that is whole, and `check` throws no `Error`.
  std::vector<std::optional<std::string>> read(std::size_t layer, std::span<const Digest> keys,
                                               const CompileCache::Check& check = {});

  /// The entries are those of `make_entry`. One that is too large gets a warning if `minds_size`.
  Written write(std::size_t layer, std::span<const std::pair<Digest, std::string_view>> entries,
                bool minds_size = true);

  /// Gives a warning that names the store.
  void say(std::size_t layer, const std::string& text);

 private:
  using Clock = std::chrono::steady_clock;

  // The health of reading from a store, or of writing to it.
  struct Access {
    std::optional<Clock::time_point> failed_at;
    bool has_warned = false;  // and has not worked since
  };

  struct Layer {
    std::shared_ptr<CacheStore> store;
    Access reading = {}, writing = {};
  };

  Written attempt(std::size_t layer, Access& access, const std::function<void()>& work,
                  bool minds_size = true);
  bool admit(const Layer& layer, Access& access);
  void set_failure(Access& access, std::optional<Clock::time_point> time);
  void warn(std::size_t layer, Access& access, const std::exception& error);

  CacheOptions options_;
  std::mutex warn_mutex_;
  std::mutex mutex_;  // for each Access; never held around a user's code
  std::vector<Layer> layers_;
  std::atomic<std::uint64_t> evictions_ = 0;
};

}  // namespace pleach::detail

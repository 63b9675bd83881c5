#include <pleach/persist/cache.hpp>

#include "persist/cache/entry.hpp"
#include "persist/cache/flights.hpp"
#include "persist/cache/mending.hpp"

#include <atomic>
#include <iostream>

namespace pleach {
namespace {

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

}  // namespace

class CompileCache::State {
 public:
  State(std::vector<std::shared_ptr<CacheStore>> stores, CacheOptions options)
      : options_{std::move(options)} {
    for (std::shared_ptr<CacheStore>& store : stores) {
      if (!store) throw Error{"store " + std::to_string(layers_.size()) + " of the cache is null"};
      layers_.push_back({std::move(store)});
    }
    if (!options_.warn) {
      options_.warn = [](const std::string& line) {
        std::cerr << "pleach: warning: " + line + '\n';
      };
    }
  }

  // An artifact that only the `former` key finds is filed anew.
  std::string get(const Digest& key, const std::function<std::optional<Digest>()>& former,
                  const Compile& compile, const Check& check) {
    bool has_compiled = false;
    std::string result = flights_.share(key, [&] {
      if (std::optional<Found> found = find(key, check)) {
        fill(found->layer, key, found->artifact);
        return std::move(found->artifact);
      }
      const std::optional<Digest> old_key = former ? former() : std::nullopt;
      if (std::optional<Found> found = old_key ? find(*old_key, check) : std::nullopt) {
        fill(layers_.size(), key, found->artifact);
        return std::move(found->artifact);
      }
      has_compiled = true;
      count(counters_.misses, 1);
      std::string artifact = compile();
      fill(layers_.size(), key, artifact);
      return artifact;
    });
    if (!has_compiled) count(counters_.hits, 1);
    return result;
  }

  void warn_of_missing_version() {
    for (const Layer& layer : layers_) {
      if (!layer.store->is_persistent()) continue;
      if (has_warned_of_version_.exchange(true)) return;
      say(layer,
          "a key has no version, so it also hits what other versions of your compiler stored; set "
          ".version in the CacheKey");
    }
  }

  CacheCounters counters() const {
    const std::lock_guard lock{mutex_};
    return counters_;
  }

 private:
  struct Found {
    std::size_t layer;
    std::string artifact;
  };

  // In the nearest store that has it.
  std::optional<Found> find(const Digest& key, const Check& check) {
    for (std::size_t index = 0; index != layers_.size(); ++index) {
      if (std::optional<std::string> artifact = read(layers_[index], key, check)) {
        return Found{index, std::move(*artifact)};
      }
    }
    return std::nullopt;
  }

  std::optional<std::string> read(Layer& layer, const Digest& key, const Check& check) {
    std::optional<std::string> entry;
    attempt(layer, layer.reading, [&] { entry = layer.store->get(key); });
    if (!entry) return std::nullopt;
    try {
      std::string artifact = detail::artifact_of(key, std::move(*entry));
      if (check) check(artifact);
      count(counters_.bytes_read, artifact.size());
      return artifact;
    } catch (const Error& error) {
      // It takes a write to mend an entry, so there is no more to say until one has worked.
      warn(layer, layer.writing, error);
      return std::nullopt;
    }
  }

  void fill(std::size_t layers, const Digest& key, std::string_view artifact) {
    std::string entry;
    for (std::size_t index = 0; index != layers; ++index) {
      Layer& layer = layers_[index];
      attempt(layer, layer.writing, [&] {
        if (entry.empty()) entry = detail::make_entry(key, artifact);
        count(counters_.evictions, layer.store->put(key, entry));
        count(counters_.bytes_written, artifact.size());
      });
    }
  }

  template <class Work>
  void attempt(Layer& layer, Access& access, const Work& work) {
    if (!admit(layer, access)) return;
    try {
      work();
      const std::lock_guard lock{mutex_};
      access = {};
    } catch (const LimitError& error) {
      set_failure(access, std::nullopt);  // The entry is at fault, and the next may fit.
      warn(layer, access, error);
    } catch (const std::exception& error) {
      set_failure(access, Clock::now());
      warn(layer, access, error);
    }
    if (auto* const mending = dynamic_cast<detail::Mending*>(layer.store.get())) {
      if (const std::optional<std::string> repair = mending->take_repair()) say(layer, *repair);
    }
  }

  bool admit(const Layer& layer, Access& access) {
    const std::lock_guard lock{mutex_};
    if (&access == &layer.writing && layer.reading.failed_at) return false;
    if (!access.failed_at) return true;
    const Clock::time_point now = Clock::now();
    const auto rested = std::chrono::floor<std::chrono::milliseconds>(now - *access.failed_at);
    if (rested < options_.retry_after) return false;
    access.failed_at = now;  // Other threads stay away while this one finds out.
    return true;
  }

  void set_failure(Access& access, std::optional<Clock::time_point> time) {
    const std::lock_guard lock{mutex_};
    access.failed_at = time;
  }

  void warn(const Layer& layer, Access& access, const std::exception& error) {
    {
      const std::lock_guard lock{mutex_};
      if (layer.reading.has_warned || layer.writing.has_warned) return;
      access.has_warned = true;
    }
    say(layer, reason(layer, error));
  }

  void say(const Layer& layer, const std::string& text) {
    const std::lock_guard lock{warn_mutex_};
    options_.warn(printable("cache " + layer.store->name() + ": " + text));
  }

  // A store's own errors start with its name.
  static std::string reason(const Layer& layer, const std::exception& error) {
    const std::string text = error.what(), name = layer.store->name() + ": ";
    return text.starts_with(name) ? text.substr(name.size()) : text;
  }

  void count(std::uint64_t& counter, std::uint64_t amount) {
    const std::lock_guard lock{mutex_};
    counter += amount;
  }

  CacheOptions options_;
  detail::Flights flights_;
  std::mutex warn_mutex_;
  std::atomic<bool> has_warned_of_version_ = false;
  mutable std::mutex mutex_;  // for the counters and each Access; never held around a user's code
  std::vector<Layer> layers_;
  CacheCounters counters_;
};

CompileCache::CompileCache(std::vector<std::shared_ptr<CacheStore>> stores, CacheOptions options)
    : state_{std::make_unique<State>(std::move(stores), std::move(options))} {}

CompileCache::~CompileCache() = default;

std::string CompileCache::get(const CacheKey& key, const Compile& compile, const Check& check) {
  if (!key.has_version_) state_->warn_of_missing_version();
  return state_->get(
      key.digest(), [&] { return key.former_digest(); }, compile, check);
}

std::string CompileCache::get(const Digest& key, const Compile& compile, const Check& check) {
  return state_->get(key, {}, compile, check);
}

CacheCounters CompileCache::counters() const { return state_->counters(); }

}  // namespace pleach

#include <pleach/persist/cache.hpp>

#include "persist/cache/entry.hpp"
#include "persist/cache/flights.hpp"
#include "persist/cache/layers.hpp"

#include <atomic>

namespace pleach {

class CompileCache::State {
 public:
  State(std::vector<std::shared_ptr<CacheStore>> stores, CacheOptions options)
      : layers_{std::move(stores), std::move(options)} {}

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
      ++misses_;
      std::string artifact = compile();
      fill(layers_.size(), key, artifact);
      return artifact;
    });
    if (!has_compiled) ++hits_;
    return result;
  }

  void warn_of_missing_version() {
    for (std::size_t layer = 0; layer != layers_.size(); ++layer) {
      if (!layers_.store(layer).is_persistent()) continue;
      if (has_warned_of_version_.exchange(true)) return;
      layers_.say(
          layer,
          "a key has no version, so it also hits what other versions of your compiler stored; set "
          ".version in the CacheKey");
    }
  }

  CacheCounters counters() const {
    return {hits_, misses_, bytes_read_, bytes_written_, layers_.evictions()};
  }

 private:
  struct Found {
    std::size_t layer;
    std::string artifact;
  };

  // In the nearest store that has it.
  std::optional<Found> find(const Digest& key, const Check& check) {
    for (std::size_t layer = 0; layer != layers_.size(); ++layer) {
      if (std::optional<std::string> artifact =
              std::move(layers_.read(layer, {&key, 1}, check).front())) {
        bytes_read_ += artifact->size();
        return Found{layer, std::move(*artifact)};
      }
    }
    return std::nullopt;
  }

  void fill(std::size_t layers, const Digest& key, std::string_view artifact) {
    if (layers == 0) return;
    detail::Sha256 sha256;
    const std::string entry = detail::make_entry(sha256, key, artifact);
    const std::pair<Digest, std::string_view> filed{key, entry};
    for (std::size_t layer = 0; layer != layers; ++layer) {
      if (layers_.write(layer, {&filed, 1}) == detail::Layers::Written::all)
        bytes_written_ += artifact.size();
    }
  }

  detail::Layers layers_;
  detail::Flights flights_;
  std::atomic<bool> has_warned_of_version_ = false;
  std::atomic<std::uint64_t> hits_ = 0, misses_ = 0, bytes_read_ = 0, bytes_written_ = 0;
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

#include <pleach/persist/store.hpp>

#include "persist/cache/entry.hpp"

#include <list>
#include <mutex>
#include <unordered_map>

namespace pleach {
namespace {

class MemoryStore final : public CacheStore {
 public:
  explicit MemoryStore(std::uint64_t max_bytes) : max_bytes_{max_bytes} {}

  std::string name() const override { return "memory"; }

  bool is_persistent() const override { return false; }

  std::optional<std::string> get(const Digest& key) override {
    const std::lock_guard lock{mutex_};
    const auto found = places_.find(key);
    if (found == places_.end()) return std::nullopt;
    items_.splice(items_.end(), items_, found->second);
    return found->second->entry;
  }

  std::uint64_t put(const Digest& key, std::string_view entry) override {
    detail::check_fits(entry, max_bytes_);
    Items fresh;
    fresh.push_back({key, std::string{entry}});

    const std::lock_guard lock{mutex_};
    auto& place = places_.try_emplace(key, items_.end()).first->second;
    if (place != items_.end()) remove(place);
    place = fresh.begin();
    items_.splice(items_.end(), fresh);
    bytes_ += entry.size();

    std::uint64_t evicted = 0;
    for (; bytes_ > max_bytes_; ++evicted) {
      places_.erase(items_.front().key);
      remove(items_.begin());
    }
    return evicted;
  }

  StoreUsage usage() override {
    const std::lock_guard lock{mutex_};
    return {items_.size(), bytes_};
  }

  void clear() override {
    const std::lock_guard lock{mutex_};
    places_.clear();
    items_.clear();
    bytes_ = 0;
  }

 private:
  struct Item {
    Digest key;
    std::string entry;
  };
  using Items = std::list<Item>;

  void remove(Items::iterator item) {
    bytes_ -= item->entry.size();
    items_.erase(item);
  }

  const std::uint64_t max_bytes_;
  std::mutex mutex_;
  Items items_;  // least recently used first
  std::unordered_map<Digest, Items::iterator> places_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

std::shared_ptr<CacheStore> memory_store(const StoreOptions& options) {
  return std::make_shared<MemoryStore>(options.max_bytes);
}

}  // namespace pleach

#include "persist/cache/layers.hpp"

#include "persist/cache/entry.hpp"
#include "persist/cache/mending.hpp"

#include <iostream>

namespace pleach::detail {

Layers::Layers(std::vector<std::shared_ptr<CacheStore>> stores, CacheOptions options)
    : options_{std::move(options)} {
  for (std::shared_ptr<CacheStore>& store : stores) {
    if (!store) throw Error{"store " + std::to_string(layers_.size()) + " of the cache is null"};
    layers_.push_back({std::move(store)});
  }
  if (!options_.warn) {
    options_.warn = [](const std::string& line) { std::cerr << "pleach: warning: " + line + '\n'; };
  }
}

std::vector<std::optional<std::string>> Layers::read(std::size_t layer,
                                                     std::span<const Digest> keys,
                                                     const CompileCache::Check& check) {
  std::vector<std::optional<std::string>> found;
  attempt(layer, layers_[layer].reading, [&] {
    auto entries = layers_[layer].store->get_many(keys);
    if (entries.size() != keys.size()) {
      throw Error{"get_many gave " + std::to_string(entries.size()) + " answers for " +
                  std::to_string(keys.size()) + " keys; it must give one for each"};
    }
    found = std::move(entries);
  });
  found.resize(keys.size());
  Sha256 sha256;
  for (std::size_t index = 0; index != keys.size(); ++index) {
    std::optional<std::string>& bytes = found[index];
    try {
      if (bytes) bytes = artifact_of(sha256, keys[index], std::move(*bytes));
      if (bytes && check) check(*bytes);
    } catch (const Error& error) {
      // It takes a write to mend an entry, so there is no more to say until one has worked.
      warn(layer, layers_[layer].writing, error);
      bytes.reset();
    }
  }
  return found;
}

Layers::Written Layers::write(std::size_t layer,
                              std::span<const std::pair<Digest, std::string_view>> entries,
                              bool minds_size) {
  return attempt(
      layer, layers_[layer].writing, [&] { evictions_ += layers_[layer].store->put_many(entries); },
      minds_size);
}

void Layers::say(std::size_t layer, const std::string& text) {
  const std::lock_guard lock{warn_mutex_};
  options_.warn(printable("cache " + store(layer).name() + ": " + text));
}

Layers::Written Layers::attempt(std::size_t layer, Access& access,
                                const std::function<void()>& work, bool minds_size) {
  if (!admit(layers_[layer], access)) return Written::failed;
  Written outcome = Written::all;
  try {
    work();
    const std::lock_guard lock{mutex_};
    access = {};
  } catch (const LimitError& error) {
    outcome = Written::too_large;
    set_failure(access, std::nullopt);  // The entry is at fault, and the next may fit.
    if (minds_size) warn(layer, access, error);
  } catch (const std::exception& error) {
    outcome = Written::failed;
    set_failure(access, Clock::now());
    warn(layer, access, error);
  }
  if (auto* const mending = dynamic_cast<Mending*>(layers_[layer].store.get())) {
    if (const std::optional<std::string> repair = mending->take_repair()) say(layer, *repair);
  }
  return outcome;
}

bool Layers::admit(const Layer& layer, Access& access) {
  const std::lock_guard lock{mutex_};
  if (&access == &layer.writing && layer.reading.failed_at) return false;
  if (!access.failed_at) return true;
  const Clock::time_point now = Clock::now();
  const auto rested = std::chrono::floor<std::chrono::milliseconds>(now - *access.failed_at);
  if (rested < options_.retry_after) return false;
  access.failed_at = now;  // Other threads stay away while this one finds out.
  return true;
}

void Layers::set_failure(Access& access, std::optional<Clock::time_point> time) {
  const std::lock_guard lock{mutex_};
  access.failed_at = time;
}

void Layers::warn(std::size_t layer, Access& access, const std::exception& error) {
  {
    const std::lock_guard lock{mutex_};
    if (layers_[layer].reading.has_warned || layers_[layer].writing.has_warned) return;
    access.has_warned = true;
  }
  // A store's own errors start with its name.
  const std::string text = error.what(), name = store(layer).name() + ": ";
  say(layer, text.starts_with(name) ? text.substr(name.size()) : text);
}

}  // namespace pleach::detail

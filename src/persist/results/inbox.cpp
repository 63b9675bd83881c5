#include "persist/results/inbox.hpp"

namespace pleach::detail::stored {

void Inbox::expect(std::span<const Digest> keys) {
  const std::lock_guard lock{mutex_};
  for (const Digest& key : keys) add(key);
}

// Threads that need a stretch wait for the one that fetches it. A lone key keeps nobody waiting.
std::optional<std::string> Inbox::take(std::size_t layer, const Digest& key) {
  std::unique_lock lock{mutex_};
  if (const auto found = places_.find(key); found != places_.end()) {
    const std::size_t place = found->second;
    arrivals_[layer].resize(expected_.size());
    if (arrivals_[layer][place].stage == Arrival::Stage::awaited) fetch_stretch(layer, place);
    Arrival arrival = std::exchange(arrivals_[layer][place], {Arrival::Stage::taken});
    if (arrival.stage == Arrival::Stage::arrived) return std::move(arrival.bytes);
  }
  lock.unlock();
  std::optional<std::string> bytes = std::move(layers_.read(layer, {&key, 1}).front());
  lock.lock();
  inspect(key, bytes);
  return bytes;
}

void Inbox::clear() noexcept {
  const std::lock_guard lock{mutex_};
  if (expected_.empty()) return;
  expected_ = std::vector<Digest>{};
  places_ = DigestMap<std::size_t>{};
  for (std::vector<Arrival>& each : arrivals_) each = std::vector<Arrival>{};
}

void Inbox::add(const Digest& key) {
  if (places_.contains(key)) return;
  expected_.push_back(key);
  places_.emplace(key, expected_.size() - 1);
}

// Stretches are aligned, since threads go through a `get_all` from both ends.
void Inbox::fetch_stretch(std::size_t layer, std::size_t place) {
  constexpr std::size_t stretch = 1024;
  std::vector<Arrival>& arrivals = arrivals_[layer];
  std::vector<std::size_t> places;
  std::vector<Digest> keys;
  const std::size_t first = place / stretch * stretch;
  for (std::size_t each = first; each != std::min(first + stretch, arrivals.size()); ++each) {
    if (arrivals[each].stage != Arrival::Stage::awaited) continue;
    places.push_back(each);
    keys.push_back(expected_[each]);
  }
  std::vector<std::optional<std::string>> found = layers_.read(layer, keys);
  for (std::size_t index = 0; index != keys.size(); ++index) {
    inspect(keys[index], found[index]);
    arrivals[places[index]] = {Arrival::Stage::arrived, std::move(found[index])};
  }
}

// No blob can lead back to itself, since its key is its digest.
void Inbox::inspect(const Digest& key, std::optional<std::string>& bytes) {
  if (bytes && is_blob(*bytes) && sha256_(*bytes) != key) bytes.reset();
  try {
    if (bytes) for_each_mention(sha256_, *bytes, [&](const Digest& each) { add(each); });
  } catch (const Error&) {
    // Whoever needs it finds the fault.
  }
}

}  // namespace pleach::detail::stored

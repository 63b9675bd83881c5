#include "persist/results/outbox.hpp"

#include "persist/cache/entry.hpp"

#include <deque>

namespace pleach::detail::stored {
namespace {

constexpr std::size_t results_kept = 4;

// A batch keeps other writers out of a SQLite file, and is in memory twice.
constexpr std::size_t batch_entries = 2048, batch_bytes = std::size_t{16} << 20U;

// A result replaces any that took the same steps.
std::string merged(const std::vector<std::string>& fresh,
                   const std::optional<std::string>& record) {
  std::vector<std::string_view> results{fresh.begin(), fresh.end()};
  try {
    for (const std::string_view old :
         record ? results_in(*record) : std::vector<std::string_view>{}) {
      const auto is_alike = [&](std::string_view each) {
        return result_in(each).steps == result_in(old).steps;
      };
      if (results.size() < results_kept && std::ranges::none_of(results, is_alike))
        results.push_back(old);
    }
  } catch (const Error&) {
    // Nobody could have used it.
  }
  return record_of(results);
}

}  // namespace

void Outbox::add(const Digest& key, std::string bytes, std::size_t layers, bool is_computed) {
  const std::lock_guard lock{mutex_};
  Parcel& parcel = parcel_for(key, bytes.size(), layers);
  std::erase(parcel.contents, bytes);
  parcel.contents.insert(parcel.contents.begin(), std::move(bytes));
  parcel.contents.resize(std::min(parcel.contents.size(), results_kept));
  parcel.computed += is_computed ? 1 : 0;
}

void Outbox::add_blob(const Digest& key, std::string bytes, std::size_t layers) {
  const std::lock_guard lock{mutex_};
  Parcel& parcel = parcel_for(key, bytes.size(), layers);
  parcel.is_blob = true;
  parcel.contents.resize(1);
  parcel.contents[0] = std::move(bytes);
}

Outbox::Parcel& Outbox::parcel_for(const Digest& key, std::size_t bytes, std::size_t layers) {
  if (parcels_.empty()) due_ = Clock::now() + std::chrono::seconds{1};
  if (!places_.contains(key)) {
    parcels_.push_back({key});
    places_.emplace(key, parcels_.size() - 1);
  }
  bytes_ += bytes;
  if (parcels_.size() >= batch_entries || bytes_ >= batch_bytes) due_ = Clock::time_point::min();
  Parcel& parcel = parcels_[places_.at(key)];
  parcel.layers = std::max(parcel.layers, layers);
  return parcel;
}

std::vector<std::string> Outbox::pending(const Digest& key) {
  const std::lock_guard lock{mutex_};
  const auto found = places_.find(key);
  return found != places_.end() ? parcels_[found->second].contents : std::vector<std::string>{};
}

bool Outbox::claim_blob(const Digest& key) {
  const std::lock_guard lock{mutex_};
  return blobs_.insert(key).second;
}

void Outbox::forget_blobs() noexcept {
  const std::lock_guard lock{mutex_};
  blobs_.clear();
}

void Outbox::flush() {
  const std::lock_guard lock{flushing_};
  send_all();
}

void Outbox::flush_if_due() {
  if (const Clock::time_point due = due_; due == Clock::time_point::max() || Clock::now() < due)
    return;
  if (const std::unique_lock lock{flushing_, std::try_to_lock}) send_all();
}

void Outbox::send_all() {
  std::vector<Parcel> parcels;
  {
    const std::lock_guard lock{mutex_};
    parcels.swap(parcels_);
    places_.clear();
    bytes_ = 0;
    due_ = Clock::time_point::max();
  }
  for (std::size_t layer = 0; layer != layers_.size(); ++layer) {
    std::vector<Parcel*> batch;
    std::size_t bytes = 0;
    for (Parcel& parcel : parcels) {
      if (layer >= parcel.layers || parcel.contents.empty()) continue;
      batch.push_back(&parcel);
      bytes += parcel.contents[0].size();
      if (batch.size() < batch_entries && bytes < batch_bytes) continue;
      send(layer, std::exchange(batch, {}));
      bytes = 0;
    }
    if (!batch.empty()) send(layer, batch);
  }
  for (const Parcel& parcel : parcels) written_ += parcel.is_delivered ? parcel.computed : 0;
}

// Another process may write a record between the read and the write. One result is then lost.
void Outbox::send(std::size_t layer, std::span<Parcel* const> parcels) {
  std::vector<Digest> records;
  for (const Parcel* const parcel : parcels) {
    if (!parcel->is_blob) records.push_back(parcel->key);
  }
  const auto old =
      records.empty() ? std::vector<std::optional<std::string>>{} : layers_.read(layer, records);
  auto next_old = old.begin();
  Sha256 sha256;
  std::deque<std::string> bytes;
  std::vector<std::pair<Digest, std::string_view>> entries;
  for (const Parcel* const parcel : parcels) {
    const Digest& key = parcel->key;
    bytes.push_back(parcel->is_blob
                        ? make_entry(sha256, key, parcel->contents[0])
                        : make_entry(sha256, key, merged(parcel->contents, *next_old++)));
    entries.emplace_back(key, bytes.back());
  }
  deliver(layer, parcels, entries);
}

// Halving finds the entries that are too large.
void Outbox::deliver(std::size_t layer, std::span<Parcel* const> parcels,
                     std::span<const std::pair<Digest, std::string_view>> entries) {
  const Layers::Written outcome = layers_.write(layer, entries, !has_met_limit_);
  has_met_limit_ = has_met_limit_ || outcome == Layers::Written::too_large;
  if (outcome == Layers::Written::all) {
    for (Parcel* const parcel : parcels) parcel->is_delivered = true;
  } else if (outcome == Layers::Written::failed) {
    forget_blobs();
  } else if (const std::size_t half = parcels.size() / 2; half != 0) {
    deliver(layer, parcels.first(half), entries.first(half));
    deliver(layer, parcels.subspan(half), entries.subspan(half));
  }
}

}  // namespace pleach::detail::stored

// What is waiting to be written, in batches.
#pragma once

#include "persist/cache/layers.hpp"
#include "persist/results/format.hpp"

#include <unordered_set>

namespace pleach::detail::stored {

/// Any thread may use it, and only a flush waits for a store.
class Outbox {
 public:
  explicit Outbox(Layers& layers) : layers_{layers} {}

  /// A record gets its newest result, or a blob its bytes, in so many of the nearest layers.
  /// `is_computed` says that it counts as `written`.
  void add(const Digest& key, std::string bytes, std::size_t layers, bool is_computed);
  void add_blob(const Digest& key, std::string bytes, std::size_t layers);

  /// The results of a record, newest first, or the bytes of a blob.
  std::vector<std::string> pending(const Digest& key);

  /// Notes that all layers have a blob, or are about to. Returns false if that was known.
  bool claim_blob(const Digest& key);

  /// The stores may have evicted them by now.
  void forget_blobs() noexcept;

  void flush();
  void flush_if_due();

  std::uint64_t written() const { return written_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Parcel {
    Digest key;
    bool is_blob = false;
    std::vector<std::string> contents{};
    std::size_t layers = 0;
    std::size_t computed = 0;
    bool is_delivered = false;
  };

  Parcel& parcel_for(const Digest& key, std::size_t bytes, std::size_t layers);
  void send_all();
  void send(std::size_t layer, std::span<Parcel* const> parcels);
  void deliver(std::size_t layer, std::span<Parcel* const> parcels,
               std::span<const std::pair<Digest, std::string_view>> entries);

  Layers& layers_;
  std::mutex flushing_;
  bool has_met_limit_ = false;  // under `flushing_`; only the first entry that is too large warns
  std::mutex mutex_;            // It guards the next four.
  std::vector<Parcel> parcels_;
  DigestMap<std::size_t> places_;
  std::size_t bytes_ = 0;
  std::unordered_set<Digest, DigestHash> blobs_;
  std::atomic<Clock::time_point> due_{Clock::time_point::max()};
  std::atomic<std::uint64_t> written_ = 0;
};

}  // namespace pleach::detail::stored

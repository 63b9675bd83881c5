// The stores, as records and blobs. What a far layer has goes to the nearer ones once it is used.
#pragma once

#include "persist/results/inbox.hpp"
#include "persist/results/outbox.hpp"

namespace pleach::detail::stored {

/// A blob has been evicted, or its store cannot be reached.
struct Missing {};

/// Any thread may use it.
class Shelf {
 public:
  Shelf(std::vector<std::shared_ptr<CacheStore>> stores, CacheOptions options)
      : layers{std::move(stores), std::move(options)} {}

  Layers layers;
  Inbox inbox{layers};
  Outbox outbox{layers};

  /// Those of a record in one layer, newest first. Those that are pending count as the first
  /// layer's.
  std::vector<std::string> results(std::size_t layer, const Digest& key);

  /// Throws `Missing`.
  std::string blob(const Link& link);

  /// Writes a blob, unless the stores have it.
  void keep(const Link& link, std::string bytes) {
    if (outbox.claim_blob(link.digest))
      outbox.add_blob(link.digest, std::move(bytes), layers.size());
  }

  /// Warns of the first result that is whole and yet cannot be read.
  void complain(const std::string& why);

 private:
  std::atomic<bool> has_complained_ = false;
};

}  // namespace pleach::detail::stored

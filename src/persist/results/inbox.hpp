// Reads ahead. Keys that are likely to be needed are listed as they come to be known: from a
// `get_all`, and from what each record and blob mentions. The first that is really needed brings
// its whole stretch of the list, so a level of a graph costs a round trip for each thousand.
#pragma once

#include "persist/cache/layers.hpp"
#include "persist/results/format.hpp"

namespace pleach::detail::stored {

/// Any thread may use it.
class Inbox {
 public:
  explicit Inbox(Layers& layers) : layers_{layers}, arrivals_(layers.size()) {}

  void expect(std::span<const Digest> keys);

  /// The record or blob that a layer has. A blob is that of its key.
  std::optional<std::string> take(std::size_t layer, const Digest& key);

  void clear() noexcept;

 private:
  struct Arrival {
    enum class Stage : char { awaited, arrived, taken } stage = Stage::awaited;
    std::optional<std::string> bytes{};
  };

  // These need the mutex.
  void add(const Digest& key);
  void fetch_stretch(std::size_t layer, std::size_t place);
  void inspect(const Digest& key, std::optional<std::string>& bytes);

  Layers& layers_;
  std::mutex mutex_;
  Sha256 sha256_;
  std::vector<Digest> expected_;
  DigestMap<std::size_t> places_;
  std::vector<std::vector<Arrival>> arrivals_;  // for each layer, by place
};

}  // namespace pleach::detail::stored

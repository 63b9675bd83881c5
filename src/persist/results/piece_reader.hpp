// Reads back what piece_writer.hpp writes. Each heavy node is loaded once for all that link to it.
#pragma once

#include "persist/results/names.hpp"
#include "persist/results/shelf.hpp"

namespace pleach::detail::stored {

/// Any thread may use it. It may wait for a store, so it is called without the engine's lock.
class PieceReader {
 public:
  PieceReader(Factory& factory, const Names& names, Shelf& shelf)
      : factory_{factory}, names_{names}, shelf_{shelf} {}

  /// Makes the nodes of an item, and has `read_value` take the rest. Throws `Missing` or `Error`.
  void read(std::string_view item, Callback<void, Decoder&> read_value);

  /// Lets go of the nodes that it has loaded.
  void clear() noexcept;

 private:
  Ref<> find(const Link& link);
  Ref<> load(const Link& link);
  void read_nodes(Decoder& in);

  Factory& factory_;
  const Names& names_;
  Shelf& shelf_;
  std::mutex mutex_;
  DigestMap<Ref<>> loaded_;
};

inline void require_end(const Decoder& in) {
  if (!in.at_end()) Decoder::refuse("a piece has more than its value");
}

}  // namespace pleach::detail::stored

// Turns keys, values and diagnostics into *pieces*: the bytes of a value, after those of the nodes
// that it holds.
//
// A heavy node is a piece of its own, which others link to by its digest. Where a graph is cut
// depends on its content alone, so values that share a part share its pieces. The link is noted on
// the node, and a graph after an edit costs only what is new.
#pragma once

#include "persist/results/names.hpp"
#include "persist/results/shelf.hpp"

namespace pleach::detail::stored {

void note_link(const Node& node, const Link& link);

/// It needs the engine's lock. It throws `Error` for what `save` cannot write.
class PieceWriter {
 public:
  PieceWriter(Factory& factory, Names& names) : factory_{factory}, names_{names} {}

  Sha256 sha256;

  /// The piece of a value, or a link to that. All that it links to goes to `shelf`, if that is
  /// given.
  std::string item(AnyValue value, Shelf* shelf = nullptr);

  /// Bytes that are equal just when those of two items are.
  std::string fingerprint(std::string_view item);

 private:
  struct Piece {
    std::string bytes;
    std::vector<Node*> linked{};
  };

  void cut(const std::vector<Node*>& roots);
  Piece piece_of(const std::vector<Node*>& roots, const AnyValue* value);
  void keep_linked(std::vector<Node*> pending, Shelf& shelf);

  Factory& factory_;
  Names& names_;
};

}  // namespace pleach::detail::stored

#include "persist/results/piece_writer.hpp"

#include <pleach/node/detail/walk.hpp>
#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail::stored {
namespace {

constexpr int link_topic = topic(Topic::piece, false);

const Link* link_of(const Node& node) { return Notes{node}.find<Link>(link_topic); }

}  // namespace

void note_link(const Node& node, const Link& link) {
  if (link_of(node) == nullptr) add_note(node, link_topic, link);
}

std::string PieceWriter::item(AnyValue value, Shelf* shelf) {
  // Most values hold no node, and then this first pass has written the whole piece.
  std::vector<Node*> roots;
  Encoder out;
  out.bytes = {piece_mark, 0, 0};
  out.number_of = [&](const Node* held) {
    if (held != nullptr) roots.push_back(const_cast<Node*>(held));
    return 0;
  };
  out.exactly(value);
  Piece piece{std::move(out.bytes)};
  if (!roots.empty()) {
    cut(roots);
    piece = piece_of(roots, &value);
  }
  if (shelf != nullptr) {
    for (const Node* const root : roots) {
      if (root->kind->store->factory() == &factory_) continue;
      throw Error{"a result to be stored holds a " + root->kind->name +
                  " from another factory; construct the engine with that factory"};
    }
    keep_linked(std::move(piece.linked), *shelf);
  }
  if (piece.bytes.size() < heavy) return std::move(piece.bytes);
  const Link link{sha256(piece.bytes), piece.bytes.size()};
  if (shelf != nullptr) shelf->keep(link, std::move(piece.bytes));
  return link_text(link);
}

std::string PieceWriter::fingerprint(std::string_view item) {
  if (item.size() < sizeof(Digest)) return std::string{item};
  const std::optional<Link> link = link_in(item);
  return std::string{as_text(link ? link->digest : sha256(item))};
}

// Gives each heavy node its link. The others are weighed again each time, which their weight
// bounds.
void PieceWriter::cut(const std::vector<Node*>& roots) {
  constexpr std::size_t link_weight = sizeof(Digest);
  std::unordered_map<const Node*, std::size_t> light;
  std::size_t weight = 0;
  Encoder scale;
  scale.number_of = [&](const Node* held) {
    const auto found = light.find(held);
    weight += found != light.end() ? found->second : held != nullptr ? link_weight : 0;
    return 0;
  };
  const auto is_new = [&](const Node& node) {
    return !light.contains(&node) && link_of(node) == nullptr;
  };
  const auto weigh = [&](Node& node) {
    weight = node_tag_size;
    scale.bytes.clear();
    scale.fields(node);
    weight += scale.bytes.size();
    if (weight < heavy) return void(light.emplace(&node, weight));
    const std::string bytes = piece_of({&node}, nullptr).bytes;
    note_link(node, {sha256(bytes), bytes.size()});
  };
  for (Node* const root : roots) walk_post_order(*root, is_new, weigh, /*ignored_too=*/true);
}

// Without a value, it is the piece of the one root.
PieceWriter::Piece PieceWriter::piece_of(const std::vector<Node*>& roots, const AnyValue* value) {
  Piece piece;
  std::vector<Node*> own;
  std::unordered_map<const Node*, std::size_t> positions;
  const auto is_own = [&](Node& node) {
    if (!positions.try_emplace(&node, piece.linked.size()).second) return false;
    const bool is_linked = (value != nullptr || &node != roots[0]) && link_of(node) != nullptr;
    if (is_linked) piece.linked.push_back(&node);
    return !is_linked;
  };
  for (Node* const root : roots) {
    walk_post_order(
        *root, is_own, [&](Node& node) { own.push_back(&node); }, /*ignored_too=*/true);
  }

  Encoder out;
  out.bytes = piece_mark;
  out.count(piece.linked.size());
  for (const Node* const node : piece.linked) out.bytes += link_text(*link_of(*node));
  out.count(own.size());
  std::size_t next = piece.linked.size();
  out.number_of = [&](const Node* held) { return held != nullptr ? next - positions.at(held) : 0; };
  for (const Node* const node : own) {
    out.bytes += names_.tag_of(*node);
    out.fields(*node);
    positions[node] = next++;
  }
  if (value != nullptr) out.exactly(*value);
  piece.bytes = std::move(out.bytes);
  return piece;
}

void PieceWriter::keep_linked(std::vector<Node*> pending, Shelf& shelf) {
  while (!pending.empty()) {
    Node* const node = pending.back();
    pending.pop_back();
    const Digest& digest = link_of(*node)->digest;
    if (!shelf.outbox.claim_blob(digest)) continue;
    Piece piece = piece_of({node}, nullptr);
    shelf.outbox.add_blob(digest, std::move(piece.bytes), shelf.layers.size());
    pending.insert(pending.end(), piece.linked.begin(), piece.linked.end());
  }
}

}  // namespace pleach::detail::stored

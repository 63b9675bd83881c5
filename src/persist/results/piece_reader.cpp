#include "persist/results/piece_reader.hpp"

#include "persist/results/piece_writer.hpp"

#include <list>

namespace pleach::detail::stored {

void PieceReader::read(std::string_view item, Callback<void, Decoder&> read_value) {
  std::string fetched;
  if (const std::optional<Link> link = link_in(item)) item = fetched = shelf_.blob(*link);
  Decoder in{item};
  in.factory = &factory_;
  for (const Link& link : read_links(in)) in.nodes.push_back(load(link));
  read_nodes(in);
  read_value(in);
}

void PieceReader::clear() noexcept {
  const std::lock_guard lock{mutex_};
  loaded_.clear();
}

Ref<> PieceReader::find(const Link& link) {
  const std::lock_guard lock{mutex_};
  const auto found = loaded_.find(link.digest);
  return found != loaded_.end() ? found->second : Ref<>{};
}

Ref<> PieceReader::load(const Link& link) {
  struct Open {
    Open(const Link& own, std::string fetched) : link{own}, bytes{std::move(fetched)} {}

    Link link;
    std::string bytes;
    Decoder in{bytes};  // It has a node for each of the links that is loaded.
    std::vector<Link> links = read_links(in);
  };
  std::list<Open> path;
  for (Link wanted = link;; wanted = path.back().links[path.back().in.nodes.size()]) {
    Ref<> node = find(wanted);
    if (!node) path.emplace_back(wanted, shelf_.blob(wanted));
    for (; !path.empty(); path.pop_back()) {
      Open& open = path.back();
      if (node) open.in.nodes.push_back(std::exchange(node, nullptr));
      if (open.in.nodes.size() != open.links.size()) break;
      read_nodes(open.in);
      require_end(open.in);
      if (open.in.nodes.size() == open.links.size()) Decoder::refuse("a piece has no node");
      node = open.in.nodes.back();
      note_link(node_of(node), {open.link.digest, open.bytes.size()});
      // Only with one layer is it sure that all of them have it.
      if (shelf_.layers.size() == 1) shelf_.outbox.claim_blob(open.link.digest);
      const std::lock_guard lock{mutex_};
      loaded_.emplace(open.link.digest, node);
    }
    if (path.empty()) return node;
  }
}

void PieceReader::read_nodes(Decoder& in) {
  for (std::size_t left = in.count(); left != 0; --left) {
    in.nodes.push_back(names_.read_node_type(in).read(factory_, in));
  }
}

}  // namespace pleach::detail::stored

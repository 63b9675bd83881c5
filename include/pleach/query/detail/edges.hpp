// Who read whom. An edge is in two lists: its reader's reads, in order, and its source's readers,
// which is doubly linked so that a query can stop reading an input with a million readers in O(1).
#pragma once

#include <pleach/query/detail/cells.hpp>

namespace pleach::detail {

struct Edge {
  Id source;
  Id reader;
  Id next_read;  // or the next free edge
  Id next_reader;
  Id previous_reader;
};

// The cells that a run has read, in order.
struct Reads {
  const Id* first;
  const Id* last;
};

class Edges {
 public:
  explicit Edges(Cells& cells) : cells_{cells} {}
  Edges(const Edges&) = delete;
  Edges& operator=(const Edges&) = delete;

  ~Edges() {
    for (const Edge* const page : pages_) {
      delete[] page;
    }
  }

  Edge& operator[](Id id) const { return pages_[id / page_edges][id % page_edges]; }

  // Makes `sources` all that `reader` reads. If it throws, it has changed nothing.
  void set_reads(Id reader, Reads sources) {
    Id* link = skip_same(reader, sources);
    reserve(static_cast<std::size_t>(sources.last - sources.first));
    drop_from(*link);
    for (; sources.first != sources.last; ++sources.first) {
      Edge& edge = allocate(*link, reader, *sources.first);
      tell_source(*link, edge);
      link = &edge.next_read;
    }
  }

  bool reads_are(Id reader, Reads sources) const {
    return *skip_same(reader, sources) == 0 && sources.first == sources.last;
  }

  // A list like the reads of `reader`, which no source knows of. If it throws, there is none.
  Id copy_reads(Id reader) {
    std::size_t count = 0;
    for (Id edge = cells_[reader].reads; edge != 0; edge = (*this)[edge].next_read) {
      ++count;
    }
    reserve(count);
    Id first = 0;
    Id* link = &first;
    for (Id edge = cells_[reader].reads; edge != 0; edge = (*this)[edge].next_read) {
      link = &allocate(*link, reader, (*this)[edge].source).next_read;
    }
    return first;
  }

  // Makes such a copy the reads of `reader`.
  void restore_reads(Id reader, Id copy) noexcept {
    drop_from(cells_[reader].reads);
    for (cells_[reader].reads = copy; copy != 0; copy = (*this)[copy].next_read) {
      tell_source(copy, (*this)[copy]);
    }
  }

  // Ends a list of reads at `link`.
  void drop_from(Id& link) noexcept {
    while (link != 0) {
      Edge& edge = (*this)[link];
      (edge.previous_reader != 0 ? (*this)[edge.previous_reader].next_reader
                                 : cells_[edge.source].readers) = edge.next_reader;
      if (edge.next_reader != 0) {
        (*this)[edge.next_reader].previous_reader = edge.previous_reader;
      }
      const Id dropped = std::exchange(link, edge.next_read);
      edge.next_read = std::exchange(free_, dropped);
      ++available_;
    }
  }

  // Moves the edges to fewer pages, if most are free. No copy of a list may be outstanding.
  void shrink() {
    const std::size_t used = pages_.size() * page_edges - available_;
    if (available_ < 4 * (used + page_edges)) {
      return;
    }
    Edges fewer{cells_};
    fewer.reserve(used);
    cells_.for_each([](Id, Cell& cell) { cell.readers = 0; });
    cells_.for_each([&](Id reader, Cell& cell) {
      Id* link = &cell.reads;
      for (Id edge = cell.reads; edge != 0; edge = (*this)[edge].next_read) {
        Edge& moved = fewer.allocate(*link, reader, (*this)[edge].source);
        fewer.tell_source(*link, moved);
        link = &moved.next_read;
      }
    });
    pages_.swap(fewer.pages_);
    last_ = fewer.last_;
    free_ = 0;
    available_ = fewer.available_;
  }

 private:
  static constexpr Id page_edges = 512;

  // Most runs read what the last one did. This passes over those reads, to the first link that
  // differs.
  Id* skip_same(Id reader, Reads& sources) const {
    Id* link = &cells_[reader].reads;
    for (; *link != 0 && sources.first != sources.last; ++sources.first) {
      Edge& edge = (*this)[*link];
      if (edge.source != *sources.first) {
        break;
      }
      link = &edge.next_read;
    }
    return link;
  }

  void reserve(std::size_t count) {
    while (available_ < count) {
      add_page();
    }
  }

  // Puts an edge at `link`, which ends a list of reads.
  Edge& allocate(Id& link, Id reader, Id source) noexcept {
    const Id id = free_ != 0 ? std::exchange(free_, (*this)[free_].next_read) : ++last_;
    --available_;
    link = id;
    return (*this)[id] = {source, reader, 0, 0, 0};
  }

  void tell_source(Id id, Edge& edge) noexcept {
    edge.next_reader = std::exchange(cells_[edge.source].readers, id);
    if (edge.next_reader != 0) {
      (*this)[edge.next_reader].previous_reader = id;
    }
  }

  [[gnu::noinline]] void add_page() {
    if (pages_.size() == (std::size_t{1} << 32U) / page_edges) {
      throw LimitError{"an engine holds at most 2^32 dependencies; use several"};
    }
    pages_.make_room();
    pages_.push_back(new Edge[page_edges]);
    available_ += pages_.size() == 1 ? page_edges - 1 : page_edges;  // Id 0 is never used.
  }

  Cells& cells_;
  Buffer<Edge*> pages_;  // owned
  Id last_ = 0;          // the highest id used so far
  Id free_ = 0;
  std::size_t available_ = 0;
};

}  // namespace pleach::detail

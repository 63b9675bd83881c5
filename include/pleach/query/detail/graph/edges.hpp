// Who read whom. An edge is in two lists: its reader's reads, in order, and its source's readers,
// which is doubly linked so that a query can stop reading an input with a million readers in O(1).
//
// Marking is a chain of cache misses, and most cells have one reader. Such a cell names that reader
// in place of a list, which halves the chain. It does so only for one of the reader's first few
// reads, so that the edge can be found in O(1) when a second reader comes.
//
// A stale reader that nobody asks for would be visited by every write, so marking may *park* it. A
// parked reader that is dirty has nothing more to hear, and is in no list of readers. One that is
// suspect need hear only of a changed value, and is at the end of each, after all that are not
// parked. A cell is unparked before it runs, is re-checked, or has its state put back.
// Threads also park a query at its first run, until the next write; see threads/crew.hpp.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>
#include <pleach/query/detail/graph/room.hpp>

namespace pleach::detail {

struct Edge {
  Id source;
  Id reader;
  Id next_read;  // or the next free edge
  Id next_reader;
  Id previous_reader;  // the first has the last here; 0 if it is in no list of readers
};

// The cells that a run has read, in order.
struct Reads {
  const Id* first;
  const Id* last;
};

// Leaves the first of each cell in a list, and returns its new end.
inline Id* drop_repeats(const Cells& cells, Id* first, const Id* last) noexcept {
  Id* kept = first;
  for (const Id* read = first; read != last; ++read) {
    if (Cell& cell = cells[*read]; !cell.counted) {
      cell.counted = true;
      *kept++ = *read;
    }
  }
  for (; first != kept; ++first) {
    cells[*first].counted = false;
  }
  return kept;
}

class Edges {
 public:
  explicit Edges(Cells& cells) : cells_{cells} {}
  Edges(const Edges&) = delete;
  Edges& operator=(const Edges&) = delete;

  ~Edges() {
    for (std::size_t i = 0; i != pages_.size(); ++i) {
      supply_.give_back(page(i));
    }
  }

  Edge& operator[](Id id) const { return page(id / page_edges)[id % page_edges]; }

  // Goes on while `visit(reader, is_last)` returns true. That may park the reader.
  template <class Visit>
  [[gnu::always_inline]] void for_each_reader(const Cell& cell, const Visit& visit) const {
    for (Id next = cell.readers; next != 0;) {
      const Edge* const edge = cell.has_sole_reader ? nullptr : &(*this)[next];
      const Id reader = edge != nullptr ? edge->reader : next;
      next = edge != nullptr ? edge->next_reader : 0;
      if (!visit(reader, next == 0)) {
        break;
      }
    }
  }

  // The reader must be stale, and not on the stack.
  void park(Id reader) noexcept { relink(reader, true); }

  void unpark(Id reader, const Cell& cell) noexcept {
    if (cell.parked) [[unlikely]] {
      relink(reader, false);
    }
  }

  // Makes `sources` all that `reader` reads. If it throws, it has changed nothing.
  void set_reads(Id reader, Reads sources) {
    const Id* const start = sources.first;
    Id* const link = skip_same(reader, sources);
    if (*link != 0 || sources.first != sources.last) {
      replace_from(link, reader, sources, start);
    }
  }

  // The same for a reader that has no reads yet. It is left parked, and in no list of readers, so
  // that no source is touched.
  void set_parked_reads(Id reader, Reads sources) {
    reserve(static_cast<std::size_t>(sources.last - sources.first));
    Cell& cell = cells_[reader];
    for (Id* link = &cell.reads; sources.first != sources.last; ++sources.first) {
      link = &allocate(*link, reader, *sources.first).next_read;
    }
    cell.parked = true;
  }

  // Puts a read before all the others of `reader`. If it throws, it has changed nothing.
  void put_first(Id reader, Id source) {
    reserve(1);
    Id& first = cells_[reader].reads;
    const Id rest = first;
    Edge& edge = allocate(first, reader, source);
    edge.next_read = rest;
    tell_source(first, edge, 0);
  }

  void drop_first(Id reader) noexcept {
    Id first = cells_[reader].reads;
    cells_[reader].reads = std::exchange((*this)[first].next_read, 0);
    drop_from(first);
  }

  // Calls `visit` with each cell that `reader` has read, in order.
  template <class Visit>
  void for_each_read(const Cell& reader, const Visit& visit) const {
    for (Id edge = reader.reads; edge != 0; edge = (*this)[edge].next_read) {
      visit((*this)[edge].source);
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
    cells_[reader].reads = copy;
    for (std::ptrdiff_t position = 0; copy != 0; copy = (*this)[copy].next_read) {
      tell_source(copy, (*this)[copy], position++);
    }
  }

  // Ends a list of reads at `link`.
  void drop_from(Id& link) noexcept {
    while (link != 0) {
      Edge& edge = (*this)[link];
      unlink(link, edge);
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
    cells_.for_each([](Id, Cell& cell) {
      cell.readers = 0;
      cell.has_sole_reader = cell.parked = false;
    });
    cells_.for_each([&](Id reader, Cell& cell) {
      Id* link = &cell.reads;
      std::ptrdiff_t position = 0;
      for (Id edge = cell.reads; edge != 0; edge = (*this)[edge].next_read) {
        Edge& moved = fewer.allocate(*link, reader, (*this)[edge].source);
        fewer.tell_source(*link, moved, position++);
        link = &moved.next_read;
      }
    });
    pages_.swap(fewer.pages_);
    std::swap(supply_, fewer.supply_);
    last_ = fewer.last_;
    free_ = 0;
    available_ = fewer.available_;
  }

 private:
  friend struct Invariants;

  static constexpr Id page_edges = 512;
  static constexpr std::ptrdiff_t first_few = 8;

  Edge* page(std::size_t index) const { return static_cast<Edge*>(pages_[index]); }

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

  // `sources` are the last of the reads that begin at `start`.
  [[gnu::noinline]] void replace_from(Id* link, Id reader, Reads sources, const Id* start) {
    reserve(static_cast<std::size_t>(sources.last - sources.first));
    drop_from(*link);
    for (; sources.first != sources.last; ++sources.first) {
      Edge& edge = allocate(*link, reader, *sources.first);
      tell_source(*link, edge, sources.first - start);
      link = &edge.next_read;
    }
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

  // `position` is that of the edge among its reader's reads.
  void tell_source(Id id, Edge& edge, std::ptrdiff_t position) noexcept {
    Cell& source = cells_[edge.source];
    if (source.readers == 0) {
      source.has_sole_reader = position < first_few;
      source.readers = position < first_few ? edge.reader : id;
      edge.previous_reader = id;
      return;
    }
    edge.next_reader =
        source.has_sole_reader ? find_read(source.readers, edge.source) : source.readers;
    edge.previous_reader = std::exchange((*this)[edge.next_reader].previous_reader, id);
    source.has_sole_reader = false;
    source.readers = id;
  }

  // Takes an edge out of its source's readers, if it is among them.
  void unlink(Id id, Edge& edge) noexcept {
    const Id previous = std::exchange(edge.previous_reader, 0);
    const Id next = std::exchange(edge.next_reader, 0);
    if (previous == 0) {
      return;
    }
    Cell& source = cells_[edge.source];
    (source.has_sole_reader || source.readers == id ? source.readers
                                                    : (*this)[previous].next_reader) = next;
    source.has_sole_reader = false;
    if (source.readers != 0) {
      (*this)[next != 0 ? next : source.readers].previous_reader = previous;
    }
  }

  // Makes the edge that has just been put first among its source's readers the last.
  void send_to_back(Id id, Edge& edge) noexcept {
    if (edge.next_reader != 0) {
      cells_[edge.source].readers = std::exchange(edge.next_reader, 0);
      (*this)[edge.previous_reader].next_reader = id;
    }
  }

  [[gnu::noinline]] void relink(Id reader, bool parked) noexcept {
    Cell& cell = cells_[reader];
    cell.parked = parked;
    std::ptrdiff_t position = 0;
    for (Id id = cell.reads; id != 0; id = (*this)[id].next_read) {
      Edge& edge = (*this)[id];
      unlink(id, edge);
      if (!parked || cell.state() != State::dirty) {
        tell_source(id, edge, position++);
      }
      if (parked) {
        send_to_back(id, edge);
      }
    }
  }

  Id find_read(Id reader, Id source) const noexcept {
    Id edge = cells_[reader].reads;
    while ((*this)[edge].source != source) {
      edge = (*this)[edge].next_read;
    }
    return edge;
  }

  [[gnu::noinline]] void add_page() {
    if (pages_.size() == (std::size_t{1} << 32U) / page_edges) {
      throw LimitError{"an engine holds at most 2^32 dependencies; use several"};
    }
    make_room(pages_);
    pages_.push_back(new (supply_.take()) Edge[page_edges]);
    available_ += pages_.size() == 1 ? page_edges - 1 : page_edges;  // Id 0 is never used.
  }

  Cells& cells_;
  PageSupply supply_{page_edges * sizeof(Edge), alignof(Edge)};
  std::vector<void*> pages_;  // owned; of the type that `Stacks` has, to be compiled once
  Id last_ = 0;               // the highest id used so far
  Id free_ = 0;
  std::size_t available_ = 0;
};

}  // namespace pleach::detail

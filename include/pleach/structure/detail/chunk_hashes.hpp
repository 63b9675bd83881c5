// The structural hash of a large collection. Graphs that differ only in names are cut into other
// chunks, so it is a `Polynomial` in its elements' hashes, which any way of cutting gives alike.
// Where a chunk's hash depends on nothing around it, that is noted on the chunk.
#pragma once

#include <pleach/structure/detail/block_notes.hpp>

namespace pleach::detail {

// The collections that a walk is within, the innermost last. It asks for each element's hash.
template <class = void>
class ChunkHashes {
 public:
  explicit ChunkHashes(int topic) : topic_{topic} {}

  // One that does not stand alone may have `block`, which must last until its end.
  void begin(const Node& root, bool stands_alone, BlockNotes<>* block) {
    push(open_, {nullptr, &root, stands_alone, block});
  }

  // That of the innermost collection.
  BlockNotes<>* block() const { return open_.back().block; }

  // The element whose hash is to be added next, or nothing once the collection is done.
  std::optional<AnyValue> next() {
    for (;;) {
      Open& open = open_.back();
      const chunks::Branch* const branch =
          open.chunk != nullptr ? chunks::as_branch(*open.chunk) : nullptr;
      if (open.chunk == nullptr) {
        if (open.root == nullptr) {
          return std::nullopt;
        }
        enter(*std::exchange(open.root, nullptr));
      } else if (branch == nullptr) {
        if (AnyParts elements{chunks::elements_in(*open.chunk)}; open.next != elements.size()) {
          return elements[open.next++];
        }
        leave();
      } else if (open.next != branch->entries.size()) {
        const chunks::Entry& entry = branch->entries[open.next];
        open.repeated = (open.repeated + 1) % entry.repeat;
        open.next += open.repeated == 0 ? 1 : 0;
        enter(node_of(entry.chunk));
      } else {
        leave();
      }
    }
  }

  void add(std::uint64_t hash) { open_.back().sum.append(Polynomial::of(hash)); }

  std::uint64_t end() {
    const Polynomial sum = open_.back().sum;
    open_.pop_back();
    return mix(sum.scale, sum.value);
  }

 private:
  // With no chunk it stands for a whole collection, whose root is yet to be entered, or null.
  struct Open {
    const Node* chunk;
    const Node* root;
    bool stands_alone;
    BlockNotes<>* block;
    std::size_t next = 0;
    chunks::Count repeated = 0;
    Polynomial sum{};
  };

  void enter(const Node& chunk) {
    Open& outer = open_.back();
    std::optional<Polynomial> known;
    if (outer.block != nullptr) {
      known = outer.block->recall(chunk);
    } else if (const auto* const noted =
                   outer.stands_alone ? Notes{chunk}.find<Polynomial>(topic_) : nullptr) {
      known = *noted;
    }
    known ? outer.sum.append(*known)
          : push(open_, {&chunk, nullptr, outer.stands_alone, outer.block});
  }

  void leave() {
    const Open left = open_.back();
    open_.pop_back();
    if (left.stands_alone) {
      add_note(*left.chunk, topic_, left.sum);
    } else if (left.block != nullptr) {
      left.block->remember(*left.chunk, left.sum);
    }
    open_.back().sum.append(left.sum);
  }

  int topic_;
  std::vector<Open> open_;
};

}  // namespace pleach::detail

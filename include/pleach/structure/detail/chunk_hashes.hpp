// The structural hash of a large collection. Graphs that differ only in names are cut into other
// chunks, so it is a polynomial in its elements' hashes, which any way of cutting gives alike.
// Where a chunk's hash depends on nothing around it, that is noted on the chunk.
#pragma once

#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail {

// Modulo a prime: with 2^64 there are sequences that collide for any base.
struct Polynomial {
  static constexpr std::uint64_t prime = (std::uint64_t{1} << 61U) - 1;

  std::uint64_t value = 0;
  std::uint64_t scale = 1;  // the base, to the power of its length

  static Polynomial of(std::uint64_t hash) { return {hash % prime, hash_seed % prime}; }

  void append(const Polynomial& next) {
    value = (product(value, next.scale) + next.value) % prime;
    scale = product(scale, next.scale);
  }

 private:
  // By halves, since not every platform has a wider type.
  static std::uint64_t product(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t low = 0xffffffff;
    const std::uint64_t lowest = (a & low) * (b & low);
    const std::uint64_t middle = (a >> 32U) * (b & low) + (a & low) * (b >> 32U);
    return ((a >> 32U) * (b >> 32U) * 8 + (middle >> 29U) + (middle << 32U & prime) +
            (lowest >> 61U) + (lowest & prime)) %
           prime;
  }
};

// The collections that a walk is within, the innermost last. It asks for each element's hash.
template <class = void>
class ChunkHashes {
 public:
  explicit ChunkHashes(int topic) : topic_{topic} {}

  void begin(const Node& root, bool stands_alone) { push(open_, {nullptr, &root, stands_alone}); }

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
    std::size_t next = 0;
    chunks::Count repeated = 0;
    Polynomial sum{};
  };

  void enter(const Node& chunk) {
    const bool stands_alone = open_.back().stands_alone;
    const Polynomial* const known = stands_alone ? Notes{chunk}.find<Polynomial>(topic_) : nullptr;
    known != nullptr ? open_.back().sum.append(*known)
                     : push(open_, {&chunk, nullptr, stands_alone});
  }

  void leave() {
    const Open left = open_.back();
    open_.pop_back();
    if (left.stands_alone) {
      add_note(*left.chunk, topic_, left.sum);
    }
    open_.back().sum.append(left.sum);
  }

  int topic_;
  std::vector<Open> open_;
};

}  // namespace pleach::detail

// Other ways to intern leaves and pairs. A node's `label` is a number that differs from any
// other's.
#pragma once

#include <pleach/reflect/hash.hpp>

#include <boost/flyweight.hpp>
#ifdef PLEACH_BENCH_MLIR
#include <mlir/Support/StorageUniquer.h>
#endif

#include <deque>

namespace interning {

// The peers have one node type, and a leaf is a pair of numbers that no address equals.
using Words = std::pair<std::uintptr_t, std::uintptr_t>;

#ifdef PLEACH_BENCH_MLIR
struct MlirStorage : mlir::StorageUniquer::BaseStorage {
  using KeyTy = Words;
  KeyTy key;

  explicit MlirStorage(KeyTy given) : key{std::move(given)} {}
  bool operator==(const KeyTy& other) const { return key == other; }
  // With this in place of `llvm::hash_combine`, MLIR is up to a fifth faster.
  static llvm::hash_code hashKey(const KeyTy& k) { return pleach::Hash{}(k); }
  static MlirStorage* construct(mlir::StorageUniquer::StorageAllocator& arena, const KeyTy& k) {
    return new (arena.allocate<MlirStorage>()) MlirStorage{k};
  }
};

template <bool ThreadSafe>
struct Mlir {
  using Handle = std::uintptr_t;
  mlir::StorageUniquer uniquer;

  Mlir() {
    uniquer.disableMultithreading(!ThreadSafe);
    uniquer.registerParametricStorageType<MlirStorage>();
  }
  static std::uintptr_t label(Handle h) { return h; }
  Handle leaf(std::size_t index) { return pair(0, index); }
  Handle pair(Handle a, Handle b) {
    return reinterpret_cast<Handle>(uniquer.get<MlirStorage>({}, Words{a, b}));
  }
};
#endif

struct Flyweight {
  using Handle = boost::flyweight<Words>;

  static std::uintptr_t label(const Handle& h) {
    return reinterpret_cast<std::uintptr_t>(&h.get());
  }
  static Handle leaf(std::size_t index) { return Handle{Words{0, index}}; }
  static Handle pair(const Handle& a, const Handle& b) { return Handle{Words{label(a), label(b)}}; }
};

// What one would write by hand: linear probing over stored hashes, with no locks or counts.
class FlatSet {
 public:
  using Handle = std::uintptr_t;

  static std::uintptr_t label(Handle h) { return h; }
  Handle leaf(std::size_t index) { return pair(0, index); }
  Handle element(Handle whole, std::size_t index) { return pair(whole, index); }
  Handle pair(Handle a, Handle b) {
    const Words key{a, b};
    const std::size_t hash = pleach::Hash{}(key);
    Slot& slot = probe(hash, [&](const Slot& s) { return s.hash == hash && *s.node == key; });
    if (slot.node != nullptr) {
      return reinterpret_cast<Handle>(slot.node);
    }
    slot = {hash, &arena_.emplace_back(key)};
    if (4 * arena_.size() > 3 * slots_.size()) {
      grow();
    }
    return reinterpret_cast<Handle>(&arena_.back());
  }

 private:
  struct Slot {
    std::size_t hash = 0;
    const Words* node = nullptr;
  };

  template <class Matches>
  Slot& probe(std::size_t at, Matches matches) {
    for (;; ++at) {
      if (Slot& slot = slots_[at & (slots_.size() - 1)]; slot.node == nullptr || matches(slot)) {
        return slot;
      }
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.node != nullptr) {
        probe(slot.hash, [](const Slot&) { return false; }) = slot;
      }
    }
  }

  std::deque<Words> arena_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace interning

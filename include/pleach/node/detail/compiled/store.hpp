#pragma once

#include <pleach/detail/clock.hpp>
#include <pleach/node/detail/store/interner.hpp>

// macOS declares `getentropy` in the first, and musl in the second.
#include <sys/random.h>
#include <unistd.h>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE Store* Store::open(Factory& factory) { return new Interner{factory}; }

PLEACH_DETAIL_DEFINE void Store::abandon() noexcept { Interner::of(*this).abandon(); }

PLEACH_DETAIL_DEFINE Node* Store::intern(const NodeType& type, void* value, std::uint64_t hash,
                                         Anchors anchors) {
  return Interner::of(*this).intern(type, value, hash, anchors);
}

PLEACH_DETAIL_DEFINE void Store::collect() { Interner::of(*this).collect(); }

PLEACH_DETAIL_DEFINE std::size_t Store::size() { return Interner::of(*this).arena().size(); }

PLEACH_DETAIL_DEFINE Bits128 Store::fresh_bits() {
  Interner& self = Interner::of(*this);
  std::call_once(self.seeded, [&self] {
    if (getentropy(&self.seed, sizeof self.seed) != 0) {
      throw Error{"the system gives no random bytes for a fresh identity; use Identity{key}"};
    }
  });
  // The clock tells apart two processes that were forked with the same seed and count.
  const std::array<std::int64_t, 2> unique{self.drawn.fetch_add(1, std::memory_order_relaxed),
                                           steady_nanoseconds()};
  return siphash(self.seed, {reinterpret_cast<const char*>(&unique), sizeof unique});
}

PLEACH_DETAIL_DEFINE void Store::destroy_orphan(Node& node) noexcept {
  Interner::of(*this).destroy_orphan(node);
}

}  // namespace pleach::detail

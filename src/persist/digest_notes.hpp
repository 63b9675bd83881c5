// Digests of version 1 that are noted on nodes. Each holds wherever its uses stand for the same. A
// node keeps those of a few such ways, and then writes over them in turn, so its memory is bounded
// however its surroundings change. That is why, unlike other notes, they are read under a lock.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/persist/digest.hpp>

#include "persist/uses.hpp"

#include <mutex>

namespace pleach::detail {

class DigestNotes {
 public:
  explicit DigestNotes(const Compare& options)
      : topic_{topic(options.map_free_variables ? Topic::mapped_digest : Topic::digest,
                     options.variable_fields)} {}

  // A digest for which `holds(use)` is true of each use. It asks in order, as far as that is so.
  template <class Holds>
  std::optional<Digest> find(const Node& node, Holds&& holds) const {
    Way* way = newest(node);
    if (way == nullptr || added_.find(node.id) != 0) return std::nullopt;
    const std::lock_guard lock{mutex_for(node)};
    for (; way != nullptr; way = way->older) {
      const std::span<Use> uses = way->uses();
      if (std::all_of(uses.begin(), uses.end(), holds)) return way->digest;
    }
    return std::nullopt;
  }

  // From now on `find` passes over a shared node, since to reuse its visit is cheaper.
  void add(const Node& node, const Digest& digest, std::span<const Use> uses, bool is_shared) {
    if (is_shared) added_.assign(node.id, 1);
    const std::lock_guard lock{mutex_for(node)};
    std::array<Way*, most_ways> ways{};
    std::size_t count = 0;
    for (Way* way = newest(node); way != nullptr; way = way->older) {
      if (way->digest == digest && way->has_values_of(uses)) return;
      ways[count++] = way;
    }
    if (count != most_ways) {
      add_note(node, topic_, Way{digest, ways[0], static_cast<std::uint32_t>(uses.size())}, uses);
    } else if (Way& old = *ways[ways[0]->turn++ % most_ways]; old.count == uses.size()) {
      old.digest = digest;
      std::copy(uses.begin(), uses.end(), old.uses().begin());
    }
  }

 private:
  static constexpr std::size_t most_ways = 4;

  struct Way {
    Digest digest;
    Way* older;
    std::uint32_t count;     // of the uses that follow
    std::uint32_t turn = 0;  // in the newest: which to write over next

    std::span<Use> uses() { return {reinterpret_cast<Use*>(this + 1), count}; }

    bool has_values_of(std::span<const Use> others) {
      const std::span<Use> own = uses();
      return std::equal(own.begin(), own.end(), others.begin(), others.end(),
                        [](const Use& a, const Use& b) { return a.value == b.value; });
    }
  };

  Way* newest(const Node& node) const { return const_cast<Way*>(Notes{node}.find<Way>(topic_)); }

  static std::mutex& mutex_for(const Node& node) {
    struct alignas(64) Stripe {
      std::mutex mutex;
    };
    static std::array<Stripe, 61> stripes;
    return stripes[node.id % stripes.size()].mutex;
  }

  int topic_;
  IdMap added_;
};

}  // namespace pleach::detail

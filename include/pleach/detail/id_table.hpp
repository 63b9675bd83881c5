// A hash table of 32-bit ids, eight bytes an entry. It holds no keys: each id is filed under a
// 32-bit tag, and the caller confirms a match. Threads may `find` while one does an `insert`.
#pragma once

#include <pleach/detail/id.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace pleach::detail {

class IdTable {
 public:
  std::size_t size() const { return size_; }

  template <class Confirm>
  Id find(std::uint32_t tag, Confirm&& confirm) const {
    if (entries_.empty()) {
      return 0;
    }
    for (std::size_t at = home(tag);; at = after(at)) {
      const Id id = __atomic_load_n(&entries_[at].id, __ATOMIC_ACQUIRE);
      if (id == 0 || (entries_[at].tag == tag && confirm(id))) {
        return id;
      }
    }
  }

  // Starts to fetch what a `find` or an `insert` of this tag will read. g++ drops a call that does
  // no more, unless it is inlined.
  [[gnu::always_inline]] void prefetch(std::uint32_t tag) const {
    if (!entries_.empty()) {
      __builtin_prefetch(&entries_[home(tag)]);
    }
  }

  bool has_room() const { return size_ < entries_.size() / 4 * 3; }

  // A copy with room.
  IdTable grown() const {
    return select([](std::uint32_t, Id) { return true; }, size_ + 1);
  }

  // After this, one `insert` cannot fail.
  void make_room() {
    if (!has_room()) {
      *this = grown();
    }
  }

  void insert(std::uint32_t tag, Id id) noexcept {
    std::size_t at = home(tag);
    while (entries_[at].id != 0) {
      at = after(at);
    }
    entries_[at].tag = tag;
    __atomic_store_n(&entries_[at].id, id, __ATOMIC_RELEASE);
    ++size_;
  }

  // Later entries move back into the gap, so the table needs no tombstones.
  void erase(std::uint32_t tag, Id id) noexcept {
    std::size_t gap = home(tag);
    while (entries_[gap].id != id || entries_[gap].tag != tag) {
      gap = after(gap);
    }
    const std::size_t mask = entries_.size() - 1;
    for (std::size_t at = after(gap); entries_[at].id != 0; at = after(at)) {
      if (((at - home(entries_[at].tag)) & mask) >= ((at - gap) & mask)) {
        entries_[std::exchange(gap, at)] = entries_[at];
      }
    }
    entries_[gap] = {};
    --size_;
  }

  // An entry that moves back into a gap is looked at there, so none is missed.
  template <class Drop>
  void erase_if(Drop&& drop) noexcept {
    for (const Entry& entry : entries_) {
      while (entry.id != 0 && drop(entry.id)) {
        erase(entry.tag, entry.id);
      }
    }
  }

  // Gives back memory if the table is mostly empty.
  void shrink() {
    if (entries_.size() > 8 * (size_ + 1)) {
      *this = select([](std::uint32_t, Id) { return true; }, 2 * size_);
    }
  }

  // The entries that `keep(tag, id)` accepts, at most `room`, in a table sized for that many.
  template <class Keep>
  IdTable select(Keep&& keep, std::size_t room) const {
    std::size_t capacity = 8;
    while (capacity / 4 * 3 < room) {
      capacity *= 2;
    }
    IdTable kept;
    kept.entries_ = std::vector<Entry>(capacity);
    for (const Entry& entry : entries_) {
      if (entry.id != 0 && keep(entry.tag, entry.id)) {
        kept.insert(entry.tag, entry.id);
      }
    }
    return kept;
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const Entry& entry : entries_) {
      if (entry.id != 0) {
        visit(entry.tag, entry.id);
      }
    }
  }

 private:
  struct Entry {
    std::uint32_t tag = 0;
    Id id = 0;
  };

  std::size_t home(std::uint32_t tag) const { return std::uint64_t{tag} * entries_.size() >> 32U; }
  std::size_t after(std::size_t at) const { return (at + 1) & (entries_.size() - 1); }

  std::vector<Entry> entries_;
  std::size_t size_ = 0;
};

}  // namespace pleach::detail

// A hash table of 32-bit ids, eight bytes an entry. It holds no keys: each id is filed under a
// 32-bit tag, and the caller confirms a match.
#pragma once

#include <pleach/reflect/detail/config.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace pleach::detail {

// Zero stands for none.
using Id = std::uint32_t;

class IdTable {
 public:
  std::size_t size() const { return size_; }

  template <class Confirm>
  Id find(std::uint32_t tag, Confirm&& confirm) const {
    if (size_ == 0) {
      return 0;
    }
    for (std::size_t at = home(tag); entries_[at].id != 0; at = after(at)) {
      if (entries_[at].tag == tag && confirm(entries_[at].id)) {
        return entries_[at].id;
      }
    }
    return 0;
  }

  // After this, one `insert` cannot fail.
  void make_room() {
    if (size_ >= entries_.size() / 4 * 3) {
      retain_if([](std::uint32_t, Id) { return true; }, size_ + 1);
    }
  }

  void insert(std::uint32_t tag, Id id) noexcept {
    std::size_t at = home(tag);
    while (entries_[at].id != 0) {
      at = after(at);
    }
    entries_[at] = {tag, id};
    ++size_;
  }

  // Later entries move back into the gap, so the table needs no tombstones.
  void erase(std::uint32_t tag, Id id) noexcept {
    std::size_t gap = home(tag);
    while (entries_[gap].id != id) {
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
      retain_if([](std::uint32_t, Id) { return true; }, 2 * size_);
    }
  }

  // Keeps the entries that `keep(tag, id)` accepts, at most `room`, in a table sized for that many.
  template <class Keep>
  void retain_if(Keep&& keep, std::size_t room) {
    std::size_t capacity = 8;
    while (capacity / 4 * 3 < room) {
      capacity *= 2;
    }
    const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(capacity));
    size_ = 0;
    for (const Entry& entry : old) {
      if (entry.id != 0 && keep(entry.tag, entry.id)) {
        insert(entry.tag, entry.id);
      }
    }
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

// Facts that are derived from a node when first needed, and freed with it. A node's notes are a
// list that only grows, by a releasing compare-and-swap. Two threads may note the same fact; either
// will do.
#pragma once

#include <pleach/node/detail/store/interner.hpp>

#include <span>

namespace pleach::detail {

inline Arena& arena_of(const Node& node) { return Interner::of(*node.kind->store).arena(); }

// What has been noted on a node so far.
class Notes {
 public:
  explicit Notes(const Node& node) {
    if (const NoteList* const list = arena_of(node).find_notes(node)) {
      list_ = list->load(std::memory_order_acquire);
    }
  }

  bool has_flag(unsigned flag) const { return (list_ & flag) != 0; }

  template <class Fact>
  const Fact* find(int topic) const {
    for (const Note* note = first_note(list_); note != nullptr; note = note->next) {
      if (note->topic == topic) {
        return std::launder(reinterpret_cast<const Fact*>(note + 1));
      }
    }
    return nullptr;
  }

 private:
  std::uintptr_t list_ = 0;
};

// A fact of one bit, 1 or 2, which needs no allocation.
inline void set_flag(const Node& node, unsigned flag) {
  arena_of(node).notes(node).fetch_or(flag, std::memory_order_acq_rel);
}

// The note holds `fact`, and directly after it a copy of `tail`.
template <class Fact, class Element = std::byte>
void add_note(const Node& node, int topic, const Fact& fact, std::span<const Element> tail = {}) {
  static_assert(std::is_trivially_destructible_v<Fact> && alignof(Fact) <= alignof(Note) &&
                sizeof(Fact) % alignof(Element) == 0);
  NoteList& list = arena_of(node).notes(node);
  void* const memory = ::operator new(sizeof(Note) + sizeof(Fact) + tail.size_bytes());
  Note* const note = new (memory) Note{nullptr, topic};
  Fact* const held = new (note + 1) Fact{fact};
  std::uninitialized_copy(tail.begin(), tail.end(), reinterpret_cast<Element*>(held + 1));
  std::uintptr_t old = list.load(std::memory_order_acquire);
  do {
    note->next = first_note(old);
  } while (!list.compare_exchange_weak(
      old, reinterpret_cast<std::uintptr_t>(note) | (old & note_flags), std::memory_order_acq_rel));
}

}  // namespace pleach::detail

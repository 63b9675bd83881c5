// A map from short names, which it copies, so that a lookup need not touch the text that they came
// from. It keeps the order in which they were added.
#pragma once

#include <pleach/detail/id_table.hpp>
#include <pleach/detail/mix.hpp>
#include <pleach/syntax/detail/tokens.hpp>

#include <deque>
#include <string>

namespace pleach::detail::syntax {

template <class Value>
class NameTable {
 public:
  struct Entry {
    std::string name;
    Value value;
  };

  const std::deque<Entry>& entries() const { return entries_; }

  [[gnu::always_inline]] void prefetch(std::string_view name) const {
    table_.prefetch(tag_of(name));
  }

  const Value* find(std::string_view name) const {
    const Id found = find(name, tag_of(name));
    return found != 0 ? &entries_[found - 1].value : nullptr;
  }

  // It adds the name if that is new.
  Value& operator[](std::string_view name) {
    const std::uint32_t tag = tag_of(name);
    if (const Id found = find(name, tag); found != 0) {
      return entries_[found - 1].value;
    }
    table_.make_room();
    Entry& added = entries_.emplace_back(Entry{std::string{name}, {}});
    table_.insert(tag, static_cast<Id>(table_.size() + 1));
    return added.value;
  }

 private:
  static std::uint32_t tag_of(std::string_view name) {
    return static_cast<std::uint32_t>(mix_text(hash_seed, name));
  }

  Id find(std::string_view name, std::uint32_t tag) const {
    return table_.find(tag, [&](Id id) { return is_same_name(entries_[id - 1].name, name); });
  }

  std::deque<Entry> entries_;
  IdTable table_;
};

}  // namespace pleach::detail::syntax

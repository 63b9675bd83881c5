// Where cells live: pages under 32-bit ids, one input tag or query function a page, and an index
// from keys to ids for each. A cell never moves, so references to values stay good.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/query/detail/cell.hpp>
#include <pleach/query/detail/graph/page_supply.hpp>
#include <pleach/reflect/error.hpp>

#include <algorithm>
#include <new>
#include <vector>

namespace pleach::detail {

// The cells of one input tag or query function.
struct Table {
  const CellType* type;
  std::size_t position;  // among the engine's tables
  Table* earlier;        // the one before it
  PageSupply supply;
  IdMap numbered{};  // keys that are one small integer or one node
  IdTable hashed{};  // all others
  Id page = 0;       // the page being filled
  Id vacant = 0;     // the first slot to use again
  std::uint64_t runs = 0;
  std::int64_t nanoseconds = 0;
};

class Cells {
 public:
  Cells() { pages_.emplace_back(); }
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  ~Cells() {
    for_each([&](Id id, Cell& cell) { type(id).destroy(cell); });
    for (std::size_t i = 0; i != pages_.size(); ++i) {
      release(pages_[i]);
    }
    for (const Alias* alias : buckets_) {
      while (const Alias* const ended = alias) {
        alias = ended->next;
        delete ended;
      }
    }
    while (const Table* const table = last_table_) {
      last_table_ = table->earlier;
      delete table;
    }
  }

  Cell& operator[](Id id) const { return pages_[id / page_slots][id % page_slots]; }
  Place place(Id id) const { return {id, id != 0 ? &(*this)[id] : nullptr}; }
  const CellType& type(Id id) const { return *pages_[id / page_slots].type; }
  Table& table_of(Id id) const { return *pages_[id / page_slots].table; }
  const Table* last_table() const { return last_table_; }
  std::string describe(Id id) const { return describe_cell(type(id), (*this)[id]); }
  std::size_t size() const { return size_; }

  // Threads may look while one adds a table.
  Table* find_table(const CellType& type) noexcept {
    const Alias* alias = __atomic_load_n(&bucket(type), __ATOMIC_ACQUIRE);
    while (alias != nullptr && alias->type != &type) {
      alias = alias->next;
    }
    return alias != nullptr ? alias->table : nullptr;
  }

  Table& table(const CellType& type) {
    Table* const found = find_table(type);
    return found != nullptr ? *found : add_table(type);
  }

  // Whether `claim` would move nothing that finding a cell looks at.
  bool has_room(const Table& table, std::uint32_t key, bool is_numbered) const {
    return (is_numbered ? table.numbered.has_room(key) : table.hashed.has_room()) &&
           (table.vacant != 0 || pages_[table.page].used != pages_[table.page].capacity);
  }

  // A cell is added in three steps. This makes room for it, in its page and its index, and if it
  // throws, it has changed nothing. The caller constructs the cell, and then calls `file`, or if
  // that threw, `vacate`.
  [[gnu::always_inline]] Slot claim(Table& table, std::uint32_t key, bool is_numbered) {
    is_numbered ? table.numbered.make_room(key) : table.hashed.make_room();
    if (const Id id = table.vacant; id != 0) {
      table.vacant = (*this)[id].reads;
      return {id, &(*this)[id]};
    }
    if (pages_[table.page].used == pages_[table.page].capacity) {
      table.page = add_page(table);
    }
    Page& page = pages_[table.page];
    const Id slot = page.used++;
    return {table.page * page_slots + slot, page.memory + std::size_t{slot} * page.stride};
  }

  [[gnu::always_inline]] void file(Table& table, Filing filing) noexcept {
    filing.is_numbered ? table.numbered.insert(filing.key, filing.id)
                       : table.hashed.insert(filing.key, filing.id);
    ++size_;
  }

  void vacate(Id id, void* slot) noexcept {
    (new (slot) Cell{State::vacant})->reads = std::exchange(table_of(id).vacant, id);
  }

  // `visit` may remove the cell that it is given, and must add none.
  template <class Visit>
  void for_each(Visit&& visit) const {
    const auto count = static_cast<Id>(pages_.size());
    for (Id index = 0; index != count; ++index) {
      const Page page = pages_[index];
      for (Id slot = 0; slot != page.used; ++slot) {
        if (Cell& cell = page[slot]; cell.state() != State::vacant) {
          visit(index * page_slots + slot, cell);
        }
      }
    }
  }

  // A cell leaves its index first, and is then removed.
  void unfile(const Filing& filing) noexcept {
    Table& table = table_of(filing.id);
    filing.is_numbered ? table.numbered.erase(filing.key, filing.id)
                       : table.hashed.erase(filing.key, filing.id);
  }

  template <class Drop>
  void unfile_if(Drop&& drop) noexcept {
    for (Table* table = last_table_; table != nullptr; table = table->earlier) {
      table->numbered.erase_if(drop);
      table->hashed.erase_if(drop);
    }
  }

  void remove(Id id) noexcept {
    Cell& cell = (*this)[id];
    type(id).destroy(cell);
    vacate(id, &cell);
    --size_;
  }

  // Frees the pages that are empty. The lowest slots are then filled first, so that more empty.
  void shrink() {
    for (Table* table = last_table_; table != nullptr; table = table->earlier) {
      table->vacant = 0;
    }
    for (auto index = static_cast<Id>(pages_.size()); index-- != 0;) {
      if (pages_[index].memory != nullptr) {
        shrink_page(index);
      }
    }
    for (Table* table = last_table_; table != nullptr; table = table->earlier) {
      table->numbered.shrink();
      table->hashed.shrink();
    }
  }

 private:
  static constexpr Id page_slots = 256;
  static constexpr std::size_t page_bytes = std::size_t{64} << 10U;  // unless one cell needs more

  struct Page {
    std::byte* memory = nullptr;
    const CellType* type = nullptr;
    Table* table = nullptr;
    std::uint32_t stride = 0;  // or the next free page
    std::uint16_t used = 0;
    std::uint16_t capacity = 0;

    Cell& operator[](Id slot) const {
      return *std::launder(reinterpret_cast<Cell*>(memory + std::size_t{slot} * stride));
    }
  };

  // Each shared library may have its own copy of a type, and all lead to one table.
  struct Alias {
    const CellType* type;
    Table* table;
    const Alias* next;
  };

  static std::size_t slots_in_page(const CellType& type) {
    return std::min(std::max(page_bytes / type.size, std::size_t{1}), std::size_t{page_slots});
  }

  static void release(const Page& page) noexcept {
    if (page.memory != nullptr) {
      page.table->supply.give_back(page.memory);
    }
  }

  void shrink_page(Id index) noexcept {
    Page& page = pages_[index];
    const Id first_vacant = page.table->vacant;
    bool is_empty = true;
    for (Id slot = page.used; slot-- != 0;) {
      if (page[slot].state() == State::vacant) {
        vacate(index * page_slots + slot, &page[slot]);
      } else {
        is_empty = false;
      }
    }
    if (is_empty) {
      page.table->vacant = first_vacant;
      page.table->page = page.table->page == index ? 0 : page.table->page;
      release(page);
      page = {.stride = std::exchange(free_page_, index)};
    }
  }

  const Alias*& bucket(const CellType& type) noexcept {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    return buckets_[std::uint64_t{reinterpret_cast<std::uintptr_t>(&type)} * golden >> 56U];
  }

  [[gnu::noinline]] Table& add_table(const CellType& type) {
    Table* table = last_table_;
    while (table != nullptr && *table->type != type) {
      table = table->earlier;
    }
    if (table == nullptr) {
      const std::size_t position = last_table_ != nullptr ? last_table_->position + 1 : 0;
      const PageSupply supply{slots_in_page(type) * type.size, type.alignment};
      table = last_table_ = new Table{&type, position, last_table_, supply};
    }
    const Alias* const added = new Alias{&type, table, bucket(type)};
    __atomic_store_n(&bucket(type), added, __ATOMIC_RELEASE);
    return *table;
  }

  [[gnu::noinline]] Id add_page(Table& table) {
    if (free_page_ == 0) {
      if (pages_.size() == (std::size_t{1} << 32U) / page_slots) {
        throw LimitError{"an engine holds at most 2^32 inputs and results; use several"};
      }
      pages_.emplace_back();
      free_page_ = static_cast<Id>(pages_.size() - 1);
    }
    const CellType& type = *table.type;
    const std::size_t capacity = slots_in_page(type);
    void* const memory = table.supply.take();
    const Id index = std::exchange(free_page_, pages_[free_page_].stride);
    pages_[index] = {
        static_cast<std::byte*>(memory),       &type, &table,
        static_cast<std::uint32_t>(type.size), 0,     static_cast<std::uint16_t>(capacity)};
    return index;
  }

  std::vector<Page> pages_;      // Page 0 is always full, and holds nothing.
  Table* last_table_ = nullptr;  // owned, with all before it
  std::size_t size_ = 0;
  Id free_page_ = 0;
  const Alias* buckets_[256] = {};  // owned; by the type's address
};

// Whether a query's last run gave a value, which the budget took.
inline bool is_dropped(const Cells& cells, Id id) {
  return cells.type(id).sized && static_cast<const SizedCell&>(cells[id]).dropped;
}

}  // namespace pleach::detail

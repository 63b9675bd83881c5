// Where cells live: pages under 32-bit ids, one input tag or query function a page, and an index
// from keys to ids for each. A cell never moves, so references to values stay good.
#pragma once

#include <pleach/detail/buffer.hpp>
#include <pleach/detail/id_map.hpp>
#include <pleach/query/detail/graph/cell.hpp>
#include <pleach/reflect/error.hpp>

namespace pleach::detail {

// The cells of one input tag or query function.
struct Table {
  const CellType* type;
  std::size_t position;  // among the engine's tables
  IdMap numbered{};      // keys that are one small integer or one node
  IdTable hashed{};      // all others
  Id page = 0;           // the page being filled
  Id vacant = 0;         // the first slot to use again
  std::uint64_t runs = 0;
  std::int64_t nanoseconds = 0;
};

// Where a cell is in its table's index.
struct Filing {
  Id id;
  std::uint32_t key;
  bool is_numbered;
};

class Cells {
 public:
  Cells() {
    pages_.push_back({});
    set_slots(16);
  }
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  ~Cells() {
    for_each([&](Id id, Cell& cell) { type(id).destroy(cell); });
    for (const Page& page : pages_) {
      release(page);
    }
    for (const Table* const table : tables_) {
      delete table;
    }
  }

  Cell& operator[](Id id) const { return pages_[id / page_slots][id % page_slots]; }
  const CellType& type(Id id) const { return *pages_[id / page_slots].type; }
  Table& table_of(Id id) const { return *pages_[id / page_slots].table; }
  const Buffer<Table*>& tables() const { return tables_; }
  std::string describe(Id id) const { return describe_cell(type(id), (*this)[id]); }
  std::size_t size() const { return size_; }

  Table& table(const CellType& type) {
    const Slot& slot = find_slot(type);
    return slot.type != nullptr ? *slot.table : add_table(type);
  }

  // Adds the cell that `construct` makes at the address it is given.
  template <class Construct>
  Id add(Table& table, Construct&& construct) {
    if (table.vacant != 0) {
      return refill(table, construct);
    }
    if (pages_[table.page].used == pages_[table.page].capacity) {
      table.page = add_page(table);
    }
    Page& page = pages_[table.page];
    construct(page.memory + std::size_t{page.used} * page.stride);
    ++size_;
    return table.page * page_slots + page.used++;
  }

  // `visit` may remove the cell that it is given, and must add none.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (Id page = 0; page != pages_.size(); ++page) {
      for (Id slot = 0; slot != pages_[page].used; ++slot) {
        if (Cell& cell = pages_[page][slot]; cell.state() != State::vacant) {
          visit(page * page_slots + slot, cell);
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
    for (Table* const table : tables_) {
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
    for (Table* const table : tables_) {
      table->vacant = 0;
    }
    for (auto index = static_cast<Id>(pages_.size()); index-- != 0;) {
      if (pages_[index].memory != nullptr) {
        shrink_page(index);
      }
    }
    for (Table* const table : tables_) {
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

  struct Slot {
    const CellType* type = nullptr;
    Table* table = nullptr;
  };

  static void release(const Page& page) noexcept {
    if (page.memory != nullptr) {
      ::operator delete (page.memory, std::align_val_t{page.type->alignment});
    }
  }

  void vacate(Id id, void* slot) noexcept {
    (new (slot) Cell{State::vacant})->reads = std::exchange(table_of(id).vacant, id);
  }

  template <class Construct>
  Id refill(Table& table, Construct& construct) {
    const Id id = table.vacant;
    Cell* const slot = &(*this)[id];
    table.vacant = slot->reads;
    try {
      construct(slot);
    } catch (...) {
      vacate(id, slot);
      throw;
    }
    ++size_;
    return id;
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

  Slot& find_slot(const CellType& type) const noexcept {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    for (std::size_t at = reinterpret_cast<std::uintptr_t>(&type) * golden >> 32U;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.type == &type || slot.type == nullptr) {
        return slot;
      }
    }
  }

  void set_slots(std::size_t count) {
    Buffer<Slot> other;
    while (other.size() != count) {
      other.push_back({});
    }
    slots_.swap(other);
    for (const Slot& slot : other) {
      if (slot.type != nullptr) {
        find_slot(*slot.type) = slot;
      }
    }
  }

  [[gnu::noinline]] Table& add_table(const CellType& type) {
    if (2 * (slots_used_ + 1) > slots_.size()) {
      set_slots(2 * slots_.size());
    }
    std::size_t position = 0;
    while (position != tables_.size() && *tables_[position]->type != type) {
      ++position;
    }
    if (position == tables_.size()) {
      tables_.make_room();
      tables_.push_back(new Table{&type, position});
    }
    find_slot(type) = {&type, tables_[position]};
    ++slots_used_;
    return *tables_[position];
  }

  [[gnu::noinline]] Id add_page(Table& table) {
    if (free_page_ == 0) {
      if (pages_.size() == (std::size_t{1} << 32U) / page_slots) {
        throw LimitError{"an engine holds at most 2^32 inputs and results; use several"};
      }
      pages_.push_back({});
      free_page_ = static_cast<Id>(pages_.size() - 1);
    }
    const CellType& type = *table.type;
    const std::size_t capacity =
        std::min(std::max(page_bytes / type.size, std::size_t{1}), std::size_t{page_slots});
    void* const memory = ::operator new (capacity* type.size, std::align_val_t{type.alignment});
    const Id index = std::exchange(free_page_, pages_[free_page_].stride);
    pages_[index] = {
        static_cast<std::byte*>(memory),       &type, &table,
        static_cast<std::uint32_t>(type.size), 0,     static_cast<std::uint16_t>(capacity)};
    return index;
  }

  Buffer<Page> pages_;  // Page 0 is always full, and holds nothing.
  Buffer<Slot> slots_;  // open addressing, by the type's address
  std::size_t slots_used_ = 0;
  Buffer<Table*> tables_;  // owned
  std::size_t size_ = 0;
  Id free_page_ = 0;
};

}  // namespace pleach::detail

// The typed side of a cell: its keys and value, and how to find it by its keys.
#pragma once

#include <pleach/node/detail/derive/handles.hpp>
#include <pleach/query/detail/facade.hpp>
#include <pleach/query/detail/sizes.hpp>
#include <pleach/query/detail/views.hpp>
#include <pleach/reflect/equal.hpp>
#include <pleach/reflect/hash.hpp>
#include <pleach/reflect/text.hpp>

#include <memory>
#include <tuple>

namespace pleach::detail {

// Converts an argument as a call would. A warning from here could not tell a literal that fits from
// one that does not, so warnings are left to typed_calls.hpp.
template <class Key, class Argument>
decltype(auto) convert(Argument&& argument) {
  if constexpr (std::is_arithmetic_v<Key> && std::is_arithmetic_v<std::remove_cvref_t<Argument>>) {
    return static_cast<Key>(argument);
  } else {
    return std::forward<Argument>(argument);
  }
}

inline constexpr std::uint64_t unnumbered = std::uint64_t{1} << 32U;

// A key's number, if it has one that no other key has: a small integer, or a node's id. Otherwise
// it is `unnumbered` or more. A cell keeps its node alive, so the id is not reused while the cell
// can be found.
template <class... Keys>
std::uint64_t number_of(const Worker&, const Keys&...) {
  return sizeof...(Keys) == 0 ? 0 : unnumbered;
}

template <class Key>
requires(shape_of<Key> == Shape::integer && sizeof(Key) <= 8) std::uint64_t
    number_of(const Worker&, const Key& key) {
  return static_cast<std::uint64_t>(key);
}

template <class... Ts>
std::uint64_t number_of(const Worker& worker, const Ref<Ts...>& key) {
  const Node* const node = Access::node(key);
  return node != nullptr && is_native(worker, *node) ? node->id : unnumbered;
}

enum class IfAbsent { add, skip };

template <class Header, class V, class... Keys>
struct Entry : Header {
  using Value = V;
  using KeyTuple = std::tuple<Keys...>;
  using Header::has_value;
  using Header::set_has_value;

  static constexpr bool sized = std::is_same_v<Header, SizedCell>;

  template <class... Arguments>
  static constexpr bool takes = std::is_invocable_v<void(const Keys&...), Arguments...>;

  [[no_unique_address]] KeyTuple keys;
  union {
    Value value;  // alive while `has_value`
  };

  explicit Entry(State initial, const Keys&... given) : Header{initial}, keys{given...} {}
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() { drop_value(*this); }

  // What the old value's views refer to may be gone, so such a value counts as changed.
  bool holds([[maybe_unused]] const Value& other) const {
    if constexpr (ComparesThroughView<Value>) {
      return false;
    } else {
      return has_value() && detail::equal_values(value, other);
    }
  }

  void store(Value&& fresh) {
    if constexpr (!std::is_trivially_copyable_v<Value>) {
      drop_value(*this);
    }
    std::construct_at(std::addressof(value), std::move(fresh));
    if (!has_value()) {
      set_has_value(true);
    }
  }

  static void drop_value(Cell& cell) noexcept {
    if (cell.has_value()) {
      cell.set_has_value(false);
      static_cast<Entry&>(cell).value.~Value();
    }
  }

  static void* take_value(Cell& cell) {
    void* const box = new Box{std::move(static_cast<Entry&>(cell).value)};
    drop_value(cell);
    return box;
  }

  static bool put_value(Cell& cell, void* box) noexcept {
    try {
      static_cast<Entry&>(cell).store(std::move(static_cast<Box*>(box)->value));
    } catch (...) {
      // The cell is left without a value, which the caller is told.
    }
    drop_box(box);
    return cell.has_value();
  }

  static void drop_box(void* box) noexcept { delete static_cast<Box*>(box); }

  static bool holds_boxed(const Cell& cell, const void* box) {
    const Entry& entry = static_cast<const Entry&>(cell);
    return cell.has_value() &&
           entry.holds(box != nullptr ? static_cast<const Box*>(box)->value : entry.value);
  }

  static Cell* copy_keys(const Cell& cell, void* room) {
    return new (room) Entry{static_cast<const Entry&>(cell).keys};
  }

  static void destroy(Cell& cell) noexcept { static_cast<Entry&>(cell).~Entry(); }

  static AnyValue keys_of(const Cell& cell) {
    return {&FormOf<KeyTuple, ForText>::form, &static_cast<const Entry&>(cell).keys};
  }

  static bool has_keys(const Cell& cell, const Keys&... wanted) {
    return equal_keys(static_cast<const Entry&>(cell).keys, std::index_sequence_for<Keys...>{},
                      wanted...);
  }

  // The cell with these keys. One that is added has no value.
  template <IfAbsent Absent>
  [[gnu::noinline]] static Place find(Worker& worker, const CellType& type, const Keys&... wanted) {
    const auto is_wanted = [&](const Cell& cell) { return has_keys(cell, wanted...); };
    Table* const table = own_table(worker, type);
    const std::uint64_t number = detail::number_of(worker, wanted...);
    const bool is_numbered = number < unnumbered;
    const std::uint32_t key = is_numbered ? static_cast<std::uint32_t>(number) : tag(wanted...);
    if (table == nullptr) [[unlikely]] {
      return find_among_threads<Absent>(worker, type, key, is_numbered, wanted...);
    }
    const Place found = is_numbered ? find_numbered(worker, *table, key)
                                    : find_hashed(worker, *table, key, is_wanted);
    if (found.id != 0) {
      return found;
    }
    (require_native(worker, type, wanted), ...);
    if constexpr (Absent == IfAbsent::add) {
      const Slot slot = claim_slot(worker, *table, key, is_numbered);
      Entry* added = nullptr;
      try {
        added = new (slot.memory) Entry{first_state(type), wanted...};
      } catch (...) {
        vacate_slot(worker, slot);
        throw;
      }
      file_cell(worker, *table, {slot.id, key, is_numbered});
      return {slot.id, added};
    } else {
      return found;
    }
  }

 private:
  explicit Entry(const KeyTuple& copied) : Header{State::clean}, keys(copied) {}

  struct Box {
    explicit Box(Value&& moved) : value(std::move(moved)) {}
    Value value;
  };

  static State first_state(const CellType& type) {
    return type.is_input() ? State::clean : State::dirty;
  }

  template <IfAbsent Absent>
  [[gnu::noinline]] static Place find_among_threads(Worker& worker, const CellType& type,
                                                    std::uint32_t key, bool is_numbered,
                                                    const Keys&... wanted) {
    const auto is_wanted = [&](const Cell& cell) { return has_keys(cell, wanted...); };
    const Place found = find_shared(worker, type, key, is_numbered, is_wanted);
    if (found.id == 0) {
      (require_native(worker, type, wanted), ...);
      if constexpr (Absent == IfAbsent::add) {
        return add_shared(worker, type, key, is_numbered, is_wanted, [&](void* room) {
          new (room) Entry{first_state(type), wanted...};
        });
      }
    }
    return found;
  }

  template <class Key>
  static void require_native(const Worker& worker, const CellType& type, const Key& key) {
    const auto check = [&]<class Held>(const Held& held) {
      const Node* node = nullptr;
      if constexpr (Chunked<Held>) {
        node = Access::node(Held::root_of(held));
      } else {
        node = Access::node(held);
      }
      if (node != nullptr && !is_native(worker, *node)) {
        refuse_foreign(type, to_text(held));
      }
    };
    if constexpr (holds_collection<Key>) {
      detail::for_each_held(key, false, check);
    } else {
      detail::for_each_handle(key, false, check);
    }
  }

  template <std::size_t... I>
  static bool equal_keys([[maybe_unused]] const KeyTuple& held, std::index_sequence<I...>,
                         const Keys&... wanted) {
    return (detail::equal_values(std::get<I>(held), wanted) && ...);
  }

  static std::uint32_t tag(const Keys&... given) {
    std::uint64_t state = hash_seed;
    ((state = detail::hash_into(state, given)), ...);
    return static_cast<std::uint32_t>(state >> 32U);
  }
};

}  // namespace pleach::detail

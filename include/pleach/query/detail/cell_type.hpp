// Generates the table of functions for an input tag or a query function.
#pragma once

#include <pleach/node/match.hpp>
#include <pleach/query/detail/entry.hpp>
#include <pleach/query/input.hpp>

namespace pleach::detail {

inline Worker& worker_of(Query& query);

template <class Header, class Value, class... Keys>
struct Signature {
  static constexpr bool returns_value = std::is_object_v<Value>;
  static constexpr bool keys_are_const =
      (std::is_convertible_v<const std::remove_cvref_t<Keys>&, Keys> && ...);

  // A faulty signature still has an entry, so that the only error is the one that explains it.
  using Entry =
      detail::Entry<Header, std::conditional_t<std::is_void_v<Value>, int, std::decay_t<Value>>,
                    std::remove_cvref_t<Keys>...>;

  static constexpr std::size_t key_count = sizeof...(Keys);
  using KeyList = List<std::remove_cvref_t<Keys>...>;
  using KeyAndValueList = List<std::remove_cvref_t<Keys>..., typename Entry::Value>;

  template <std::size_t Count, std::size_t I>
  using Key = const std::tuple_element_t<
      I, std::enable_if_t<Count == key_count, std::tuple<std::remove_cvref_t<Keys>...>>>&;

  static constexpr CellType type_with(std::string (*name)(), const TypeId& (*id)(),
                                      const void* (*function)(), void (*run)(Cell&, Query&),
                                      const CycleRules* on_cycle = nullptr) {
    return {sizeof(Entry),
            alignof(Entry),
            name,
            Entry::keys_of,
            Entry::drop_value,
            Entry::destroy,
            Entry::copy_keys,
            Entry::take_value,
            Entry::put_value,
            Entry::drop_box,
            Entry::holds_boxed,
            id,
            function,
            run,
            Entry::sized,
            Purpose::shown,
            on_cycle};
  }

  static constexpr CellType hidden_type(Purpose purpose, std::string (*name)(),
                                        const TypeId& (*id)()) {
    CellType type = type_with(name, id, nullptr, nullptr);
    type.purpose = purpose;
    return type;
  }

  // Takes the value that the running query has returned. Like `locate`, it is never inlined, to
  // keep the frames of recursive queries small.
  [[gnu::noinline]] static void keep(Worker& worker, Entry& entry, typename Entry::Value& value) {
    // With threads, `end_run` takes the engine's lock. Only the budget could touch the old value.
    if constexpr (Entry::sized) {
      end_run(worker);
      if (entry.holds(value)) {
        return;
      }
      const std::size_t bytes = detail::reported_size(value);
      detail::will_store(worker, entry);
      entry.store(std::move(value));
      stored_sized(worker, entry, bytes);
    } else {
      const bool is_same = entry.holds(value);
      end_run(worker);
      if (is_same) {
        return;
      }
      detail::will_store(worker, entry);
      entry.store(std::move(value));
    }
  }

  // A cell that is in no table, for an error to describe.
  static Entry blank(const auto&... keys) {
    return Entry{State::clean, detail::convert<std::remove_cvref_t<Keys>>(keys)...};
  }

  // The cell with these keys, or none if it is absent and skipped.
  template <IfAbsent Absent>
  [[gnu::noinline]] static Place locate(Worker& worker, const CellType& type,
                                        const std::remove_cvref_t<Keys>&... keys) {
    if constexpr (is_supported<typename Entry::KeyTuple>) {
      (warn_of_views<typename Entry::Value>(), ..., warn_of_views<std::remove_cvref_t<Keys>>());
      // A query mostly reads what its last run did, and then no index need be looked at.
      if (const Place due = due_read(worker, type);
          due.cell != nullptr && Entry::has_keys(*due.cell, keys...)) {
        pass_due_read(worker);
        return due;
      }
      return Entry::template find<Absent>(worker, type, keys...);
    } else {
      return {sizeof(Reject<typename Entry::KeyTuple>), nullptr};
    }
  }

  template <IfAbsent Absent = IfAbsent::add, class... Arguments>
  static Place locate_converting(Worker& worker, const CellType& type, Arguments&&... arguments) {
    static_assert(returns_value,
                  "pleach: a query or input has a value, not void or a reference; return a copy");
    static_assert(
        keys_are_const,
        "pleach: the engine keeps each key unchanged; take it by value or const reference");
    constexpr bool fit = Entry::template takes<Arguments...>;
    static_assert(fit,
                  "pleach: these arguments do not fit the keys of the query or input; pass "
                  "one for each key, in order");
    if constexpr (fit) {
      return locate<Absent>(
          worker, type,
          detail::convert<std::remove_cvref_t<Keys>>(std::forward<Arguments>(arguments))...);
    } else {
      return {};
    }
  }
};

template <class Value, class... Keys>
Signature<std::conditional_t<is_sized<std::decay_t<Value>>, SizedCell, Cell>, Value, Keys...>
    signature(Value (*)(Query&, Keys...));
template <class Value, class... Keys>
Signature<Cell, Value, Keys...> signature(const Input<Value(Keys...)>*);

template <class Tag>
concept InputTag = requires(const Tag* tag) {
  detail::signature(tag);
};

template <auto F>
concept QueryFunction = std::is_function_v<std::remove_pointer_t<decltype(F)>> && requires {
  detail::signature(F);
};

template <class Tag>
struct InputOf : decltype(detail::signature(static_cast<Tag*>(nullptr))) {
  using Entry = typename InputOf::Entry;

  static std::string name() { return short_name(typeid(Tag)); }

  static constexpr CellType type = InputOf::type_with(name, type_id<Tag>, nullptr, nullptr);
};

template <class Tag>
using InputValue = typename InputOf<Tag>::Entry::Value;

// The compiler ends this function's name with "F = eval]" or "F = &eval]".
template <auto F>
const char* spelled() {
  return __PRETTY_FUNCTION__;
}

PLEACH_DETAIL_DECLARE std::string function_name(const char* spelled);

// cycles.hpp specialises this for each query that has an `OnCycle`.
template <auto F>
struct Evaluation {
  static constexpr const CycleRules* on_cycle = nullptr;

  template <class Entry, std::size_t... I>
  static auto of(Query& query, [[maybe_unused]] const Entry& entry, std::index_sequence<I...>) {
    return F(query, std::get<I>(entry.keys)...);
  }
};

template <auto F>
struct QueryOf : decltype(detail::signature(F)) {
  using Entry = typename QueryOf::Entry;

  static std::string name() { return function_name(spelled<F>()); }
  static const void* address() { return reinterpret_cast<const void*>(F); }

  static void run(Cell& cell, Query& query) {
    if constexpr (QueryOf::returns_value && QueryOf::keys_are_const) {
      Entry& entry = static_cast<Entry&>(cell);
      auto value = Evaluation<F>::of(query, entry, std::make_index_sequence<QueryOf::key_count>{});
      QueryOf::keep(worker_of(query), entry, value);
    }
  }

  static constexpr CellType type =
      QueryOf::type_with(name, type_id<decltype(F)>, address, run, Evaluation<F>::on_cycle);
};

template <auto F>
requires QueryFunction<F>
using QueryValue = typename QueryOf<F>::Entry::Value;

template <auto F>
Unmatched reject_query() {
  static_assert(QueryFunction<F>,
                "pleach: a query is a plain function whose first parameter is pleach::Query&; "
                "write Value f(pleach::Query&, keys...)");
  return {};
}

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/cell_type.hpp>
#endif

#pragma once

#include <pleach/query/call.hpp>
#include <pleach/query/hold.hpp>
#include <pleach/query/query.hpp>

namespace pleach {

/// Holds inputs and the results of queries over them, and keeps their keys and values alive. One
/// thread at a time uses an engine; many engines can share a factory. While a query runs, all that
/// would change the engine throws `Error`, as does `get`: a query has its `Query&` for that.
class Engine {
 public:
  /// An engine with a factory of its own.
  Engine() : own_factory_{std::make_unique<Factory>()}, query_{*own_factory_} {}

  /// An engine for the nodes of `factory`, which must outlive every use of it.
  explicit Engine(Factory& factory) : query_{factory} {}

  /// `set<Tag>(keys..., value)` sets an input, in O(1). Setting an equal value does nothing. If it
  /// throws, the input is as it was; or unset, if the value's move constructor threw.
  template <detail::InputTag Tag, class... Arguments>
  void set(Arguments&&... arguments) {
    assign<Tag>(std::forward<Arguments>(arguments)...);
  }

  /// The same for a value in braces, as in `set<Sizes>("a", {1, 2})`, after at most two keys.
  template <detail::InputTag Tag, class Value = detail::InputValue<Tag>>
  void set(Value&& value) {
    assign<Tag>(std::forward<Value>(value));
  }
  template <detail::InputTag Tag, class Key, class Value = detail::InputValue<Tag>>
  void set(Key&& key, Value&& value) {
    assign<Tag>(std::forward<Key>(key), std::forward<Value>(value));
  }
  template <detail::InputTag Tag, class First, class Second, class Value = detail::InputValue<Tag>>
  void set(First&& first, Second&& second, Value&& value) {
    assign<Tag>(std::forward<First>(first), std::forward<Second>(second),
                std::forward<Value>(value));
  }

  /// Unsets an input, if it is set.
  template <detail::InputTag Tag, class... Keys>
  void erase(Keys&&... keys) {
    using Of = detail::InputOf<Tag>;
    const detail::Id id = locate<Of, detail::IfAbsent::skip>("erase", std::forward<Keys>(keys)...);
    if (id != 0 && runtime().cells[id].has_value) {
      runtime().will_write(id);
      Of::Entry::drop_value(runtime().cells[id]);
    }
  }

  /// A copy of the value of the query `F`. After writes, it visits only the cached queries that
  /// depend on them, and runs only those that are needed and have read something that changed.
  /// Throws what `F` throws, `CycleError`, or `LimitError`, and stays usable.
  template <auto F, class... Keys>
  requires detail::QueryFunction<F>
  typename detail::QueryOf<F>::Entry::Value get(Keys&&... keys) {
    const detail::Id id = locate<detail::QueryOf<F>>("get", std::forward<Keys>(keys)...);
    auto& entry = static_cast<typename detail::QueryOf<F>::Entry&>(runtime().cells[id]);
    if constexpr (detail::QueryOf<F>::Entry::sized) {
      const detail::OutermostLoan loan{runtime().budget, id};
      runtime().get(id, entry);
      return copy_value(entry);
    } else {
      runtime().get(id, entry);
      return copy_value(entry);
    }
  }

  /// A copy of the value of an input. Throws `MissingInput` if it is not set.
  template <detail::InputTag Tag, class... Keys>
  detail::InputValue<Tag> get(Keys&&... keys) {
    using Of = detail::InputOf<Tag>;
    const detail::Id id = locate<Of, detail::IfAbsent::skip>("get", keys...);
    if (id == 0 || !runtime().cells[id].has_value) {
      Query::throw_missing(Of::type, Of::blank(keys...));
    }
    return copy_value(static_cast<const typename Of::Entry&>(runtime().cells[id]));
  }

  /// Makes `object` the one that `Query::service<T>()` returns. It must outlive its uses.
  template <class T>
  void provide(T& object) {
    runtime().require_idle("provide");
    const detail::TypeId& type = detail::type_id<std::remove_const_t<T>>();
    std::erase_if(query_.services_, [&](const auto& service) { return service.type == type; });
    query_.services_.push_back(
        {type, const_cast<std::remove_const_t<T>*>(std::addressof(object)), std::is_const_v<T>});
  }

  /// Calls `observer` each time that a query is about to run, in place of any earlier observer; an
  /// empty function removes it. If it throws, every running query fails, caught or not.
  void observe(std::function<void(const QueryCall&)> observer) {
    runtime().require_idle("observe");
    runtime().observer = nullptr;
    if (observer) {
      runtime().observer = [notify = std::move(observer)](const auto& type, const auto& cell) {
        notify(QueryCall{type, cell});
      };
    }
  }

  /// The work done so far. Subtract two readings for the work between them.
  Counters counters() const { return query_.runtime_.counters; }

  Limits limits() const { return query_.runtime_.limits; }
  void set_limits(const Limits& limits) {
    runtime().require_idle("set_limits");
    runtime().limits = limits;
  }

  /// Bounds `bytes_held`, from now on; at first there is no bound. Past it, the engine drops the
  /// least recently used values that no running query has read and no `Hold` keeps, and computes
  /// them again when they are asked for. A value counts if argument-dependent lookup finds a
  /// `std::size_t byte_size(const T&)` for it, or it is a vector or optional of such values.
  void set_budget(std::size_t bytes) {
    runtime().require_idle("set_budget");
    runtime().budget.set_limit(bytes);
  }

  /// The sum of the sizes that the values of queries report. Inputs are not counted. O(1).
  std::size_t bytes_held() const { return query_.runtime_.budget.bytes(); }

  /// Keeps the budget from dropping the value of the query `F`. It runs nothing. O(1).
  template <auto F, class... Keys>
  requires detail::QueryFunction<F>
  [[nodiscard]] Hold hold(Keys&&... keys) {
    static_assert(detail::QueryOf<F>::Entry::sized,
                  "pleach: this query's value reports no size, so it is never dropped and needs no "
                  "hold; to give it a size, declare byte_size beside its type");
    return {runtime(), locate<detail::QueryOf<F>>("hold", std::forward<Keys>(keys)...)};
  }

  /// How many inputs and queries it holds, each with its keys.
  std::size_t size() const { return query_.runtime_.cells.size(); }

  Factory& factory() const { return query_.factory(); }

 private:
  detail::Runtime& runtime() { return query_.runtime_; }

  template <class Of, detail::IfAbsent Absent = detail::IfAbsent::add, class... Keys>
  detail::Id locate(const char* action, Keys&&... keys) {
    runtime().require_idle(action);
    return Of::template locate_converting<Absent>(runtime(), Of::type, factory(),
                                                  std::forward<Keys>(keys)...);
  }

  template <class Entry>
  static typename Entry::Value copy_value(const Entry& entry) {
    constexpr bool copyable = std::is_copy_constructible_v<typename Entry::Value>;
    static_assert(copyable,
                  "pleach: an engine's get returns a copy, and this value cannot be copied; read "
                  "it from a query, or hold it in a std::shared_ptr<const T>");
    if constexpr (copyable) {
      return entry.value;
    } else {
      std::terminate();
    }
  }

  template <class Tag, class... Arguments>
  void assign(Arguments&&... arguments) {
    using Entry = typename detail::InputOf<Tag>::Entry;
    constexpr std::size_t keys = std::tuple_size_v<typename Entry::KeyTuple>;
    static_assert(sizeof...(Arguments) == keys + 1,
                  "pleach: set takes the input's keys and then its value");
    if constexpr (sizeof...(Arguments) == keys + 1) {
      write<Tag>(std::forward_as_tuple(std::forward<Arguments>(arguments)...),
                 std::make_index_sequence<keys>{});
    }
  }

  // One of a tuple of references, as it was passed.
  template <std::size_t I, class Arguments>
  static decltype(auto) take(Arguments& arguments) {
    return std::get<I>(std::move(arguments));
  }

  template <class Tag, class Arguments, std::size_t... I>
  void write(Arguments arguments, std::index_sequence<I...>) {
    using Entry = typename detail::InputOf<Tag>::Entry;
    using Value = typename Entry::Value;
    constexpr bool fit =
        std::is_convertible_v<std::tuple_element_t<sizeof...(I), Arguments>, Value>;
    static_assert(fit,
                  "pleach: the last argument of set does not convert to the input's value; pass "
                  "that type, with std::move if it cannot be copied");
    // The keys come first, because the value may be moved from one of them.
    const detail::Id id = locate<detail::InputOf<Tag>>("set", take<I>(arguments)...);
    if constexpr (fit) {
      Value value = detail::convert<Value>(take<sizeof...(I)>(arguments));
      if (auto& entry = static_cast<Entry&>(runtime().cells[id]); !entry.holds(value)) {
        runtime().will_write(id);
        entry.store(std::move(value));
      }
    }
  }

  std::unique_ptr<Factory> own_factory_;
  Query query_;
};

}  // namespace pleach

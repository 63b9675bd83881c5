#pragma once

#include <pleach/query/query.hpp>

namespace pleach {

class Scenario;
class World;

namespace detail {
inline Worker& worker_of(const World& world);
struct GetAll;
}  // namespace detail

/// Inputs, and the results of queries over them: an `Engine`, or one of its `Scenario`s. Without
/// `Threads`, one thread at a time uses an engine and its scenarios. A query uses only its
/// `Query&`. A call that breaks either rule throws `Error`.
class World {
 public:
  /// `set<Tag>(keys..., value)` sets an input, in O(1). Setting an equal value does nothing. If it
  /// throws, the input is as it was; or unset, if the value's move constructor threw.
  template <detail::InputTag Tag, class... Arguments>
  requires detail::KeysAndValue<Tag, Arguments...>
  void set(Arguments&&... arguments) {
    static_assert(sizeof...(Arguments) != 0,
                  "pleach: set takes the input's keys and then its value");
    if constexpr (sizeof...(Arguments) != 0) {
      using Keys = std::make_index_sequence<sizeof...(Arguments) - 1>;
      ValueLast<Keys, Arguments...>::template write<Tag>(*this,
                                                         static_cast<Arguments&&>(arguments)...);
    }
  }

  /// The same with no keys, for a value in braces or one that converts.
  template <detail::InputTag Tag, class...>
  void set(detail::InputValue<Tag>&& value) {
    write<Tag>(std::move(value));
  }

  /// Unsets an input, if it is set.
  template <detail::InputTag Tag, class... Keys>
  requires detail::InputKeys<Tag, Keys...>
  void erase(Keys&&... keys) {
    using Of = detail::InputOf<Tag>;
    const detail::Turn turn{worker(), "erase"};
    require_innermost("erase");
    const detail::Place place = locate<Of, detail::IfAbsent::skip>(std::forward<Keys>(keys)...);
    if (place.id != 0 && place.cell->has_value()) {
      detail::will_write(worker(), place);
      Of::Entry::drop_value(*place.cell);
    }
  }

  /// A copy of the value of the query `F`. After writes, it visits only the cached queries that
  /// depend on them, and runs only those that are needed and have read something that changed.
  /// Throws what `F` throws, `CycleError`, or `LimitError`, and stays usable.
  template <auto F, class... Keys>
  requires detail::QueryKeys<F, Keys...> detail::QueryValue<F> get(Keys&&... keys) {
    const detail::Visit visit{worker(), "get"};
    return settle<F>(visit.worker, Copy{}, std::forward<Keys>(keys)...);
  }

  /// The same, but any thread may stop it through a `std::stop_token`. It then throws `Cancelled`
  /// at the next read, run or step of re-checking; or, over 10,000 queries deep, once it has tried
  /// for as long as unwinding would take to return instead. The queries that finished are kept, so
  /// the next `get` carries on.
  template <auto F, detail::StopToken Token, class... Keys>
  requires detail::QueryKeys<F, Keys...> detail::QueryValue<F> get(Token stop, Keys&&... keys) {
    const detail::Visit visit{worker(), "get"};
    const detail::Stoppable stoppable{visit.worker, &stop, detail::ask_token<Token>};
    return settle<F>(visit.worker, Copy{}, std::forward<Keys>(keys)...);
  }

  /// Fails to compile, and says why `F` is not a query.
  template <auto F, class... Keys>
  requires(!detail::QueryFunction<F>) auto get(Keys&&...) { return detail::reject_query<F>(); }

  /// A copy of the value of an input. Throws `MissingInput` if it is not set.
  template <detail::InputTag Tag, class... Keys>
  requires detail::InputKeys<Tag, Keys...> detail::InputValue<Tag> get(Keys&&... keys) {
    using Of = detail::InputOf<Tag>;
    const detail::Visit visit{worker(), "get"};
    require_readable("get");
    const detail::Place place =
        Of::template locate_converting<detail::IfAbsent::skip>(visit.worker, Of::type, keys...);
    if (place.id == 0 || !place.cell->has_value()) {
      detail::throw_missing(Of::type, Of::blank(keys...), {});
    }
    return copy_value(static_cast<const typename Of::Entry&>(*place.cell));
  }

  /// Brings the query `F` up to date, as `get` does, and returns each `Diagnostic` that it and the
  /// queries under it emitted. A query's come once, after those of what it read, in the order read,
  /// whether it ran now or earlier. It visits only the queries that have some under them.
  template <class Diagnostic, auto F, class... Keys>
  requires detail::QueryKeys<F, Keys...> std::vector<Diagnostic> diagnostics(Keys&&... keys) {
    const detail::Visit visit{worker(), "diagnostics"};
    return gather<Diagnostic, F>(visit.worker, std::forward<Keys>(keys)...);
  }

  /// The same, but any thread may stop it, as it may a `get`.
  template <class Diagnostic, auto F, detail::StopToken Token, class... Keys>
  requires detail::QueryKeys<F, Keys...> std::vector<Diagnostic> diagnostics(Token stop,
                                                                             Keys&&... keys) {
    const detail::Visit visit{worker(), "diagnostics"};
    const detail::Stoppable stoppable{visit.worker, &stop, detail::ask_token<Token>};
    return gather<Diagnostic, F>(visit.worker, std::forward<Keys>(keys)...);
  }

  // All of those, with the keys' and value's own types, so that they may be in braces and a number
  // converts and warns as in a call.
  PLEACH_DETAIL_TYPED_CALLS(PLEACH_DETAIL_WORLD_CALLS);

  /// Opens a scenario inside the innermost that is open, if any. O(1), once earlier writes have
  /// marked what they reach.
  PLEACH_DETAIL_DECLARE [[nodiscard]] Scenario scenario();

  /// The factory whose nodes may be keys.
  Factory& factory() const { return detail::factory_of(worker()); }

 protected:
  World(detail::Worker* worker, detail::Serial serial) : worker_{worker}, serial_{serial} {}
  World(const World&) = default;
  World& operator=(const World&) = default;
  ~World() = default;

  detail::Worker& worker() const { return *worker_; }

  void require_innermost(const char* action) const {
    detail::require_innermost(worker(), serial_, action);
  }

  template <class Of, detail::IfAbsent Absent = detail::IfAbsent::add, class... Keys>
  detail::Place locate(Keys&&... keys) const {
    return Of::template locate_converting<Absent>(worker(), Of::type, std::forward<Keys>(keys)...);
  }

 private:
  friend Engine;
  friend Scenario;
  friend detail::GetAll;
  friend detail::Worker& detail::worker_of(const World&);

  struct Copy {
    auto operator()(detail::Id, const auto& entry) const { return copy_value(entry); }
  };

  // An engine reads its innermost scenario, so that code which takes an `Engine&` works in one.
  void require_readable(const char* action) const {
    if (serial_ != 0) {
      require_innermost(action);
    }
  }

  // Returns `use(id, entry)` for the query's cell, once that has its value.
  template <auto F, class Use, class... Keys>
  auto settle(detail::Worker& visitor, const Use& use, Keys&&... keys) {
    using Of = detail::QueryOf<F>;
    using Entry = typename Of::Entry;
    require_readable("get");
    const detail::Place place =
        Of::locate_converting(visitor, Of::type, std::forward<Keys>(keys)...);
    auto& entry = static_cast<Entry&>(*place.cell);
    if constexpr (Entry::sized) {
      const detail::OutermostLoan loan{visitor, place.id};
      detail::get_query(visitor, place);
      return use(place.id, entry);
    } else {
      detail::get_query(visitor, place);
      return use(place.id, entry);
    }
  }

  template <class Diagnostic, auto F, class... Keys>
  std::vector<Diagnostic> gather(detail::Worker& visitor, Keys&&... keys) {
    return settle<F>(
        visitor,
        [&](detail::Id id, const auto&) { return detail::gather_copies<Diagnostic>(visitor, id); },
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

  // Tells the last of the arguments from those before it, whose positions are given.
  template <class Positions, class... Arguments>
  struct ValueLast;
  template <std::size_t... I, class... Arguments>
  struct ValueLast<std::index_sequence<I...>, Arguments...> {
    template <std::size_t At>
    using Argument = std::tuple_element_t<At, std::tuple<Arguments&&...>>;

    template <class Tag>
    static void write(World& world, Argument<I>... keys, Argument<sizeof...(I)> value) {
      world.write<Tag>(static_cast<Argument<sizeof...(I)>>(value),
                       static_cast<Argument<I>>(keys)...);
    }
  };

  template <class Tag, class Given, class... Keys>
  void write(Given&& given, Keys&&... keys) {
    using Entry = typename detail::InputOf<Tag>::Entry;
    using Value = typename Entry::Value;
    constexpr bool all_given = sizeof...(Keys) == std::tuple_size_v<typename Entry::KeyTuple>;
    static_assert(all_given, "pleach: set takes the input's keys and then its value");
    constexpr bool fit = std::is_convertible_v<Given, Value>;
    static_assert(fit || !all_given,
                  "pleach: the last argument of set does not convert to the input's value; pass "
                  "that type, with std::move if it cannot be copied");
    if constexpr (all_given && fit) {
      const detail::Turn turn{worker(), "set"};
      require_innermost("set");
      // The keys come first, because the value may be moved from one of them.
      const detail::Place place = locate<detail::InputOf<Tag>>(std::forward<Keys>(keys)...);
      Value value = detail::convert<Value>(std::forward<Given>(given));
      if (auto& entry = static_cast<Entry&>(*place.cell); !entry.holds(value)) {
        detail::will_write(worker(), place);
        entry.store(std::move(value));
      }
    }
  }

  detail::Worker* worker_;
  detail::Serial serial_;
};

/// A "what if". It starts as the world that it was opened in, and costs what it marks and
/// recomputes. When it ends, that world's inputs and results are back, and any scenario still open
/// inside it ends too. Until then only the innermost takes writes. The engine must outlive it.
class Scenario : public World {
 public:
  /// Takes over the scenario of `other`.
  Scenario(Scenario&& other) noexcept : World{other} { other.serial_ = ended; }
  ~Scenario() { serial_ != ended ? detail::close_scenario(worker(), serial_) : void(); }

 private:
  friend World;
  Scenario(detail::Worker* worker, detail::Serial serial) : World{worker, serial} {}

  static constexpr detail::Serial ended = ~detail::Serial{0};
};

inline detail::Worker& detail::worker_of(const World& world) { return world.worker(); }

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/world.hpp>
#endif

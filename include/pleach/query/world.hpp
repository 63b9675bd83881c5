#pragma once

#include <pleach/query/query.hpp>

namespace pleach {

class Scenario;

namespace detail {
inline Runtime& runtime_of(const World& world);
}

/// Inputs, and the results of queries over them: an `Engine`, or one of its `Scenario`s. One thread
/// at a time uses an engine and its scenarios, and a query uses only its `Query&`. A call that
/// breaks either rule throws `Error`.
class World {
 public:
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
    const Turn turn{runtime(), "erase"};
    require_innermost("erase");
    const detail::Id id = locate<Of, detail::IfAbsent::skip>(std::forward<Keys>(keys)...);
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
    const Turn turn{runtime(), "get"};
    return settle<F>(Copy{}, std::forward<Keys>(keys)...);
  }

  /// The same, but any thread may stop it. It then throws `Cancelled` at the next read, run or step
  /// of re-checking. The queries that finished are kept, so the next `get` carries on.
  template <auto F, class... Keys>
  requires detail::QueryFunction<F>
  typename detail::QueryOf<F>::Entry::Value get(std::stop_token stop, Keys&&... keys) {
    const Turn turn{runtime(), "get"};
    const detail::Turns::Stoppable stoppable{runtime().turns, stop};
    return settle<F>(Copy{}, std::forward<Keys>(keys)...);
  }

  /// A copy of the value of an input. Throws `MissingInput` if it is not set.
  template <detail::InputTag Tag, class... Keys>
  detail::InputValue<Tag> get(Keys&&... keys) {
    using Of = detail::InputOf<Tag>;
    const Turn turn{runtime(), "get"};
    require_readable("get");
    const detail::Id id = locate<Of, detail::IfAbsent::skip>(keys...);
    if (id == 0 || !runtime().cells[id].has_value) {
      Query::throw_missing(Of::type, Of::blank(keys...));
    }
    return copy_value(static_cast<const typename Of::Entry&>(runtime().cells[id]));
  }

  /// Brings the query `F` up to date, as `get` does, and returns each `Diagnostic` that it and the
  /// queries under it emitted. A query's come once, after those of what it read, in the order read,
  /// whether it ran now or earlier. It visits only the queries that have some under them.
  template <class Diagnostic, auto F, class... Keys>
  requires detail::QueryFunction<F> std::vector<Diagnostic> diagnostics(Keys&&... keys) {
    return diagnostics<Diagnostic, F>(std::stop_token{}, std::forward<Keys>(keys)...);
  }

  template <class Diagnostic, auto F, class... Keys>
  requires detail::QueryFunction<F> std::vector<Diagnostic> diagnostics(std::stop_token stop,
                                                                        Keys&&... keys) {
    const Turn turn{runtime(), "diagnostics"};
    const detail::Turns::Stoppable stoppable{runtime().turns, stop};
    std::vector<Diagnostic> found;
    const auto keep = [&](const detail::Diagnostic& each) {
      if (*each.type == detail::type_id<Diagnostic>()) {
        found.push_back(*static_cast<const Diagnostic*>(each.value.get()));
      }
    };
    settle<F>([&](detail::Id id, const auto&) { runtime().diagnostics.gather(id, keep); },
              std::forward<Keys>(keys)...);
    return found;
  }

  /// Opens a scenario inside the innermost that is open, if any. O(1), once earlier writes have
  /// marked what they reach.
  [[nodiscard]] Scenario scenario();

  /// The factory whose nodes may be keys.
  Factory& factory() const { return query_->factory(); }

 protected:
  using Turn = detail::Runtime::Turn;

  World(Query* query, detail::Journal::Serial serial) : query_{query}, serial_{serial} {}
  World(const World&) = default;
  World& operator=(const World&) = default;
  ~World() = default;

  detail::Runtime& runtime() const { return query_->runtime_; }

  void require_innermost(const char* action) const {
    if (serial_ != runtime().journal.innermost()) [[unlikely]] {
      refuse(action);
    }
  }

  template <class Of, detail::IfAbsent Absent = detail::IfAbsent::add, class... Keys>
  detail::Id locate(Keys&&... keys) const {
    return Of::template locate_converting<Absent>(runtime(), Of::type, factory(),
                                                  std::forward<Keys>(keys)...);
  }

 private:
  friend Scenario;
  friend detail::Runtime& detail::runtime_of(const World&);

  struct Copy {
    auto operator()(detail::Id, const auto& entry) const { return copy_value(entry); }
  };

  // An engine reads its innermost scenario, so that code which takes an `Engine&` works in one.
  void require_readable(const char* action) const {
    if (serial_ != 0) {
      require_innermost(action);
    }
  }

  [[noreturn, gnu::noinline]] void refuse(const char* action) const {
    const char* const cause =
        serial_ == 0 ? "an engine while a scenario is open; use the scenario, or end it first"
        : runtime().journal.is_open(serial_)
            ? "a scenario while another is open inside it; end that one first"
            : "a scenario that has ended, or was moved from";
    throw Error{std::string{action} + " was called on " + cause};
  }

  // Returns `use(id, entry)` for the query's cell, once that has its value.
  template <auto F, class Use, class... Keys>
  auto settle(const Use& use, Keys&&... keys) {
    using Entry = typename detail::QueryOf<F>::Entry;
    require_readable("get");
    const detail::Id id = locate<detail::QueryOf<F>>(std::forward<Keys>(keys)...);
    auto& entry = static_cast<Entry&>(runtime().cells[id]);
    if constexpr (Entry::sized) {
      const detail::OutermostLoan loan{runtime().budget, id};
      runtime().get(id, entry);
      return use(id, entry);
    } else {
      runtime().get(id, entry);
      return use(id, entry);
    }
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
    const Turn turn{runtime(), "set"};
    require_innermost("set");
    // The keys come first, because the value may be moved from one of them.
    const detail::Id id = locate<detail::InputOf<Tag>>(take<I>(arguments)...);
    if constexpr (fit) {
      Value value = detail::convert<Value>(take<sizeof...(I)>(arguments));
      if (auto& entry = static_cast<Entry&>(runtime().cells[id]); !entry.holds(value)) {
        runtime().will_write(id);
        entry.store(std::move(value));
      }
    }
  }

  Query* query_;
  detail::Journal::Serial serial_;
};

/// A "what if". It starts as the world that it was opened in, and costs what it marks and
/// recomputes. When it ends, that world's inputs and results are back, and any scenario still open
/// inside it ends too. Until then only the innermost takes writes. The engine must outlive it.
class Scenario : public World {
 public:
  Scenario(Scenario&& other) noexcept : World{other} { other.serial_ = ended; }
  ~Scenario() {
    const detail::Turns::Waiting turn{runtime().turns};
    runtime().close_scenario(serial_);
  }

 private:
  friend World;
  Scenario(Query* query, detail::Journal::Serial serial) : World{query, serial} {}

  static constexpr auto ended = std::numeric_limits<detail::Journal::Serial>::max();
};

inline Scenario World::scenario() {
  const Turn turn{runtime(), "scenario"};
  require_readable("scenario");
  return Scenario{query_, runtime().open_scenario()};
}

inline detail::Runtime& detail::runtime_of(const World& world) { return world.runtime(); }

}  // namespace pleach

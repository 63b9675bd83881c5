#pragma once

#include <pleach/node/factory.hpp>
#include <pleach/query/detail/typed_calls.hpp>

namespace pleach {

class Engine;
class World;

/// A running query's way to everything outside it. A query is a pure, plain function
/// `Value f(pleach::Query&, keys...)`, and depends on whatever its last run read through this.
class Query {
 public:
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;

  /// The value of the query `F`, from the cache if it is up to date. The reference lasts while the
  /// caller runs. Throws what `F` throws, `CycleError`, or `LimitError`.
  template <auto F, class... Keys>
  requires detail::QueryKeys<F, Keys...>
  const detail::QueryValue<F>& get(Keys&&... keys) {
    const detail::Id id = note_read<detail::QueryOf<F>>(std::forward<Keys>(keys)...);
    auto& entry = static_cast<typename detail::QueryOf<F>::Entry&>(worker_.graph.cells[id]);
    if constexpr (detail::QueryOf<F>::Entry::sized) {
      worker_.hooks.loans.lend(id, worker_.frames.size());
    }
    worker_.read(id, entry);
    return entry.value;
  }

  template <auto F, class... Keys>
  requires(!detail::QueryFunction<F>) auto get(Keys&&...) { return detail::reject_query<F>(); }

  /// The value of an input. Throws `MissingInput` if it is not set.
  template <detail::InputTag Tag, class... Keys>
  requires detail::InputKeys<Tag, Keys...>
  const detail::InputValue<Tag>& get(Keys&&... keys) {
    const auto& entry = read_input<Tag>(std::forward<Keys>(keys)...);
    if (!entry.has_value) {
      miss(detail::InputOf<Tag>::type, entry);
    }
    return entry.value;
  }

  /// The value of an input, or null if it is not set. Setting it later counts as a change.
  template <detail::InputTag Tag, class... Keys>
  requires detail::InputKeys<Tag, Keys...>
  const detail::InputValue<Tag>* find(Keys&&... keys) {
    const auto& entry = read_input<Tag>(std::forward<Keys>(keys)...);
    return entry.has_value ? std::addressof(entry.value) : nullptr;
  }

  // The same, with the keys' own types, so that a number converts and warns as in a call.
  PLEACH_DETAIL_TYPED_CALLS(PLEACH_DETAIL_QUERY_CALLS);

  /// Reports a warning, an error or anything else beside the value, for `World::diagnostics`. It is
  /// kept until the query runs again, even if the query goes on to throw.
  template <class Diagnostic>
  void emit(Diagnostic diagnostic) {
    detail::warn_of_views<Diagnostic>();
    worker_.before_read();
    worker_.failures.allocating(
        [&] { worker_.hooks.emissions.add(worker_.frames.size(), diagnostic); });
  }

  /// Throws `Cancelled` if the get has been stopped. Every read does so too, so this is for a long
  /// loop that reads nothing.
  void throw_if_cancelled() { worker_.before_read(); }

  /// `factory().make`, in both its forms.
  template <class T>
  Ref<T> make(T value) {
    return worker_.failures.allocating([&] { return factory().make(std::move(value)); });
  }
  template <class T, class... Arguments>
  requires detail::Piecewise<T, Arguments...> Ref<T> make(Arguments&&... arguments) {
    return worker_.failures.allocating(
        [&] { return factory().make<T>(std::forward<Arguments>(arguments)...); });
  }

  /// The engine's factory.
  Factory& factory() const { return worker_.graph.factory; }

  /// The object given to `Engine::provide<T>`, such as a logger. Using it is not tracked, so it
  /// must not affect the result. Throws `Error` if there is none.
  template <class T>
  T& service() {
    return *static_cast<T*>(worker_.failures.allocating([&] {
      return worker_.graph.services.find(detail::type_id<std::remove_const_t<T>>(),
                                         std::is_const_v<T>);
    }));
  }

 private:
  friend Engine;
  friend World;
  friend detail::Worker& detail::worker_of(Query&);

  explicit Query(detail::QueryGraph& graph) : worker_{graph, *this} {}
  ~Query() = default;

  // Finds or adds a cell, and records that the running query has read it.
  template <class Of, class... Keys>
  detail::Id note_read(Keys&&... keys) {
    worker_.before_read();
    return worker_.failures.allocating([&] {
      const detail::Id id = Of::locate_converting(worker_, Of::type, std::forward<Keys>(keys)...);
      worker_.frames.note_read(id);
      return id;
    });
  }

  template <class Tag, class... Keys>
  const typename detail::InputOf<Tag>::Entry& read_input(Keys&&... keys) {
    const detail::Id id = note_read<detail::InputOf<Tag>>(std::forward<Keys>(keys)...);
    return static_cast<const typename detail::InputOf<Tag>::Entry&>(worker_.graph.cells[id]);
  }

  [[noreturn]] static void throw_missing(const detail::CellType& type, const detail::Cell& cell,
                                         const std::string& where = {}) {
    throw MissingInput{"the input " + detail::describe_cell(type, cell) +
                       " is not set; set it, or read it with `find`" + where};
  }

  [[gnu::noinline]] void miss(const detail::CellType& type, const detail::Cell& cell) {
    worker_.failures.allocating([&] {
      throw_missing(type, cell,
                    " in the query " + worker_.graph.cells.describe(worker_.frames.top().cell));
    });
  }

  detail::Worker worker_;
};

inline detail::Worker& detail::worker_of(Query& query) { return query.worker_; }

}  // namespace pleach

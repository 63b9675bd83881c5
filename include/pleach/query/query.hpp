#pragma once

#include <pleach/node/factory.hpp>
#include <pleach/query/detail/typed_calls.hpp>
#include <pleach/query/errors.hpp>
#include <pleach/query/settings.hpp>

namespace pleach {

class Engine;

namespace detail {
class Waiter;
}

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
    using Entry = typename detail::QueryOf<F>::Entry;
    detail::Worker& worker = *worker_;
    const detail::Place place = note_read<detail::QueryOf<F>>(worker, std::forward<Keys>(keys)...);
    if constexpr (Entry::sized) {
      detail::lend_to_reader(worker, place.id);
    }
    detail::read_query(worker, place);
    return static_cast<const Entry*>(place.cell)->value;
  }

  /// Fails to compile, and says why `F` is not a query.
  template <auto F, class... Keys>
  requires(!detail::QueryFunction<F>) auto get(Keys&&...) { return detail::reject_query<F>(); }

  /// The value of an input. Throws `MissingInput` if it is not set.
  template <detail::InputTag Tag, class... Keys>
  requires detail::InputKeys<Tag, Keys...>
  const detail::InputValue<Tag>& get(Keys&&... keys) {
    const auto& entry = read_input<Tag>(std::forward<Keys>(keys)...);
    if (!entry.has_value()) {
      detail::miss_input(*worker_, detail::InputOf<Tag>::type, entry);
    }
    return entry.value;
  }

  /// The value of an input, or null if it is not set. Setting it later counts as a change.
  template <detail::InputTag Tag, class... Keys>
  requires detail::InputKeys<Tag, Keys...>
  const detail::InputValue<Tag>* find(Keys&&... keys) {
    const auto& entry = read_input<Tag>(std::forward<Keys>(keys)...);
    return entry.has_value() ? std::addressof(entry.value) : nullptr;
  }

  // The same, with the keys' own types, so that a number converts and warns as in a call.
  PLEACH_DETAIL_TYPED_CALLS(PLEACH_DETAIL_QUERY_CALLS);

  /// Reports a warning, an error or anything else beside the value, for `World::diagnostics`. It is
  /// kept until the query runs again, even if the query goes on to throw.
  template <class Diagnostic>
  void emit(Diagnostic diagnostic) {
    detail::warn_of_views<Diagnostic>();
    detail::before_read(*worker_);
    detail::allocating(*worker_, [&] {
      detail::will_emit(*worker_);
      detail::add_emitted(*worker_, *new detail::EmittedValue<Diagnostic>{diagnostic});
    });
  }

  /// Throws `Cancelled` if the get has been stopped. Every read does so too, so this is for a long
  /// loop that reads nothing.
  void throw_if_cancelled() { detail::before_read(*worker_); }

  /// `factory().make`, in both its forms.
  template <class T>
  Ref<T> make(T value) {
    return detail::allocating(*worker_, [&] { return factory().make(std::move(value)); });
  }
  /// The same from the fields of a `T`.
  template <class T, class... Arguments>
  requires detail::Piecewise<T, Arguments...> Ref<T> make(Arguments&&... arguments) {
    return detail::allocating(
        *worker_, [&] { return factory().make<T>(std::forward<Arguments>(arguments)...); });
  }

  /// The engine's factory.
  Factory& factory() const { return detail::factory_of(*worker_); }

  /// The object given to `Engine::provide<T>`, such as a logger. Using it is not tracked, so it
  /// must not affect the result. Throws `Error` if there is none.
  template <class T>
  T& service() {
    return *static_cast<T*>(detail::allocating(*worker_, [&] {
      return detail::find_service(*worker_, detail::type_id<std::remove_const_t<T>>(),
                                  std::is_const_v<T>);
    }));
  }

 private:
  friend Engine;
  friend detail::Waiter;
  friend detail::Worker& detail::worker_of(Query&);

  explicit Query(detail::Worker* worker) : worker_{worker} {}
  ~Query() = default;

  // Finds or adds a cell, and records that the running query has read it.
  template <class Of, class... Keys>
  static detail::Place note_read(detail::Worker& worker, Keys&&... keys) {
    detail::before_read(worker);
    try {  // `allocating`, which a compiler would not inline here
      const detail::Place place =
          Of::locate_converting(worker, Of::type, std::forward<Keys>(keys)...);
      detail::note_read(worker, place.id);
      return place;
    } catch (const std::bad_alloc&) {
      detail::doom_all(worker);
      throw;
    }
  }

  template <class Tag, class... Keys>
  const typename detail::InputOf<Tag>::Entry& read_input(Keys&&... keys) {
    const detail::Place place =
        note_read<detail::InputOf<Tag>>(*worker_, std::forward<Keys>(keys)...);
    return static_cast<const typename detail::InputOf<Tag>::Entry&>(*place.cell);
  }

  detail::Worker* worker_;
};

inline detail::Worker& detail::worker_of(Query& query) { return *query.worker_; }

}  // namespace pleach

// Queries on several threads.
#pragma once

#include <pleach/query/detail/fan.hpp>
#include <pleach/query/detail/results.hpp>
#include <pleach/query/engine.hpp>

namespace pleach {

/// While it lasts, the engine's `get_all`s are shared among threads, and any number of the
/// program's own may call `get` and `diagnostics` at once. All else that is done to the engine
/// waits for the gets under way, and new ones wait behind it. The engine must outlive this, and no
/// other thread may start to use it while this is being made or ended.
class Threads {
 public:
  /// Starts `count - 1` threads, since the caller of a get works too. Throws `Error` if the engine
  /// has a `Threads` already, or the count is not from 1 to 1,024.
  Threads(Engine& engine, std::size_t count) : worker_{&detail::worker_of(engine)} { start(count); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { stop(); }

  /// Stops each get that is under way, as its stop token would. Any thread may call it, and it does
  /// not wait.
  PLEACH_DETAIL_DECLARE void cancel_all() noexcept;

 private:
  PLEACH_DETAIL_DECLARE void start(std::size_t count);
  PLEACH_DETAIL_DECLARE void stop() noexcept;

  detail::Worker* worker_;
};

namespace detail {

template <class... Keys>
std::initializer_list<std::tuple<Keys...>> braced_keys(List<Keys...>);
template <class Key>
std::initializer_list<Key> braced_keys(List<Key>);

template <auto F>
using BracedKeys = decltype(detail::braced_keys(typename QuerySignature<F>::KeyList{}));

struct GetAll {
  template <auto F, class Range>
  static std::vector<Place> locate(Worker& worker, Range&& keys) {
    using Of = QueryOf<F>;
    const auto locate_one = [&](const auto&... each) {
      return Of::locate_converting(worker, Of::type, each...);
    };
    std::vector<Place> places;
    for (const auto& key : keys) {
      if constexpr (Of::key_count == 1) {
        places.push_back(locate_one(key));
      } else {
        constexpr bool is_tuple = requires {
          std::tuple_size<std::remove_cvref_t<decltype(key)>>::value;
        };
        static_assert(
            is_tuple,
            "pleach: this query does not have just one key, so get_all takes a range of tuples");
        if constexpr (is_tuple) {
          places.push_back(std::apply(locate_one, key));
        }
      }
    }
    return places;
  }

  template <auto F, class Range>
  static std::vector<QueryValue<F>> copies(World& world, Worker& worker, Range&& keys) {
    using Entry = typename QueryOf<F>::Entry;
    world.require_readable("get_all");
    const std::vector<Place> places = locate<F>(worker, keys);
    std::vector<QueryValue<F>> values;
    values.reserve(places.size());
    const OutermostLoan loans{worker, 0};
    const Fan fan{worker, places};
    for (const Place place : places) {
      Entry::sized ? lend_outermost(worker, place.id) : void();
      get_query(worker, place);
      values.push_back(World::copy_value(*static_cast<const Entry*>(place.cell)));
    }
    return values;
  }
};

}  // namespace detail

/// `q.get<F>` for each of a range of keys, or of tuples of keys if `F` has several: a random-access
/// range of references, which last while the caller runs. The values, the diagnostics and the
/// exception are those of that plain loop. But with `Threads`, others work ahead of it, now and
/// when the caller is re-checked; so `F` may also run for keys after one that throws.
template <auto F, class Range = detail::BracedKeys<F>>
requires detail::QueryFunction<F>
auto get_all(Query& q, Range&& keys) {
  using Entry = typename detail::QueryOf<F>::Entry;
  detail::Worker& worker = detail::worker_of(q);
  detail::before_read(worker);
  std::vector<detail::Place> places =
      detail::allocating(worker, [&] { return detail::GetAll::locate<F>(worker, keys); });
  detail::read_all<Entry>(worker, places);
  return detail::Results<Entry>{std::move(places)};
}

/// The same for an engine or a scenario, as one get. It returns copies.
template <auto F, class Range = detail::BracedKeys<F>>
requires detail::QueryFunction<F> std::vector<detail::QueryValue<F>> get_all(World& world,
                                                                             Range&& keys) {
  const detail::Visit visit{detail::worker_of(world), "get_all"};
  return detail::GetAll::copies<F>(world, visit.worker, keys);
}

/// The same, but any thread may stop it, as it may a `get`.
template <auto F, detail::StopToken Token, class Range = detail::BracedKeys<F>>
requires detail::QueryFunction<F> std::vector<detail::QueryValue<F>> get_all(World& world,
                                                                             Token stop,
                                                                             Range&& keys) {
  const detail::Visit visit{detail::worker_of(world), "get_all"};
  const detail::Stoppable stoppable{visit.worker, &stop, detail::ask_token<Token>};
  return detail::GetAll::copies<F>(world, visit.worker, keys);
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/parallel.hpp>
#endif

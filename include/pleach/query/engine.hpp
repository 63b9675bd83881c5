#pragma once

#include <pleach/query/call.hpp>
#include <pleach/query/detail/features/audit.hpp>
#include <pleach/query/detail/features/report.hpp>
#include <pleach/query/hold.hpp>
#include <pleach/query/world.hpp>

namespace pleach {

/// Holds inputs and the results of queries over them, and keeps their keys and values alive. Many
/// engines can share a factory. While a scenario is open, the engine reads as that scenario does.
class Engine : public World {
 public:
  /// An engine with a factory of its own.
  Engine()
      : World{&own_query_, 0}, own_factory_{std::make_unique<Factory>()}, graph_{*own_factory_} {}

  /// An engine for the nodes of `factory`, which must outlive every use of it.
  explicit Engine(Factory& factory) : World{&own_query_, 0}, graph_{factory} {}

  /// Drops every result that no `get` has needed since the last call, directly or through others,
  /// and every erased input that no kept result has read. Inputs that are set stay, as does what a
  /// `Hold` keeps. Linear in all that the engine holds. Throws `Error` while a scenario is open.
  void collect() {
    const detail::Turn turn{worker().turns, "collect"};
    require_innermost("collect");
    detail::collect(worker());
  }

  /// Runs each cached query that is up to date once more, and returns those, as sorted text, whose
  /// result then differs. Such a query reads something that the engine does not track. What it
  /// reads comes from the cache, so its readers are not named, and the new results are not kept. A
  /// value without equality cannot be audited.
  template <class Texts = std::vector<std::string>>  // so that only its callers compile it
  Texts audit() {
    const detail::Turn turn{worker().turns, "audit"};
    return detail::audit<Texts>(worker());
  }

  /// A row for each query function and input tag, by name. Linear in all that the engine holds.
  template <class Rows = std::vector<QueryUsage>>  // so that only its callers compile it
  Rows report() const {
    const detail::Turn turn{worker().turns, "report"};
    return detail::report<Rows>(graph_);
  }

  /// Whether runs are timed for `report`, which costs two readings of the clock a run. At first
  /// they are not.
  void set_timing(bool on) {
    const detail::Turn turn{worker().turns, "set_timing"};
    detail::stop_watching(graph_.watchers, timer_);
    if (on) {
      graph_.watchers.push_back(&timer_);
    }
  }

  /// Makes `object` the one that `Query::service<T>()` returns. It must outlive its uses.
  template <class T>
  void provide(T& object) {
    const detail::Turn turn{worker().turns, "provide"};
    const detail::TypeId& type = detail::type_id<std::remove_const_t<T>>();
    graph_.services.provide(
        {type, const_cast<std::remove_const_t<T>*>(std::addressof(object)), std::is_const_v<T>});
  }

  /// Calls `observer` each time that a query is about to run, in place of any earlier observer; an
  /// empty function removes it. If it throws, every running query fails, caught or not.
  void observe(std::function<void(const QueryCall&)> observer) {
    const detail::Turn turn{worker().turns, "observe"};
    observer_.notify.swap(observer);
    graph_.observer = observer_.notify ? &observer_ : nullptr;
  }

  /// The work done so far. Subtract two readings for the work between them.
  Counters counters() const { return worker().counters; }

  Limits limits() const { return graph_.limits; }
  void set_limits(const Limits& limits) {
    const detail::Turn turn{worker().turns, "set_limits"};
    graph_.limits = limits;
  }

  /// Bounds `bytes_held`, from now on; at first there is no bound. Past it, the engine drops the
  /// least recently used values that no running query has read and no `Hold` keeps, and computes
  /// them again when they are asked for. A value counts if argument-dependent lookup finds a
  /// `std::size_t byte_size(const T&)` for it, or it is a vector or optional of such values.
  void set_budget(std::size_t bytes) {
    const detail::Turn turn{worker().turns, "set_budget"};
    graph_.budget.set_limit(bytes);
  }

  /// The sum of the sizes that the values of queries report. Inputs are not counted. O(1).
  std::size_t bytes_held() const { return graph_.budget.bytes(); }

  /// Keeps the budget and `collect` from dropping the value of the query `F`. It runs nothing.
  /// O(1).
  template <auto F, class... Keys>
  requires detail::QueryKeys<F, Keys...>
  [[nodiscard]] Hold hold(Keys&&... keys) {
    const detail::Turn turn{worker().turns, "hold"};
    return {worker(), locate<detail::QueryOf<F>>(std::forward<Keys>(keys)...)};
  }
  PLEACH_DETAIL_TYPED_CALLS(PLEACH_DETAIL_ENGINE_CALLS);

  /// How many inputs and queries it holds, each with its keys.
  std::size_t size() const { return graph_.cells.size(); }

 private:
  std::unique_ptr<Factory> own_factory_;
  detail::QueryGraph graph_;
  Query own_query_{graph_};
  detail::Timer timer_{graph_.cells};
  detail::Observer observer_{graph_.cells};
};

}  // namespace pleach

#pragma once

#include <pleach/query/call.hpp>
#include <pleach/query/hold.hpp>
#include <pleach/query/world.hpp>

#include <functional>

namespace pleach {

namespace detail {
struct EngineState;
}

/// Holds inputs and the results of queries over them, and keeps their keys and values alive. Many
/// engines can share a factory. While a scenario is open, the engine reads as that scenario does.
class Engine : public World {
 public:
  /// An engine with a factory of its own.
  PLEACH_DETAIL_DECLARE Engine();

  /// An engine for the nodes of `factory`, which must outlive every use of it.
  PLEACH_DETAIL_DECLARE explicit Engine(Factory& factory);

  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { destroy(); }

  /// Drops every result that no `get` has needed since the last call, directly or through others,
  /// and every erased input that no kept result has read. Inputs that are set stay, as does what a
  /// `Hold` keeps. Linear in all that the engine holds. Throws `Error` while a scenario is open.
  PLEACH_DETAIL_DECLARE void collect();

  /// Runs each cached query that is up to date once more, and returns those, as sorted text, whose
  /// result then differs. Such a query reads something that the engine does not track. What it
  /// reads comes from the cache, so its readers are not named, and the new results are not kept. A
  /// value without equality cannot be audited. A result from a `StoredResults` is compared by its
  /// bytes and its diagnostics, which finds a query that has changed while its version has not.
  PLEACH_DETAIL_DECLARE std::vector<std::string> audit();

  /// A row for each query function and input tag, by name. Linear in all that the engine holds.
  PLEACH_DETAIL_DECLARE std::vector<QueryUsage> report() const;

  /// Whether runs are timed for `report`, which costs two readings of the clock a run. At first
  /// they are not.
  PLEACH_DETAIL_DECLARE void set_timing(bool on);

  /// Makes `object` the one that `Query::service<T>()` returns. It must outlive its uses.
  template <class T>
  void provide(T& object) {
    const detail::Turn turn{worker(), "provide"};
    const detail::TypeId& type = detail::type_id<std::remove_const_t<T>>();
    detail::provide(worker(), type, const_cast<std::remove_const_t<T>*>(std::addressof(object)),
                    std::is_const_v<T>);
  }

  /// Calls `observer` each time that a query is about to run, in place of any earlier observer; an
  /// empty function removes it. If it throws, every running query fails, caught or not.
  PLEACH_DETAIL_DECLARE void observe(std::function<void(const QueryCall&)> observer);

  /// The work done so far. Subtract two readings for the work between them.
  PLEACH_DETAIL_DECLARE Counters counters() const;

  ///@{
  /// The bounds on its work, which hold from the next `get`.
  PLEACH_DETAIL_DECLARE Limits limits() const;
  PLEACH_DETAIL_DECLARE void set_limits(const Limits& limits);
  ///@}

  /// Bounds `bytes_held`, from now on; at first there is no bound. Past it, the engine drops the
  /// least recently used values that no running query has read and no `Hold` keeps, and computes
  /// them again when they are asked for. A value counts if argument-dependent lookup finds a
  /// `std::size_t byte_size(const T&)` for it, or it is a vector or optional of such values.
  PLEACH_DETAIL_DECLARE void set_budget(std::size_t bytes);

  /// The sum of the sizes that the values of queries report. Inputs are not counted. O(1).
  PLEACH_DETAIL_DECLARE std::size_t bytes_held() const;

  /// Keeps the budget and `collect` from dropping the value of the query `F`. It runs nothing.
  /// O(1).
  template <auto F, class... Keys>
  requires detail::QueryKeys<F, Keys...>
  [[nodiscard]] Hold hold(Keys&&... keys) {
    const detail::Turn turn{worker(), "hold"};
    return {worker(), locate<detail::QueryOf<F>>(std::forward<Keys>(keys)...).id};
  }
  PLEACH_DETAIL_TYPED_CALLS(PLEACH_DETAIL_ENGINE_CALLS);

  /// How many threads share a `get_all`: the count of its `Threads`, or 1 without one.
  PLEACH_DETAIL_DECLARE std::size_t threads() const;

  /// How many inputs and queries it holds, each with its keys.
  PLEACH_DETAIL_DECLARE std::size_t size() const;

 private:
  PLEACH_DETAIL_DECLARE void adopt(detail::EngineState* state) noexcept;
  PLEACH_DETAIL_DECLARE void destroy() noexcept;

  Query query_{nullptr};
  detail::EngineState* state_ = nullptr;  // owned
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/audit.hpp>
#include <pleach/query/detail/compiled/collect.hpp>
#include <pleach/query/detail/compiled/engine.hpp>
#include <pleach/query/detail/compiled/report.hpp>
#endif

// Results that announce themselves.
#pragma once

#include <pleach/query/detail/subscriber.hpp>
#include <pleach/query/engine.hpp>

namespace pleach {

/// While it lasts, `notify` tells its callback of changes, and `collect` keeps its query's result.
/// The engine must outlive it.
class [[nodiscard]] Subscription {
 public:
  /// Subscribes to nothing.
  Subscription() = default;
  /// For the library's own use.
  explicit Subscription(detail::Ticket ticket) noexcept : ticket_{ticket} {}
  ///@{
  /// Takes over the subscription of `other`.
  Subscription(Subscription&& other) noexcept : ticket_{std::exchange(other.ticket_, {})} {}

  Subscription& operator=(Subscription other) noexcept {
    std::swap(ticket_, other.ticket_);
    return *this;
  }
  ///@}

  ~Subscription() {
    if (ticket_.worker != nullptr) {
      detail::unsubscribe(ticket_);
    }
  }

 private:
  detail::Ticket ticket_{};
};

/// Has `notify` call `callback(value)` with the value of the query `F`: the first time, and then
/// whenever it differs from the last that it was given. It runs nothing, and costs O(1).
template <auto F, class Callback, class... Keys>
requires detail::QueryKeys<F, Keys...> Subscription subscribe(Engine& engine, Callback callback,
                                                              Keys&&... keys) {
  using Own = detail::ValueSubscriber<typename detail::QueryOf<F>::Entry, Callback>;
  return Subscription{detail::subscribe<F>(detail::worker_of(engine),
                                           std::make_shared<Own>(std::move(callback)),
                                           std::forward<Keys>(keys)...)};
}

/// The same for the `std::vector` that `engine.diagnostics<Diagnostic, F>` returns. Each `notify`
/// after a write that reaches `F` gathers all of it.
template <class Diagnostic, auto F, class Callback, class... Keys>
requires detail::QueryKeys<F, Keys...> Subscription subscribe_diagnostics(Engine& engine,
                                                                          Callback callback,
                                                                          Keys&&... keys) {
  using Own = detail::DiagnosticsSubscriber<Diagnostic, Callback>;
  return Subscription{detail::subscribe<F>(detail::worker_of(engine),
                                           std::make_shared<Own>(std::move(callback)),
                                           std::forward<Keys>(keys)...)};
}

/// Has `notify` call `callback(call, diagnostics)` for `F` and each query under it whose own
/// `Diagnostic`s have changed. The list is empty for one that no longer has any, or is no longer
/// read. It costs what the writes reached, however many diagnostics stand.
template <class Diagnostic, auto F, class Callback, class... Keys>
requires detail::QueryKeys<F, Keys...> Subscription subscribe_emitted(Engine& engine,
                                                                      Callback callback,
                                                                      Keys&&... keys) {
  detail::Worker& worker = detail::worker_of(engine);
  using Own = detail::TypedListener<Diagnostic, Callback>;
  return Subscription{detail::subscribe<F>(
      worker, detail::follow_emitted(worker, std::make_shared<Own>(std::move(callback))),
      std::forward<Keys>(keys)...)};
}

/// Brings up to date the subscribed queries that writes have reached, and then calls back those
/// with news, in order of subscription. Callbacks may use the engine; their writes wait for the
/// next call. If a query or a callback throws, the others are still told, and then the first
/// exception is rethrown. Throws `Error` in a callback, and while a scenario is open.
PLEACH_DETAIL_DECLARE void notify(Engine& engine);

/// The same, but any thread may stop it, as it may a `get`. Those that it has brought up to date
/// are told, the rest wait for the next call, and it throws `Cancelled`.
template <detail::StopToken Token>
void notify(Engine& engine, Token stop) {
  detail::notify(detail::worker_of(engine), &stop, detail::ask_token<Token>);
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/subscription.hpp>
#endif

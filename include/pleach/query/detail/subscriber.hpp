// The typed side of subscriptions: what each was last told, and how it finds news.
#pragma once

#include <pleach/query/call.hpp>

#include <list>

namespace pleach::detail {

class Subscriber {
 public:
  Subscriber() = default;
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;
  virtual ~Subscriber() = default;

  // Looks at its query's cell, which has its value.
  virtual void look(Worker& worker, Place place) = 0;

  // These two come outside the engine's turn. A piece of news is spent even if telling it throws.
  virtual bool has_news() const = 0;
  virtual void tell() = 0;
};

// What `subscribe_emitted` knows of its type of diagnostic.
class Listener {
 public:
  explicit Listener(const TypeId& wanted) : type{wanted} {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;

  virtual bool are_same(const Emitted& a, const Emitted& b) const = 0;
  // Copies those of its type out of all that a run emitted, and adds them to what it has to tell.
  virtual void prepare(const Emitted* last) = 0;
  // Tells the first of what it has, which is then spent.
  virtual void tell(const QueryCall& call) = 0;

  const TypeId& type;
};

struct Ticket {
  Worker* worker;
  Id cell;
  std::uint64_t serial;
};

// The first comes during a `Turn`.
PLEACH_DETAIL_DECLARE Ticket add_subscriber(Worker& worker, Id cell,
                                            const std::shared_ptr<Subscriber>& subscriber);
PLEACH_DETAIL_DECLARE void unsubscribe(const Ticket& ticket) noexcept;
PLEACH_DETAIL_DECLARE std::shared_ptr<Subscriber> follow_emitted(
    Worker& worker, std::shared_ptr<Listener> listener);
PLEACH_DETAIL_DECLARE void notify(Worker& worker, const void* token,
                                  bool (*ask)(const void*) noexcept);

template <auto F, class... Keys>
Ticket subscribe(Worker& worker, const std::shared_ptr<Subscriber>& subscriber, Keys&&... keys) {
  const Turn turn{worker, "subscribe"};
  const Place place =
      QueryOf<F>::locate_converting(worker, QueryOf<F>::type, std::forward<Keys>(keys)...);
  return detail::add_subscriber(worker, place.id, subscriber);
}

// What the old value's views refer to may be gone, so such a value is always news.
template <class Value>
bool is_same_value([[maybe_unused]] const Value& told, [[maybe_unused]] const Value& now) {
  if constexpr (ComparesThroughView<Value>) {
    return false;
  } else {
    return detail::equal_values(told, now);
  }
}

template <class Value, class Callback>
class LatestValue : public Subscriber {
 public:
  static_assert(std::is_copy_constructible_v<Value>,
                "pleach: a subscription keeps a copy of what it was last told, and this cannot be "
                "copied; hold it in a std::shared_ptr<const T>");
  static_assert(std::is_invocable_v<Callback&, const Value&>,
                "pleach: the callback does not take what it is to be told; give it one parameter, "
                "a const reference to the query's value or to the std::vector of diagnostics");

  explicit LatestValue(Callback callback) : callback_(std::move(callback)) {}

  bool has_news() const override { return has_news_; }

  void tell() override {
    has_news_ = false;
    if constexpr (std::is_invocable_v<Callback&, const Value&>) {
      callback_(std::as_const(*latest_));
    }
  }

 protected:
  void see(const Value& now) {
    if constexpr (std::is_copy_constructible_v<Value>) {
      if (!latest_ || !detail::is_same_value(*latest_, now)) {
        latest_.emplace(now);
        has_news_ = true;
      }
    }
  }

 private:
  Callback callback_;
  std::optional<Value> latest_;
  bool has_news_ = false;
};

template <class Entry, class Callback>
struct ValueSubscriber final : LatestValue<typename Entry::Value, Callback> {
  using LatestValue<typename Entry::Value, Callback>::LatestValue;

  void look(Worker&, Place place) override {
    this->see(static_cast<const Entry*>(place.cell)->value);
  }
};

template <class Diagnostic, class Callback>
struct DiagnosticsSubscriber final : LatestValue<std::vector<Diagnostic>, Callback> {
  using LatestValue<std::vector<Diagnostic>, Callback>::LatestValue;

  void look(Worker& worker, Place place) override {
    this->see(gather_copies<Diagnostic>(worker, place.id));
  }
};

template <class Diagnostic, class Callback>
class TypedListener final : public Listener {
 public:
  static constexpr bool fits =
      std::is_invocable_v<Callback&, const QueryCall&, const std::vector<Diagnostic>&>;
  static_assert(fits,
                "pleach: the callback does not take what it is to be told; give it a const "
                "pleach::QueryCall& and a const reference to the std::vector of diagnostics");

  explicit TypedListener(Callback callback)
      : Listener{type_id<Diagnostic>()}, callback_(std::move(callback)) {}

  bool are_same(const Emitted& a, const Emitted& b) const override {
    return detail::is_same_value(emitted_as<Diagnostic>(a), emitted_as<Diagnostic>(b));
  }

  void prepare(const Emitted* last) override {
    std::vector<const Emitted*> backwards;
    for (last = last_of_type(last, type); last != nullptr;
         last = last_of_type(last->earlier, type)) {
      backwards.push_back(last);
    }
    std::vector<Diagnostic> own;
    for (; !backwards.empty(); backwards.pop_back()) {
      own.push_back(emitted_as<Diagnostic>(*backwards.back()));
    }
    lists_.push_back(std::move(own));
  }

  void tell(const QueryCall& call) override {
    const std::vector<Diagnostic> own = std::move(lists_.front());
    lists_.pop_front();
    if constexpr (fits) {
      callback_(call, own);
    }
  }

 private:
  Callback callback_;
  std::list<std::vector<Diagnostic>> lists_;
};

}  // namespace pleach::detail

// The patterns for the elements of a vector, array or `Seq`: `list`, `bag` and `rest`.
#pragma once

#include <pleach/node/match.hpp>
#include <pleach/rewrite/detail/matchers.hpp>

#include <numeric>

namespace pleach::detail {

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

template <class P>
concept CapturesVector = is_vector<typename P::Type> ||
    (Chunked<typename P::Type>&& shape_of<typename P::Type> == Shape::sequence);

// `P` is a capture or `Anything`. The pattern that this ends does its work.
template <class P>
struct RestPattern : PatternOf<P> {
  using Taker = P;

  template <class V, class M, class Next>
  static bool match(const V&, M&, const Next&) {
    static_assert(sizeof(V) == 0,
                  "pleach: rest stands only at the end of a list or bag; a plain capture takes a "
                  "whole field");
    return false;
  }
};

template <class Part>
inline constexpr bool is_rest = false;
template <class P>
inline constexpr bool is_rest<RestPattern<P>> = true;

// How many of the parts match one element each.
template <class... Parts>
inline constexpr std::size_t single_parts = (std::size_t{!is_rest<Parts>} + ... + 0);

// The elements of a sequence but for `Count` of them. Between one choice of those and the next it
// copies only the elements that move, so a try of the last part of a bag costs O(1) on average.
template <class V, std::size_t Count>
class Leftovers {
 public:
  using Elements = std::vector<typename V::value_type>;
  using Positions = std::array<std::size_t, Count>;

  explicit Leftovers(const V& sequence) : sequence_{sequence} {}

  const Elements& without(Positions taken) {
    std::sort(taken.begin(), taken.end());
    for (std::size_t i = 0; i != Count; ++i) {
      taken[i] -= i;
    }
    const Positions before = std::exchange(gaps_, taken);
    if (elements_.empty()) {
      elements_.reserve(sequence_.size() - Count);
      while (elements_.size() != sequence_.size() - Count) {
        elements_.push_back(sequence_[source_of(elements_.size())]);
      }
      return elements_;
    }
    for (std::size_t i = 0; i != Count; ++i) {
      const auto [first, last] = std::minmax(before[i], gaps_[i]);
      for (std::size_t at = first; at != last; ++at) {
        elements_[at] = sequence_[source_of(at)];
      }
    }
    return elements_;
  }

 private:
  std::size_t source_of(std::size_t at) const {
    return at + static_cast<std::size_t>(std::upper_bound(gaps_.begin(), gaps_.end(), at) -
                                         gaps_.begin());
  }

  const V& sequence_;
  Positions gaps_{};  // for each that is taken, in order, how many are left before it
  Elements elements_;
};

// What `list` and `bag` share.
template <class... Parts>
struct SequencePattern : PatternOf<Parts...> {
  static constexpr std::size_t count = single_parts<Parts...>;
  static constexpr bool has_rest = count != sizeof...(Parts);

  using Positions = std::array<std::size_t, count>;

  std::tuple<Parts...> parts;

  template <class V, class M>
  requires Chunked<V> V build(const M& captured)
  const {
    using Elements = std::vector<typename V::value_type>;
    using Last = std::tuple_element_t<sizeof...(Parts), std::tuple<void, Parts...>>;
    if constexpr (requires { requires std::is_same_v<typename Last::Taker::Type, V>; }) {
      return V{captured.factory(), singles<Elements>(captured)} + captured[typename Last::Taker{}];
    } else {
      return V{captured.factory(), build<Elements>(captured)};
    }
  }

  template <class V, class M>
  V build(const M& captured) const {
    V sequence = singles<V>(captured);
    if constexpr (has_rest) {
      splice(sequence, std::get<count>(parts), captured);
    }
    return sequence;
  }

 protected:
  template <class V>
  static bool has_fitting_size(const V& sequence) {
    return has_rest ? sequence.size() + 1 > count : sequence.size() == count;
  }

  // Matches the `rest`, if there is one. If it is captured, `left(sequence)` gives its elements as
  // a vector, and `taken` has the positions of the others.
  template <class V, class Left, class M, class Next>
  static bool match_rest(const V& sequence, const Left& left, const Positions& taken, M& captured,
                         const Next& next) {
    if constexpr (has_rest) {
      using Taker = typename std::tuple_element_t<count, std::tuple<Parts...>>::Taker;
      if constexpr (Chunked<V> && requires { requires std::is_same_v<typename Taker::Type, V>; }) {
        Positions order = taken;
        std::sort(order.begin(), order.end(), std::greater{});
        V others = sequence;
        for (const std::size_t position : order) {
          others = others.erase(position);
        }
        return Taker::match(others, captured, next);
      } else if constexpr (CapturesVector<Taker>) {
        constexpr bool fits =
            std::is_same_v<typename Taker::Type, std::vector<typename V::value_type>>;
        static_assert(fits,
                      "pleach: the capture in rest has other elements than its field; declare it "
                      "as Capture<\"name\", std::vector<Element>>");
        if constexpr (fits) {
          return Taker::match(left(sequence), captured, next);
        }
      }
    }
    return next();
  }

 private:
  template <class V, class M>
  V singles(const M& captured) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return V{std::get<I>(parts).template build<typename V::value_type>(captured)...};
    }
    (std::make_index_sequence<count>{});
  }

  template <class V, class P, class M>
  static void splice(V& sequence, const RestPattern<P>&, const M& captured) {
    using Element = typename V::value_type;
    constexpr bool grows = requires { sequence.reserve(0); };
    static_assert(grows && CapturesVector<P>,
                  "pleach: in a result, rest takes a capture and makes a std::vector; for anything "
                  "else, give a function of the match");
    if constexpr (grows && CapturesVector<P>) {
      const auto& left = captured[P{}];
      sequence.reserve(count + left.size());
      for (const auto& element : left) {
        if constexpr (is_ref<Element>) {
          sequence.push_back(detail::fitted<Element>(element));
        } else {
          sequence.push_back(element);
        }
      }
    }
  }
};

template <class... Parts>
struct ListPattern : SequencePattern<Parts...> {
  using SequencePattern<Parts...>::count;

  template <class V, class M, class Next>
  bool match(const V& sequence, M& captured, const Next& next) const {
    static_assert(shape_of<V> == Shape::sequence,
                  "pleach: list matches a std::vector or std::array field");
    if constexpr (shape_of<V> == Shape::sequence) {
      const auto get = [&](std::size_t i) -> decltype(auto) { return sequence[i]; };
      const auto tail = [](const auto& whole) {
        return std::vector<typename V::value_type>(whole.begin() + count, whole.end());
      };
      std::array<std::size_t, count> taken{};
      std::iota(taken.begin(), taken.end(), std::size_t{0});
      return this->has_fitting_size(sequence) &&
             detail::match_each<0, count>(this->parts, get, captured, [&] {
               return this->match_rest(sequence, tail, taken, captured, next);
             });
    } else {
      return false;
    }
  }
};

template <class... Parts>
struct BagPattern : SequencePattern<Parts...> {
  using SequencePattern<Parts...>::count;

  template <class V, class M, class Next>
  bool match(const V& sequence, M& captured, const Next& next) const {
    static_assert(shape_of<V> == Shape::sequence,
                  "pleach: bag matches a std::vector or std::array field");
    if constexpr (shape_of<V> == Shape::sequence) {
      Positions taken{};
      Leftovers<V, count> leftovers{sequence};
      const auto others = [&](const auto&) -> decltype(auto) { return leftovers.without(taken); };
      return this->has_fitting_size(sequence) && choose<0>(sequence, taken, captured, [&] {
               return this->match_rest(sequence, others, taken, captured, next);
             });
    } else {
      return false;
    }
  }

 private:
  using Positions = typename SequencePattern<Parts...>::Positions;

  // Part `I` tries, from the first, each element that no part before it has taken.
  template <std::size_t I, class V, class M, class Next>
  bool choose(const V& sequence, Positions& taken, M& captured, const Next& next) const {
    if constexpr (I == count) {
      return next();
    } else {
      const auto later = [&] { return choose<I + 1>(sequence, taken, captured, next); };
      for (taken[I] = 0; taken[I] != sequence.size(); ++taken[I]) {
        if (std::count(taken.begin(), taken.begin() + I, taken[I]) == 0 &&
            std::get<I>(this->parts).match(sequence[taken[I]], captured, later)) {
          return true;
        }
      }
      return false;
    }
  }
};

template <template <class...> class Sequence, class... Parts>
auto sequence_of(Parts... parts) {
  constexpr bool rest_is_last = first_true({is_rest<Parts>...}) + 1 >= sizeof...(Parts);
  static_assert(rest_is_last, "pleach: rest must be the last part of its list or bag");
  if constexpr (rest_is_last) {
    return Sequence<decltype(detail::as_pattern<Parts>(parts))...>{
        {{}, {detail::as_pattern<Parts>(std::move(parts))...}}};
  } else {
    return Sequence<>{};
  }
}

}  // namespace pleach::detail

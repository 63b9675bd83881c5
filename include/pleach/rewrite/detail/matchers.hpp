// The kinds of pattern. Each has `match(value, captured, next)`, which calls `next` for each way
// that it matches until that returns true; so a later failure makes an earlier choice try its other
// order. Those that can stand for a result have `build<V>(captured)` too.
#pragma once

#include <pleach/rewrite/detail/captured.hpp>

namespace pleach::detail {

// Calls `visit(index, element)` on each element of a tuple, the index as a constant.
template <class Tuple, class Visit>
constexpr void for_each_element(const Tuple& tuple, Visit&& visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit(std::integral_constant<std::size_t, I>{}, std::get<I>(tuple)), ...);
  }
  (std::make_index_sequence<std::tuple_size_v<Tuple>>{});
}

template <class... Parts>
struct PatternOf {
  using IsPattern = void;
  using Captures = CapturesOf<Parts...>;

  static RuleKey key() { return {}; }

  template <class V, class M>
  static V build(const M&) {
    static_assert(sizeof(V) == 0,
                  "pleach: a rule's result is made of captures, values, node and list; for "
                  "anything else, give a function of the match");
    std::terminate();
  }
};

// Whether a field of type `V` can ever hold what the handle type `R` takes.
template <class V, class R>
inline constexpr bool may_hold = false;
template <class... Vs, class... Rs>
inline constexpr bool may_hold<Ref<Vs...>, Ref<Rs...>> = sizeof...(Vs) == 0 || sizeof...(Rs) == 0 ||
                                                         (widens<Ref<Rs>, Ref<Vs...>> || ...);

template <class V, class R>
constexpr bool require_may_hold() {
  static_assert(may_hold<V, R>,
                "pleach: this field can never hold the node that the pattern has there; give "
                "the fields in the order that PLEACH_FIELDS lists them");
  return may_hold<V, R>;
}

// Widens at compile time where it can, and otherwise checks.
template <class V, class... Ts>
V fitted(Ref<Ts...> ref) {
  if constexpr (widens<Ref<Ts...>, V>) {
    return ref;
  } else if constexpr (require_may_hold<V, Ref<Ts...>>()) {
    return pleach::cast<V>(ref);
  } else {
    std::terminate();
  }
}

struct Anything : PatternOf<> {
  template <class V, class M, class Next>
  static bool match(const V&, M&, const Next& next) {
    return next();
  }
};

// A plain value as the field type `V`. A number must survive that, or the pattern would match
// another.
template <class V, class T>
V as_field(const T& value) {
  if constexpr (std::is_integral_v<V> && std::is_arithmetic_v<T>) {
    static_assert(
        std::is_integral_v<T>,
        "pleach: the pattern has a floating-point value for an integer field; write an integer");
    const auto converted = static_cast<V>(value);
    if (!std::cmp_equal(+converted,
                        +static_cast<std::conditional_t<std::is_integral_v<T>, T, V>>(value))) {
      throw Error{"a pattern has " + to_text(value) + " for a field that cannot hold it"};
    }
    return converted;
  } else {
    return detail::convert<V>(value);
  }
}

template <class T>
struct Exactly : PatternOf<> {
  T expected;

  template <class V, class M, class Next>
  bool match(const V& value, [[maybe_unused]] M& captured, const Next& next) const {
    if constexpr (is_ref<V> && is_ref<T>) {
      ClassSearch* const search = Slots::search(captured);
      if (search != nullptr && search->pin(*Access::node(value), Access::node(expected), nullptr)) {
        return next() || search->unpin();
      }
    } else if constexpr (holds_handle<T>) {
      if (Slots::defer(captured)) {
        return next();
      }
    }
    if constexpr (Chunked<V> && std::is_same_v<V, T>) {
      return value == expected && next();  // A rule belongs to no factory.
    } else if constexpr (std::is_same_v<V, T>) {
      return detail::equal_values(value, expected) && next();
    } else {
      return detail::equal_values(value, detail::as_field<V>(expected)) && next();
    }
  }

  template <class V, class M>
  V build(const M&) const {
    return detail::as_field<V>(expected);
  }
};

template <class Part>
inline constexpr bool is_exact = false;
template <class T>
inline constexpr bool is_exact<Exactly<T>> = true;

// A plain value stands for itself, as a `V`.
template <class V, class Part>
auto as_pattern(Part part) {
  if constexpr (Pattern<Part>) {
    return part;
  } else if constexpr (std::is_convertible_v<Part, V>) {
    return Exactly<V>{{}, detail::as_field<V>(part)};
  } else {
    static_assert(Pattern<Part>,
                  "pleach: this value does not convert to the field that the pattern has it for; "
                  "give the fields in the order that PLEACH_FIELDS lists them");
    return Anything{};
  }
}

// Matches `parts` from `I` up to `End`, each against what `get` gives for its index.
template <std::size_t I, std::size_t End, class Parts, class Get, class M, class Next>
bool match_each(const Parts& parts, const Get& get, M& captured, const Next& next) {
  if constexpr (I == End) {
    return next();
  } else {
    return std::get<I>(parts).match(get(std::integral_constant<std::size_t, I>{}), captured, [&] {
      return detail::match_each<I + 1, End>(parts, get, captured, next);
    });
  }
}

// The positions of the descriptors of `T` that are not ignored.
template <class T>
inline constexpr auto seen_fields = hana::unpack(fields<T>, []<class... Fs>(const Fs&...) {
  std::array<std::size_t, (static_cast<std::size_t>(Fs::role != Role::ignore) + ... + 0)>
      positions{};
  [[maybe_unused]] std::size_t at = 0;
  [[maybe_unused]] std::size_t seen = 0;
  ((Fs::role != Role::ignore ? void(positions[seen++] = at++) : void(++at)), ...);
  return positions;
});

template <std::size_t I, class T>
decltype(auto) seen_field(T& value) {
  using Plain = std::remove_const_t<T>;
  return hana::at_c<seen_fields<Plain>[I]>(fields<Plain>).of(value);
}
template <std::size_t I, class T>
using SeenField = std::remove_cvref_t<decltype(detail::seen_field<I>(std::declval<T&>()))>;

template <class T, std::size_t I>
std::uint64_t hash_field(const Node& node) {
  return detail::hash_into(hash_seed, detail::seen_field<I>(value_of<T>(node)));
}

template <class T, class... Parts>
struct NodePattern : PatternOf<Parts...> {
  std::tuple<Parts...> parts;

  template <class V, class M, class Next>
  bool match(const V& handle, M& captured, const Next& next) const {
    if constexpr (require_may_hold<V, Ref<T>>()) {
      const Node* node = Access::node(handle);
      const auto get = [&](auto i) -> decltype(auto) {
        return detail::seen_field<i()>(value_of<T>(*node));
      };
      ClassSearch* members = nullptr;
      if (node->kind->id != type_id<T>()) {
        members = Slots::search(captured);
        node = members != nullptr ? members->enter(*node, type_id<T>()) : nullptr;
      }
      for (; node != nullptr; node = members != nullptr ? members->next() : nullptr) {
        if (detail::match_each<0, sizeof...(Parts)>(parts, get, captured, next)) {
          return true;
        }
      }
    }
    return false;
  }

  template <class V, class M>
  V build(const M& captured) const {
    T value{};
    detail::for_each_element(parts, [&](auto i, const auto& part) {
      detail::seen_field<i()>(value) = part.template build<SeenField<i(), T>>(captured);
    });
    return detail::fitted<V>(captured.factory().make(std::move(value)));
  }

  // Its first plain value is taken for the operator.
  RuleKey key() const {
    RuleKey key{&type_id<T>()};
    detail::for_each_element(parts, [&]<class I, class Part>(I, const Part& part) {
      if constexpr (is_exact<Part>) {
        if (key.read == nullptr) {
          key = {key.type, hash_field<T, I::value>, detail::hash_into(hash_seed, part.expected)};
        }
      }
    });
    return key;
  }
};

template <class Capture, class T>
struct Capturing {
  using IsPattern = void;
  using Type = T;
  using Captures = List<Capture>;

  static RuleKey key() { return {}; }

  template <class V, class M, class Next>
  static bool match(const V& value, M& captured, const Next& next) {
    const void*& slot = Slots::of<Capture>(captured);
    const void* const earlier = slot;
    const void* found = nullptr;
    ClassSearch* pinned = nullptr;
    if constexpr (!is_ref<T>) {
      static_assert(!is_ref<V>,
                    "pleach: a capture of a node takes a handle type; declare it as "
                    "Capture<\"name\", pleach::Ref<T>>");
      static_assert(std::is_same_v<V, T> || is_ref<V>,
                    "pleach: a capture's type differs from that of its field; declare it as "
                    "Capture<\"name\", FieldType>");
      found = std::addressof(value);
      if (earlier != nullptr && !(holds_handle<V> && Slots::defer(captured)) &&
          !detail::equal_values(*static_cast<const V*>(earlier), value)) {
        return false;
      }
    } else if constexpr (detail::require_may_hold<V, T>()) {
      found = Access::node(value);
      if (earlier != nullptr ? earlier != found : !(widens<V, T> || pleach::is<T>(value))) {
        pinned = Slots::search(captured);
        if (pinned == nullptr ||
            !pinned->pin(*Access::node(value), static_cast<const Node*>(earlier),
                         HandleTraits<T>::accepts)) {
          return false;
        }
      }
    }
    slot = earlier != nullptr ? earlier : found;
    const bool matched = next();
    slot = earlier;
    return matched || (pinned != nullptr && pinned->unpin());
  }

  template <class V, class M>
  static V build(const M& captured) {
    if constexpr (is_ref<T>) {
      T held = captured[Capture{}];
      if constexpr (!widens<T, V>) {
        const ClassSearch* const search = Slots::search(captured);
        if (search != nullptr && search->is_hole(*Access::node(held))) {
          return Access::adopt<V>(Access::leak(held));
        }
      }
      return detail::fitted<V>(std::move(held));
    } else if constexpr (is_ref<V>) {
      return {};  // `match` has said what is wrong.
    } else {
      return captured[Capture{}];
    }
  }
};

template <class A, class B>
struct OneOf : PatternOf<A, B> {
  A first;
  B second;

  template <class V, class M, class Next>
  bool match(const V& value, M& captured, const Next& next) const {
    return first.match(value, captured, next) || second.match(value, captured, next);
  }

  RuleKey key() const {
    const RuleKey a = first.key();
    const RuleKey b = second.key();
    if (a.type != b.type) {
      return {};
    }
    return a.read == b.read && a.hash == b.hash ? a : RuleKey{a.type};
  }
};

template <class A, class B>
struct Both : PatternOf<A, B> {
  A first;
  B second;

  template <class V, class M, class Next>
  bool match(const V& value, M& captured, const Next& next) const {
    return first.match(value, captured, [&] { return second.match(value, captured, next); });
  }

  RuleKey key() const { return first.key(); }
};

template <class P, class Guard>
struct Guarded : PatternOf<P> {
  P pattern;
  Guard guard;

  template <class V, class M, class Next>
  bool match(const V& value, M& captured, const Next& next) const {
    return pattern.match(value, captured, [&] {
      auto seen = Slots::only(typename P::Captures{}, captured);
      if constexpr (std::is_invocable_v<const Guard&, decltype(seen)>) {
        return (Slots::defer(captured) || guard(std::move(seen))) && next();
      } else {
        return (Slots::defer(captured) || guard(seen)) && next();
      }
    });
  }

  RuleKey key() const { return pattern.key(); }
};

// `pattern`, or the same with its parts `A` and `B` exchanged.
template <std::size_t A, std::size_t B, class P, class Make>
auto or_exchanged(const P& pattern, Make make) {
  const auto other = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return make(std::get < I == A ? B : I == B ? A : I > (pattern.parts)...);
  }
  (std::make_index_sequence<std::tuple_size_v<decltype(pattern.parts)>>{});
  return OneOf<P, std::remove_const_t<decltype(other)>>{{}, pattern, other};
}

}  // namespace pleach::detail

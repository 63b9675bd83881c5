// Patterns for rules. Their types follow the fields that they match, so one that could never match,
// or that uses a capture it lacks, does not compile. Wherever a pattern is taken, a plain value
// stands for itself, compared by `Equal`: 0.0 does not match -0.0.
#pragma once

#include <pleach/rewrite/detail/sequences.hpp>

namespace pleach {
namespace detail {

template <std::size_t N>
struct CaptureName {
  std::array<char, N> letters{};
  constexpr CaptureName(const char (&text)[N]) { std::copy_n(text, N, letters.begin()); }
};

}  // namespace detail

namespace patterns {

/// Matches anything.
inline constexpr detail::Anything any{};

/// Matches a node that the handle type `T` takes, or a field of any other type `T`, and makes it
/// available as `m[x]`: `constexpr Capture<"x", Expr> x`. Used twice, it must match the same both
/// times.
template <detail::CaptureName Name, class T = Ref<>>
struct Capture : detail::Capturing<Capture<Name, T>, T> {
  /// Captures only what also matches `pattern`.
  template <detail::Pattern P>
  auto operator()(P pattern) const {
    return detail::Both<P, Capture>{{}, std::move(pattern), *this};
  }
};

/// Matches a `T` whose fields match `parts`: one for each field that is not ignored, in the order
/// that `PLEACH_FIELDS` lists them. As a result it makes such a node, with defaults in its ignored
/// fields.
template <class T, class... Parts>
auto node(Parts... parts) {
  constexpr bool complete = sizeof...(Parts) == detail::seen_fields<T>.size();
  static_assert(complete,
                "pleach: node<T> takes one pattern for each field of T that is not ignored; write "
                "`any` for those that do not matter");
  if constexpr (complete) {
    const auto make = []<class... Ps>(Ps... made) {
      return detail::NodePattern<T, Ps...>{{}, {std::move(made)...}};
    };
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return make(detail::as_pattern<detail::SeenField<I, T>>(std::move(parts))...);
    }
    (std::index_sequence_for<Parts...>{});
  } else {
    return any;
  }
}

/// Ends a `list` or `bag`, and matches the elements that the other parts leave, in their order.
/// `taker` is `any`, or a capture of a `std::vector` of them, which costs a copy. In a result, it
/// stands for the elements of that capture.
template <detail::Pattern P>
auto rest(P /*taker*/) {
  constexpr bool takes_many = detail::CapturesVector<P> || std::is_same_v<P, detail::Anything>;
  static_assert(takes_many,
                "pleach: rest takes `any` or a capture of a vector; declare it as "
                "Capture<\"name\", std::vector<Element>>");
  return detail::RestPattern<std::conditional_t<takes_many, P, detail::Anything>>{};
}

/// Matches a vector or array of exactly these elements, or makes one. With a `rest`, it matches one
/// that starts with them.
template <class... Parts>
auto list(Parts... parts) {
  return detail::sequence_of<detail::ListPattern>(std::move(parts)...);
}

/// Matches as `list` does, but in any order. Each part in turn takes the first free element that it
/// matches, and goes on to the next if anything later fails. So `k` parts make up to `n^k` tries
/// among `n` elements: list the most selective first. As a result it is a `list`.
template <class... Parts>
auto bag(Parts... parts) {
  return detail::sequence_of<detail::BagPattern>(std::move(parts)...);
}

/// Matches as `pattern` does, or with its last two elements before any `rest` exchanged.
template <class... Parts>
requires(detail::single_parts<Parts...> >=
         2) auto either_order(const detail::ListPattern<Parts...>& pattern) {
  constexpr std::size_t count = detail::single_parts<Parts...>;
  return detail::or_exchanged<count - 2, count - 1>(
      pattern, [](auto... parts) { return patterns::list(parts...); });
}

/// Matches as `pattern` does, or with its last two fields that are handles exchanged.
template <class T, class... Parts>
auto either_order(const detail::NodePattern<T, Parts...>& pattern) {
  constexpr auto operands = []<std::size_t... I>(std::index_sequence<I...>) {
    std::pair<int, int> last{-1, -1};
    ((last = detail::is_ref<detail::SeenField<I, T>> ? std::pair<int, int>{last.second, I} : last),
     ...);
    return last;
  }
  (std::index_sequence_for<Parts...>{});
  static_assert(operands.first >= 0,
                "pleach: either_order needs a node with two handles; for operands in a vector, "
                "write either_order(list(a, b))");
  if constexpr (operands.first >= 0) {
    return detail::or_exchanged<operands.first, operands.second>(
        pattern, [](auto... parts) { return patterns::node<T>(parts...); });
  } else {
    return pattern;
  }
}

/// Matches as `pattern` does, where `guard(m)` is true. The guard sees the captures of `pattern` as
/// `m[x]`, and has `m.root()`, `m.factory()` and `m.query()`.
template <detail::Pattern P, class Guard>
auto when(P pattern, Guard guard) {
  return detail::Guarded<P, Guard>{{}, std::move(pattern), std::move(guard)};
}

}  // namespace patterns
}  // namespace pleach

// Sorts every type into one of a few shapes. Each operation on values is one `if constexpr` over
// them, so a new kind of field starts here.
#pragma once

#include <pleach/detail/numbers.hpp>
#include <pleach/reflect/fields.hpp>
#include <pleach/reflect/leaf.hpp>

#include <array>
#include <complex>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <stack>
#include <string>
#include <tuple>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

namespace pleach::detail {

template <class... Ts>
struct List {};

enum class Shape {
  integer,  // bool and enums too
  floating,
  complex,
  string,
  optional,  // shared_ptr<const T> too
  variant,
  tuple,  // pair too
  sequence,
  set,
  map,
  record,
  handle,
  leaf,
  borrowed,  // what it refers to may change or vanish: a pointer, a view, a C array
};

template <Shape S, class... Ts>
struct Made {
  static constexpr Shape shape = S;
  using Parts = List<std::remove_cv_t<Ts>...>;
};

// The types known by name. The node layer adds handles.
template <class T>
struct Known : Made<Shape::leaf> {};
template <>
struct Known<std::string> : Made<Shape::string> {};
template <class T>
struct Known<std::complex<T>> : Made<Shape::complex> {};
template <class T>
struct Known<std::optional<T>> : Made<Shape::optional, T> {};
template <class T>
struct Known<std::shared_ptr<const T>> : Made<Shape::optional, T> {};
template <class... Ts>
struct Known<std::variant<Ts...>> : Made<Shape::variant, Ts...> {};
template <class... Ts>
struct Known<std::tuple<Ts...>> : Made<Shape::tuple, Ts...> {};
template <class A, class B>
struct Known<std::pair<A, B>> : Made<Shape::tuple, A, B> {};
template <class T, std::size_t N>
struct Known<std::array<T, N>> : Made<Shape::sequence, T> {};
template <class T, class A>
struct Known<std::vector<T, A>> : Made<Shape::sequence, T> {};
template <class K, class... R>
struct Known<std::set<K, R...>> : Made<Shape::set, K> {};
template <class K, class... R>
struct Known<std::multiset<K, R...>> : Made<Shape::set, K> {};
template <class K, class... R>
struct Known<std::unordered_set<K, R...>> : Made<Shape::set, K> {};
template <class K, class... R>
struct Known<std::unordered_multiset<K, R...>> : Made<Shape::set, K> {};
template <class K, class V, class... R>
struct Known<std::map<K, V, R...>> : Made<Shape::map, K, V> {};
template <class K, class V, class... R>
struct Known<std::multimap<K, V, R...>> : Made<Shape::map, K, V> {};
template <class K, class V, class... R>
struct Known<std::unordered_map<K, V, R...>> : Made<Shape::map, K, V> {};
template <class K, class V, class... R>
struct Known<std::unordered_multimap<K, V, R...>> : Made<Shape::map, K, V> {};
// These are leaves, and only equality looks into them.
template <class T, class A>
struct Known<std::deque<T, A>> : Made<Shape::leaf, T> {};
template <class T, class A>
struct Known<std::list<T, A>> : Made<Shape::leaf, T> {};
template <class T, class A>
struct Known<std::forward_list<T, A>> : Made<Shape::leaf, T> {};
template <class T, class Container>
struct Known<std::stack<T, Container>> : Made<Shape::leaf, Container> {};
template <class T, class Container>
struct Known<std::queue<T, Container>> : Made<Shape::leaf, Container> {};
template <class T>
struct Known<std::shared_ptr<T>> : Made<Shape::borrowed> {};
template <class T>
struct Known<std::weak_ptr<T>> : Made<Shape::borrowed> {};
template <class T, class D>
struct Known<std::unique_ptr<T, D>> : Made<Shape::borrowed> {};
template <class T>
struct Known<std::reference_wrapper<T>> : Made<Shape::borrowed> {};
template <class T>
struct Known<std::initializer_list<T>> : Made<Shape::borrowed> {};

// How a handle is hashed and printed, which only the node layer knows.
template <class T>
struct HandleTraits;

template <class T>
concept HasLeafTraits = !requires {
  typename Leaf<T>::Unspecialised;
};

template <class T>
constexpr Shape find_shape() {
  if constexpr (HasLeafTraits<T>) {
    return Shape::leaf;
  } else if constexpr (Integer<T> || std::is_enum_v<T>) {
    return Shape::integer;
  } else if constexpr (std::is_floating_point_v<T>) {
    return Shape::floating;
  } else if constexpr (!std::is_class_v<T> && !std::is_union_v<T>) {
    return Shape::borrowed;
  } else if constexpr (Known<T>::shape != Shape::leaf) {
    return Known<T>::shape;
  } else if constexpr (Reflected<T>) {
    return Shape::record;
  } else {
    return std::ranges::enable_borrowed_range<T> || std::ranges::enable_view<T> ? Shape::borrowed
                                                                                : Shape::leaf;
  }
}
template <class T>
inline constexpr Shape shape_of = find_shape<T>();

template <class T>
concept Unordered = requires {
  typename T::hasher;
};

// The key of an element of the set or map `T`.
template <class T>
const typename T::key_type& key_of(const typename T::value_type& element) {
  if constexpr (shape_of<T> == Shape::map) {
    return element.first;
  } else {
    return element;
  }
}

// What a descriptor gives for a `T`, with any const of the member's own.
template <class T, class F>
using Declared = std::remove_reference_t<decltype(std::declval<F>().of(std::declval<T&>()))>;
template <class T, class F>
using FieldType = std::remove_cv_t<Declared<T, F>>;

// Loops over the descriptors of `T`. Hana's own cost seven functions each to compile, and a node
// type has a dozen.
template <class T, std::size_t I>
inline constexpr auto field_at = hana::at_c<I>(fields<T>);
template <class T, class = std::make_index_sequence<decltype(hana::length(fields<T>))::value>>
struct Fields;
template <class T, std::size_t... I>
struct Fields<T, std::index_sequence<I...>> {
  template <class Visit>
  static constexpr void for_each([[maybe_unused]] Visit&& visit) {
    (visit(field_at<T, I>), ...);
  }
  template <class Visit>
  static constexpr bool all_of([[maybe_unused]] Visit&& visit) {
    return (visit(field_at<T, I>) && ...);
  }
};

template <class T, class... Fs>
List<FieldType<T, Fs>...> field_types(const hana::tuple<Fs...>&);

template <class T>
constexpr auto find_parts() {
  if constexpr (shape_of<T> == Shape::record) {
    return decltype(detail::field_types<T>(fields<T>)){};
  } else if constexpr (shape_of<T> == Shape::leaf) {
    return List<>{};
  } else {
    return typename Known<T>::Parts{};
  }
}

template <class T>
using PartsOf = decltype(find_parts<T>());

// A worklist over types, because a struct may hold a vector of itself.
template <template <class> class Parts, class Seen, class Pending>
struct Closure {
  using Type = Seen;
};
template <class... As, class... Bs>
List<As..., Bs...> join(List<As...>, List<Bs...>);
template <template <class> class Parts, class... Seen, class T, class... Rest>
struct Closure<Parts, List<Seen...>, List<T, Rest...>>
    : std::conditional_t<
          (std::is_same_v<T, Seen> || ...), Closure<Parts, List<Seen...>, List<Rest...>>,
          Closure<Parts, List<Seen..., T>, decltype(detail::join(Parts<T>{}, List<Rest...>{}))>> {};

// `T` and every type nested in it, up to handles.
template <class T>
using Within = typename Closure<PartsOf, List<>, List<T>>::Type;

template <Shape S, class... Ts>
constexpr bool has_shape(List<Ts...>) {
  return ((shape_of<Ts> == S) || ...);
}
template <class T>
inline constexpr bool holds_handle = has_shape<Shape::handle>(Within<T>{});

// Calls `visit(index, element)` on each element of a tuple, the index as a constant.
template <class Tuple, class Visit>
constexpr void for_each_element(Tuple& tuple, Visit&& visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit(std::integral_constant<std::size_t, I>{}, std::get<I>(tuple)), ...);
  }
  (std::make_index_sequence<std::tuple_size_v<std::remove_const_t<Tuple>>>{});
}

// Calls `visit(index, value)` on what a variant holds, if anything, the index as a constant.
template <class Variant, class Visit>
constexpr void with_held(Variant& variant, Visit&& visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    ((variant.index() == I
          ? void(visit(std::integral_constant<std::size_t, I>{}, *std::get_if<I>(&variant)))
          : void()),
     ...);
  }
  (std::make_index_sequence<std::variant_size_v<std::remove_const_t<Variant>>>{});
}

// Whether what an optional holds is only part of an object, as when a `shared_ptr<const Base>`
// points to one of a derived class. A `Leaf::equal` is trusted to know of those.
template <class Optional>
bool holds_derived(const Optional& optional) {
  using Held = std::remove_cvref_t<decltype(*optional)>;
  if constexpr (std::is_polymorphic_v<Held> &&
                !requires(const Held& a) { Leaf<Held>::equal(a, a); }) {
    const Held& held = *optional;
    return typeid(held) != typeid(Held);
  } else {
    return false;
  }
}

// Sequences that are handled as one run of memory.
template <class T, class... Elements>
concept SequenceOf = (shape_of<T> == Shape::sequence) &&
                     (std::is_same_v<typename T::value_type, Elements> || ...);
template <class T>
concept Octets = SequenceOf<T, char, unsigned char, std::byte>;
template <class T>
concept Block = Octets<T> || SequenceOf<T, float, double>;

template <Block T>
std::string_view block_bytes(const T& value) {
  return {reinterpret_cast<const char*>(value.data()),
          value.size() * sizeof(typename T::value_type)};
}

}  // namespace pleach::detail

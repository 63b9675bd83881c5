// Sorts every type into one of a few shapes. A new shape is named here, taken apart in parts.hpp,
// and put together again in node/detail/bytes/decoder.hpp; all else follows from its `ShapeRules`.
#pragma once

#include <pleach/detail/numbers.hpp>
#include <pleach/reflect/fields.hpp>
#include <pleach/reflect/leaf.hpp>

#include <boost/mp11/list.hpp>
#include <boost/mp11/set.hpp>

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

namespace mp11 = boost::mp11;

template <class... Ts>
using List = mp11::mp_list<Ts...>;

// The types in any of the lists, each once, in order of first appearance.
template <class... Lists>
using Union = mp11::mp_set_union<List<>, Lists...>;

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

// Which of the types that it is made of a value holds, and what its *tag* says of that.
enum class Holds {
  nothing,  // It has no parts.
  each,     // One part of each. It has no tag.
  one,      // The one that its tag picks.
  many,     // As many of the only one as its tag counts.
};

// What a path adds to go to a part.
enum class PathStep { cannot, nothing, index, key, name };

struct ShapeRules {
  const char* stored_as;  // in a saved file
  Holds holds = Holds::nothing;
  PathStep step = PathStep::cannot;
  const char* open = nullptr;  // Without brackets, it prints as its part.
  const char* close = nullptr;
};

inline constexpr ShapeRules shape_rules[] = {
    // NOLINT(*-avoid-c-arrays): read in inner loops
    {"integer"},
    {"float"},
    {"complex", Holds::each, PathStep::cannot, "(", ")"},
    {"string"},
    {"optional", Holds::many, PathStep::nothing},
    {"variant", Holds::one, PathStep::nothing},
    {"tuple", Holds::each, PathStep::index, "(", ")"},
    {"sequence", Holds::many, PathStep::index, "[", "]"},
    {"set", Holds::many, PathStep::cannot, "{", "}"},
    {"map", Holds::many, PathStep::key, "{", "}"},
    {"struct", Holds::each, PathStep::name, "{", "}"},
    {"node"},
    {"bytes"},
    {"borrowed"},
};
static_assert(std::size(shape_rules) == static_cast<std::size_t>(Shape::borrowed) + 1);

constexpr const ShapeRules& rules_of(Shape shape) {
  return shape_rules[static_cast<std::size_t>(shape)];
}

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
struct Known<std::complex<T>> : Made<Shape::complex, T, T> {};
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
concept TraitsEqual = requires(const T& a) {
  Leaf<T>::equal(a, a);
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
inline constexpr Holds holds_of = rules_of(shape_of<T>).holds;

template <class T>
concept Unordered = requires {
  typename T::hasher;
};

// A `Seq` or `Map`, whose elements lie in nodes of their own. Only the store sees those; see
// collections/detail/collection.hpp.
template <class T>
concept Chunked = (Known<T>::shape != Shape::leaf) && requires {
  typename T::IsChunked;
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

template <class T>
inline constexpr std::size_t field_count = decltype(hana::length(fields<T>))::value;

// Loops over the descriptors of `T`. Hana's own cost seven functions each to compile, and a node
// type has a dozen.
template <class T, std::size_t I>
inline constexpr auto field_at = hana::at_c<I>(fields<T>);
template <class T, class = std::make_index_sequence<field_count<T>>>
struct Fields;
template <class T, std::size_t... I>
struct Fields<T, std::index_sequence<I...>> {
  template <class Visit>
  static constexpr void for_each([[maybe_unused]] Visit&& visit) {
    (visit(field_at<T, I>), ...);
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

// The types in `Seen` and all that `Parts` leads to from them. It is a fixed point, because a
// struct may hold a vector of itself.
template <template <class> class Parts, class Seen, class Before = void>
struct Closure;
template <template <class> class Parts, class... Seen, class Before>
struct Closure<Parts, List<Seen...>, Before>
    : Closure<Parts, mp11::mp_set_union<List<Seen...>, Parts<Seen>...>, List<Seen...>> {};
template <template <class> class Parts, class... Seen>
struct Closure<Parts, List<Seen...>, List<Seen...>> {
  using Type = List<Seen...>;
};

// `T` and every type nested in it, up to handles.
template <class T>
using Within = typename Closure<PartsOf, List<T>>::Type;

template <Shape S, class... Ts>
constexpr bool has_shape(List<Ts...>) {
  return ((shape_of<Ts> == S) || ...);
}
template <class T>
inline constexpr bool holds_handle = has_shape<Shape::handle>(Within<T>{});

template <class... Ts>
constexpr bool has_chunked(List<Ts...>) {
  return (Chunked<Ts> || ...);
}
template <class T>
inline constexpr bool holds_collection = detail::has_chunked(Within<T>{});

// Sequences that are handled as one run of memory.
template <class T, class... Elements>
concept SequenceOf = (shape_of<T> == Shape::sequence) && !Chunked<T> &&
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

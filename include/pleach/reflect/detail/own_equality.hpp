// Whether a type's `==` can be taken at its word. That `a == a` compiles says little: it may
// compare what the two convert to, or a base that lacks some of their members.
#pragma once

#include <pleach/reflect/detail/shape.hpp>

#include <concepts>

namespace pleach::detail {

// This loses to an `==` that takes the type itself, and beats one that needs any conversion.
namespace rival {
struct Won {};
template <class A, class B>
Won operator==(const A&, const B&);
template <class T>
concept Wins = requires(const T& a) {
  { a == a } -> std::same_as<Won>;
};
}  // namespace rival

template <class T>
concept LacksOwnEquality = (std::is_class_v<T> || std::is_union_v<T>)&&rival::Wins<T>;

// A derived class may put members in its base's padding, so sizes alone prove nothing.
template <class T, std::size_t Bytes>
struct Followed {
  [[no_unique_address]] T value;
  std::array<char, Bytes> more;
};
template <class A, class B, std::size_t... I>
constexpr bool end_alike(std::index_sequence<I...>) {
  return ((sizeof(Followed<A, I + 1>) == sizeof(Followed<B, I + 1>)) && ...);
}

// `Base` has every member that `T` has.
template <class Base, class T>
concept WholeBaseOf =
    std::is_base_of_v<Base, T> && !std::is_same_v<Base, T> && !std::is_abstract_v<Base> &&
    !std::is_abstract_v<T> && detail::end_alike<Base, T>(std::make_index_sequence<alignof(T)>{});

// Finds the base that a plain `==` takes. One that is a template deduces nothing from this.
template <class T>
struct AsWholeBase {
  template <WholeBaseOf<T> Base>
  operator const Base&() const;
};

template <template <class...> class Template>
struct Instance {
  template <class... As>
  static Template<As...>* of(const Template<As...>*);
};

// Asking for any template would find `T` itself if it is one, so the standard ones go first.
template <class T, template <class...> class First, template <class...> class... Rest>
auto find_base() {
  if constexpr (requires(T * derived) { Instance<First>::of(derived); }) {
    return decltype(Instance<First>::of(std::declval<T*>())){};
  } else if constexpr (sizeof...(Rest) != 0) {
    return detail::find_base<T, Rest...>();
  }
}
template <class T, std::size_t N>
std::array<T, N>* other_base(const std::array<T, N>*);
template <template <class...> class Template, class... As>
Template<As...>* other_base(const Template<As...>*);
void other_base(...);

template <class T>
using StandardBase =
    decltype(detail::find_base<T, std::vector, std::basic_string, std::variant, std::optional,
                               std::pair, std::tuple, std::map, std::set, std::unordered_map,
                               std::unordered_set, std::deque, std::list>());

// The instance of a template that `T` derives from, or void.
template <class T>
using TemplateBase = std::remove_pointer_t<
    std::conditional_t<std::is_void_v<StandardBase<T>>,
                       decltype(detail::other_base(std::declval<T*>())), StandardBase<T>>>;

// A base that is told the derived type, as in `struct Point : Facade<Point>`, can reach all of it.
template <class Base, class T>
inline constexpr bool is_facade = false;
template <template <class...> class Template, class T, class... Rest>
inline constexpr bool is_facade<Template<T, Rest...>, T> = std::is_empty_v<Template<T, Rest...>>;

// A container such as `small_vector<T, N>` adds to its base only room for the elements.
template <class T>
inline constexpr bool has_capacity_argument = false;
template <template <class, std::size_t, class...> class Template, class T, std::size_t N,
          class... Rest>
inline constexpr bool has_capacity_argument<Template<T, N, Rest...>> = true;
template <template <class, unsigned> class Template, class T, unsigned N>
inline constexpr bool has_capacity_argument<Template<T, N>> = true;

template <class T>
concept SmallContainer =
    has_capacity_argument<T> && std::is_void_v<StandardBase<T>> && !std::is_aggregate_v<T> &&
    requires(const T& container) {
  container.capacity();
  typename T::value_type;
};

template <class T>
constexpr bool has_operator_equal();

template <class... Ts>
constexpr bool all_have_operator_equal(List<Ts...>) {
  return (has_operator_equal<Ts>() && ...);
}

template <class T>
constexpr bool inherits_whole_equality() {
  using Base = TemplateBase<T>;
  if constexpr (WholeBaseOf<Base, T> || is_facade<Base, T>) {
    if constexpr (has_operator_equal<Base>()) {
      return true;
    }
  }
  return requires(const T& a) { a == AsWholeBase<T>{}; };
}

template <class T>
concept SeemsComparable = requires(const T& a) {
  static_cast<bool>(a == a);
};

// A container declares `==` even when its elements have none, so look inside as well.
template <class T>
constexpr bool has_operator_equal() {
  if constexpr (!SeemsComparable<T>) {
    return false;
  } else if constexpr (SmallContainer<T>) {
    return has_operator_equal<typename T::value_type>();
  } else if constexpr (LacksOwnEquality<T>) {
    return inherits_whole_equality<T>();
  } else if constexpr (
      requires { requires !std::is_same_v<typename T::value_type, T>; } &&
      requires { typename T::allocator_type; }) {
    return has_operator_equal<typename T::value_type>();
  } else if constexpr (requires { typename T::container_type; }) {
    return has_operator_equal<typename T::container_type>();
  } else {
    return requires { typename T::element_type; }
    || detail::all_have_operator_equal(typename Known<T>::Parts{});
  }
}

}  // namespace pleach::detail

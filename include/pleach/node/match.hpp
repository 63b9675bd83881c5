// Dispatch on a node's type.
#pragma once

#include <pleach/node/ref.hpp>

namespace pleach {
namespace detail {

// What a handler takes: a node type, a handle type, or `Generic` if it is a template.
struct Generic {};
template <class R, class P>
std::remove_cvref_t<P> parameter(R (*)(P));
template <class R, class C, class P>
std::remove_cvref_t<P> parameter(R (C::*)(P));
template <class R, class C, class P>
std::remove_cvref_t<P> parameter(R (C::*)(P) const);

template <class Handler>
struct ParameterOf {
  using Type = Generic;
};
template <class Handler>
requires requires { detail::parameter(&Handler::operator()); }
struct ParameterOf<Handler> {
  using Type = decltype(detail::parameter(&Handler::operator()));
};
template <class Function>
requires requires(Function* function) { detail::parameter(function); }
struct ParameterOf<Function*> {
  using Type = decltype(detail::parameter(std::declval<Function*>()));
};
template <class Handler>
using Parameter = typename ParameterOf<std::decay_t<Handler>>::Type;

// Unlike `std::is_base_of`, this may be asked of a node type that is only declared so far.
template <class T, class Base>
inline constexpr bool derives = std::is_convertible_v<const T*, const Base*>;

template <std::size_t Index, class Handler>
struct Held {
  Handler& handler;
};

constexpr std::size_t first_true(std::initializer_list<bool> flags) {
  std::size_t index = 0;
  for (const bool* flag = flags.begin(); flag != flags.end() && !*flag; ++flag) {
    ++index;
  }
  return index;
}

// The handlers of one match. A `std::tuple` of forty would be most of its file's time to compile.
template <class Indices, class Parameters, class... Handlers>
struct HandlerList;
template <std::size_t... I, class... Parameters, class... Handlers>
struct HandlerList<std::index_sequence<I...>, List<Parameters...>, Handlers...>
    : Held<I, Handlers>... {
  static constexpr std::size_t none = sizeof...(I);

  // Which one gets a `T`: the first that names it, else the first other that can take it.
  template <class T>
  static constexpr std::size_t choose() {
    // Asking a generic handler compiles its body, so it is asked only about the types left to it.
    if constexpr (constexpr std::size_t named = first_true({__is_same(T, Parameters)...});
                  named != none) {
      return named;
    } else {
      return first_true({(widens<Ref<T>, Parameters> || derives<T, Parameters> ||
                          std::conjunction_v<std::is_same<Parameters, Generic>,
                                             std::is_invocable<Handlers&, const T&>>)...});
    }
  }
};

template <std::size_t Index, class Handler>
Handler& handler_at(const Held<Index, Handler>&);

// Stands in for the result of a match that did not compile, so that one error is reported.
struct Unmatched {
  template <class T>
  operator T() const;
};

// Whether a handler is given the very handle that is matched, and not a temporary. One that
// captures nothing has no other handle to refer to, so it needs no such care.
template <class Handler, class Argument, class Matched>
concept GetsMatched =
    std::is_same_v<Argument, Matched> && !std::is_empty_v<std::remove_cvref_t<Handler>> &&
    std::is_invocable_v<Handler, const Matched&>;

// A result that may refer to a temporary argument is copied.
template <class Result, class Argument>
using Outliving = std::conditional_t<std::is_same_v<std::remove_cvref_t<Result>, Argument> &&
                                         !std::is_same_v<Result, Argument&>,
                                     Argument, Result>;

// Handler `Index`, when it is given an `Argument`.
template <std::size_t Index, class Argument, class Handler>
struct Target {
  using TakesHandle = std::bool_constant<is_ref<Argument>>;

  template <class Matched>
  static decltype(auto) call(const Matched& ref, const Held<Index, Handler>& held) {
    if constexpr (GetsMatched<Handler&, Argument, Matched>) {
      return held.handler(ref);
    } else if constexpr (is_ref<Argument>) {
      return [&]() -> Outliving<std::invoke_result_t<Handler&, Argument>, Argument> {
        return held.handler(Access::share<Argument>(Access::node(ref)));
      }();
    } else if constexpr (!requires(const Argument& fields) { held.handler(fields); }) {
      static_assert(sizeof(Matched) == 0,
                    "pleach: nodes are immutable; let the handler take const T&, and change a "
                    "node with pleach::with");
      return Unmatched{};
    } else {
      return held.handler(detail::value_of<Argument>(*Access::node(ref)));
    }
  }
};

// One arm of a match: the nodes that `Tested` takes, and where they go.
template <class Tested, class Where>
struct Arm {
  using Test = Tested;
  using To = Where;
};

template <class T, class Handlers, std::size_t Index = Handlers::template choose<T>(),
          class Handler = std::remove_reference_t<decltype(detail::handler_at<Index>(
              std::declval<Handlers>()))>>
using ArmFor =
    Arm<T, Target<Index, std::conditional_t<is_ref<Parameter<Handler>>, Parameter<Handler>, T>,
                  Handler>>;

// A handler that takes a handle may serve many types. Its arms become one, which needs no test.
template <class Arms, class ToHandles>
struct Merged {
  using Type = Arms;
};
template <class Arms, class First, class... Others>
struct Merged<Arms, List<First, Others...>> {
  template <class Other>
  using IsAlike = std::is_same<typename Other::To, typename First::To>;
  using Type = mp11::mp_append<mp11::mp_remove_if<Arms, IsAlike>, List<First>>;
};
template <class Arm>
using GoesToHandle = typename Arm::To::TakesHandle;

// On a `Ref<>`, a generic handler gets the handle.
template <class Handler>
using OpenParameter =
    std::conditional_t<std::is_same_v<Parameter<Handler>, Generic>, Ref<>, Parameter<Handler>>;

template <class... Handlers>
constexpr bool takes_the_rest() {
  bool last = false;
  ((last = std::is_same_v<OpenParameter<Handlers>, Ref<>>), ...);
  return last;
}

// Handles of different types meet in one that takes them all.
template <class A, class B>
using United =
    std::conditional_t<widens<A, B>, B,
                       std::conditional_t<widens<B, A>, A, mp11::mp_set_union<Ref<>, A, B>>>;

template <class T>
constexpr bool is_or_holds_view() {
  return []<class... Parts>(List<Parts...>) {
    return std::ranges::enable_borrowed_range<T> || (is_or_holds_view<Parts>() || ...);
  }(typename Known<T>::Parts{});
}

// A view would dangle if any handler returned a value that owns what it shows. The result is then
// that value's type, provided that the others can become one.
template <class Result, class View>
concept OwnerFor = std::is_class_v<Result> && !std::is_same_v<Result, View> &&
                   (!std::is_trivially_destructible_v<Result> ||
                    (std::ranges::range<Result> && !is_or_holds_view<Result>()));
template <class Plain, class All, class... Rest>
struct Owning {
  using type = Plain;
};
template <class View, class... All, class First, class... Rest>
struct Owning<View, List<All...>, First, Rest...>
    : std::conditional_t<OwnerFor<First, View>,
                         std::enable_if<(std::is_constructible_v<First, All> && ...), First>,
                         Owning<View, List<All...>, Rest...>> {};

template <class... Results>
struct Common : std::common_type<Results...> {};
template <class Result, class... Rest>
requires(std::is_same_v<Result, Rest>&&...) struct Common<Result, Rest...> {
  using type = Result;
};
template <class... As, class... Bs, class... Rest>
requires(!std::is_same_v<Ref<As...>, Ref<Bs...>> ||
         !(std::is_same_v<Ref<As...>, Rest> && ...)) struct Common<Ref<As...>, Ref<Bs...>, Rest...>
    : Common<United<Ref<As...>, Ref<Bs...>>, Rest...> {
};

template <class... Results>
struct ResultOf : Common<Results...> {};
template <class... Results>
requires(is_or_holds_view<typename Common<Results...>::type>()) struct ResultOf<Results...>
    : Owning<typename Common<Results...>::type, List<Results...>, Results...> {
};

// The last arm needs no test: the arms cover all that the handle can hold.
template <class Result, class First, class... Rest, class Matched, class Handlers>
Result run_arms(List<First, Rest...>, const Matched& ref, Handlers& handlers) {
  if constexpr (sizeof...(Rest) != 0) {
    if (!HandleTraits<Handle<typename First::Test>>::accepts(*Access::node(ref))) {
      return detail::run_arms<Result>(List<Rest...>{}, ref, handlers);
    }
  }
  if constexpr (std::is_convertible_v<decltype(First::To::call(ref, handlers)), Result>) {
    return First::To::call(ref, handlers);
  } else {
    return static_cast<Result>(First::To::call(ref, handlers));
  }
}

template <class... Arms, class Matched, class Handlers>
decltype(auto) dispatch(const Matched& ref, Handlers handlers) {
  detail::node_of(ref);
  using Results = ResultOf<decltype(Arms::To::call(ref, handlers))...>;
  constexpr bool agree = requires { typename Results::type; };
  static_assert(agree,
                "pleach: the handlers of a match return unrelated types; give each the same "
                "return type, as in [](const Num& n) -> Expr");
  // On a `Ref<>` the arms may overlap, and so keep their order.
  using ToHandles = std::conditional_t<std::is_same_v<Matched, Ref<>>, List<>,
                                       mp11::mp_copy_if<List<Arms...>, GoesToHandle>>;
  if constexpr (agree) {
    return detail::run_arms<typename Results::type>(
        typename Merged<List<Arms...>, ToHandles>::Type{}, ref, handlers);
  }
}

template <class T>
struct MissingHandlerFor {
  static_assert(sizeof(T*) == 0,
                "pleach: match misses a case; add a handler that takes this node "
                "type, or a last one that takes const pleach::Ref<>&");
};

template <class T, class Handlers>
constexpr bool is_handled() {
  if constexpr (Handlers::template choose<T>() == Handlers::none) {
    return MissingHandlerFor<T>{}, false;
  } else {
    return true;
  }
}

}  // namespace detail

/// Calls the handler that takes the node's `const T&`, and returns its result as the common type of
/// all results, or as the owner where a view and an owner meet. Types that no handler names go to
/// the first that is generic, takes a handle that fits, or takes a base class (unless `ref` is a
/// `Ref<>`). Every type must be handled, so on a `Ref<>` the last handler takes `const Ref<>&`.
/// Costs one comparison for each type tried, and throws `Error` on a null handle.
template <class... Ts, class... Handlers>
decltype(auto) match(const Ref<Ts...>& ref, Handlers&&... handlers) {
  using namespace detail;
  using All = HandlerList<std::index_sequence_for<Handlers...>, List<Parameter<Handlers>...>,
                          std::remove_reference_t<Handlers>...>;
  if constexpr (sizeof...(Ts) != 0) {
    if constexpr (((All::template choose<Ts>() != All::none) && ...)) {
      return detail::dispatch<ArmFor<Ts, All>...>(ref, All{{handlers}...});
    } else {
      static_cast<void>((is_handled<Ts, All>() && ...));
      return Unmatched{};
    }
  } else if constexpr (takes_the_rest<Handlers...>()) {
    return [&]<std::size_t... I>(std::index_sequence<I...>)->decltype(auto) {
      return detail::dispatch<
          Arm<OpenParameter<Handlers>,
              Target<I, OpenParameter<Handlers>, std::remove_reference_t<Handlers>>>...>(
          ref, All{{handlers}...});
    }
    (std::index_sequence_for<Handlers...>{});
  } else {
    static_assert(sizeof...(Ts) != 0,
                  "pleach: match misses a case; on a Ref<>, add a last handler "
                  "that takes const pleach::Ref<>&");
    return Unmatched{};
  }
}

}  // namespace pleach

// Overloads whose parameters have the types of the keys and value, so that a number is converted in
// the caller's code. Only there can a compiler tell a literal that fits from one that does not, and
// warn as it would of a call. A template cannot take such a list of parameters from its first
// argument, so there is one overload for each count of keys. Each passes its arguments to the
// general form, which stands aside for it when a number needs converting.
#pragma once

#include <pleach/query/detail/cell_type.hpp>

#include <boost/preprocessor/arithmetic/inc.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/repeat.hpp>

#define PLEACH_DETAIL_MOST_TYPED_KEYS 8

namespace pleach::detail {

template <auto F>
using QuerySignature = decltype(detail::signature(F));
template <class Tag>
using InputSignature = decltype(detail::signature(static_cast<Tag*>(nullptr)));

template <class To, class From>
inline constexpr bool converts_number =
    !std::is_same_v<To, std::remove_cvref_t<From>> &&
    (std::is_arithmetic_v<To> || std::is_arithmetic_v<std::remove_cvref_t<From>>);

template <class Parameters, class... Arguments>
inline constexpr bool converts_any = false;
template <class... Parameters, class... Arguments>
requires(sizeof...(Parameters) == sizeof...(Arguments) &&
         (converts_number<Parameters, Arguments> ||
          ...)) inline constexpr bool converts_any<List<Parameters...>, Arguments...> =
    (std::is_convertible_v<Arguments, const Parameters&> && ...);

// Whether a typed overload is to take these arguments. Those that do not fit are left to the
// general form, which explains why.
template <class Of, class Parameters, class... Arguments>
concept ForTyped =
    (Of::key_count <= PLEACH_DETAIL_MOST_TYPED_KEYS) && converts_any<Parameters, Arguments...>;

template <auto F, class... Keys>
concept ConvertsKeys = ForTyped < QuerySignature<F>,
typename QuerySignature<F>::KeyList, Keys... > ;

template <auto F, class... Keys>
inline constexpr bool is_token_first = false;
template <auto F, class First, class... Keys>
inline constexpr bool is_token_first<F, First, Keys...> =
    StopToken<First> && sizeof...(Keys) == QuerySignature<F>::key_count;

// These three constrain the general forms.
template <auto F, class... Keys>
concept QueryKeys = QueryFunction<F> && !ConvertsKeys<F, Keys...> && !is_token_first<F, Keys...>;

template <class Tag, class... Keys>
concept InputKeys = !ForTyped<InputSignature<Tag>, typename InputSignature<Tag>::KeyList, Keys...>;

template <class Tag, class... Arguments>
concept KeysAndValue =
    !ForTyped<InputSignature<Tag>, typename InputSignature<Tag>::KeyAndValueList, Arguments...>;

}  // namespace pleach::detail

#define PLEACH_DETAIL_QUERY_KEY(z, i, n) \
  typename detail::QuerySignature<F>::template Key<n, i> key##i
#define PLEACH_DETAIL_INPUT_KEY(z, i, n) \
  typename detail::InputSignature<Tag>::template Key<n, i> key##i
// As an rvalue, a key fits the general form better than the overload that passes it on.
#define PLEACH_DETAIL_ARGUMENT(z, i, unused) std::move(key##i)

#define PLEACH_DETAIL_QUERY_KEYS(n) BOOST_PP_ENUM(n, PLEACH_DETAIL_QUERY_KEY, n)
#define PLEACH_DETAIL_INPUT_KEYS(n) BOOST_PP_ENUM(n, PLEACH_DETAIL_INPUT_KEY, n)
#define PLEACH_DETAIL_ARGUMENTS(n) BOOST_PP_ENUM(n, PLEACH_DETAIL_ARGUMENT, ~)
#define PLEACH_DETAIL_CALLS_WITH(z, fewer, calls) calls(BOOST_PP_INC(fewer))

// A class declares its overloads with this, and one of the lists below. The unnamed template
// parameters take the types of the arguments, should a caller write those.
#define PLEACH_DETAIL_TYPED_CALLS(calls)                                          \
  BOOST_PP_REPEAT(PLEACH_DETAIL_MOST_TYPED_KEYS, PLEACH_DETAIL_CALLS_WITH, calls) \
  static_assert(true)

#define PLEACH_DETAIL_QUERY_CALLS(n)                                 \
  template <auto F, class...>                                        \
  const detail::QueryValue<F>& get(PLEACH_DETAIL_QUERY_KEYS(n)) {    \
    return get<F>(PLEACH_DETAIL_ARGUMENTS(n));                       \
  }                                                                  \
  template <class Tag, class...>                                     \
  const detail::InputValue<Tag>& get(PLEACH_DETAIL_INPUT_KEYS(n)) {  \
    return get<Tag>(PLEACH_DETAIL_ARGUMENTS(n));                     \
  }                                                                  \
  template <class Tag, class...>                                     \
  const detail::InputValue<Tag>* find(PLEACH_DETAIL_INPUT_KEYS(n)) { \
    return find<Tag>(PLEACH_DETAIL_ARGUMENTS(n));                    \
  }

#define PLEACH_DETAIL_WORLD_CALLS(n)                                                \
  template <detail::InputTag Tag, class...>                                         \
  void set(PLEACH_DETAIL_INPUT_KEYS(n), detail::InputValue<Tag>&& value) {          \
    write<Tag>(std::move(value), PLEACH_DETAIL_ARGUMENTS(n));                       \
  }                                                                                 \
  template <detail::InputTag Tag, class...>                                         \
  void set(PLEACH_DETAIL_INPUT_KEYS(n), const detail::InputValue<Tag>& value) {     \
    write<Tag>(value, PLEACH_DETAIL_ARGUMENTS(n));                                  \
  }                                                                                 \
  template <class Tag, class...>                                                    \
  void erase(PLEACH_DETAIL_INPUT_KEYS(n)) {                                         \
    return erase<Tag>(PLEACH_DETAIL_ARGUMENTS(n));                                  \
  }                                                                                 \
  template <auto F, class...>                                                       \
  detail::QueryValue<F> get(PLEACH_DETAIL_QUERY_KEYS(n)) {                          \
    return get<F>(PLEACH_DETAIL_ARGUMENTS(n));                                      \
  }                                                                                 \
  template <auto F, detail::StopToken Token, class...>                              \
  detail::QueryValue<F> get(Token stop, PLEACH_DETAIL_QUERY_KEYS(n)) {              \
    return get<F>(std::move(stop), PLEACH_DETAIL_ARGUMENTS(n));                     \
  }                                                                                 \
  template <class Tag, class...>                                                    \
  detail::InputValue<Tag> get(PLEACH_DETAIL_INPUT_KEYS(n)) {                        \
    return get<Tag>(PLEACH_DETAIL_ARGUMENTS(n));                                    \
  }                                                                                 \
  template <class Diagnostic, auto F, class...>                                     \
  std::vector<Diagnostic> diagnostics(PLEACH_DETAIL_QUERY_KEYS(n)) {                \
    return diagnostics<Diagnostic, F>(PLEACH_DETAIL_ARGUMENTS(n));                  \
  }                                                                                 \
  template <class Diagnostic, auto F, detail::StopToken Token, class...>            \
  std::vector<Diagnostic> diagnostics(Token stop, PLEACH_DETAIL_QUERY_KEYS(n)) {    \
    return diagnostics<Diagnostic, F>(std::move(stop), PLEACH_DETAIL_ARGUMENTS(n)); \
  }

#define PLEACH_DETAIL_ENGINE_CALLS(n)                    \
  template <auto F, class...>                            \
  [[nodiscard]] Hold hold(PLEACH_DETAIL_QUERY_KEYS(n)) { \
    return hold<F>(PLEACH_DETAIL_ARGUMENTS(n));          \
  }

#define PLEACH_DETAIL_CAUSES_CALLS(n)                         \
  template <auto F, class...>                                 \
  std::vector<Cause> why(PLEACH_DETAIL_QUERY_KEYS(n)) const { \
    return why<F>(PLEACH_DETAIL_ARGUMENTS(n));                \
  }

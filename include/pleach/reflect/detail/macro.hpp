// The parser behind PLEACH_FIELDS. A macro cannot call itself, so nested groups are first unrolled
// into a flat list with markers, one level a pass, and then each entry is turned into code.
#pragma once

#include <boost/preprocessor/repetition/for.hpp>

// Without this, a misspelt member comes with a note for each of some sixty expansions.
#if __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif

// clang-format off
#define PLEACH_DETAIL_ENTRIES(...)                                                                 \
  PLEACH_DETAIL_EACH(PLEACH_DETAIL_ENTRY,                                                          \
      PLEACH_DETAIL_UNROLL(PLEACH_DETAIL_UNROLL(PLEACH_DETAIL_UNROLL(PLEACH_DETAIL_UNROLL(         \
          __VA_ARGS__)))))

// Pasting an entry to a prefix calls the macro of its role, if there is one. That macro puts its
// result second in the list, which is otherwise the place of the result for a bare name.
#define PLEACH_DETAIL_CHOOSE(...) PLEACH_DETAIL_SECOND(__VA_ARGS__, ~)
#define PLEACH_DETAIL_SECOND(first, second, ...) PLEACH_DETAIL_UNWRAP second
#define PLEACH_DETAIL_UNWRAP(...) __VA_ARGS__

#define PLEACH_DETAIL_UNROLL(...) PLEACH_DETAIL_EACH(PLEACH_DETAIL_UNROLL_ONE, __VA_ARGS__)
#define PLEACH_DETAIL_UNROLL_ONE(entry) PLEACH_DETAIL_CHOOSE(PLEACH_DETAIL_GROUP_##entry, (entry,))
#define PLEACH_DETAIL_GROUP_scope(...) ~, (__VA_OPT__(pleach_open(), __VA_ARGS__, pleach_close(),))

#define PLEACH_DETAIL_ENTRY(entry)                                                                 \
  PLEACH_DETAIL_CHOOSE(PLEACH_DETAIL_ROLE_##entry, PLEACH_DETAIL_FIELD(ordinary, entry))
#define PLEACH_DETAIL_FIELD(role, f) (::pleach::field<::pleach::Role::role>(#f, &Described::f),)
#define PLEACH_DETAIL_ROLE_ignore(f) ~, PLEACH_DETAIL_FIELD(ignore, f)
#define PLEACH_DETAIL_ROLE_variable(f) ~, PLEACH_DETAIL_FIELD(variable, f)
#define PLEACH_DETAIL_ROLE_bind(f) ~, PLEACH_DETAIL_FIELD(bind, f)
#define PLEACH_DETAIL_ROLE_def(f) ~, PLEACH_DETAIL_FIELD(def, f)
#define PLEACH_DETAIL_ROLE_compare_as(f, ...) ~, (::pleach::compare_as(#f, &Described::f, __VA_ARGS__),)
#define PLEACH_DETAIL_ROLE_pleach_open() ~, (::pleach::detail::Entries{)
#define PLEACH_DETAIL_ROLE_pleach_close() ~, (}.as_scope(),)
#define PLEACH_DETAIL_ROLE_scope(...) ~, (::pleach::detail::TooDeep{},)

// Calls `m` on each of up to 256 arguments; the last may be empty. Boost's own loops over arguments
// stop at 64.
#define PLEACH_DETAIL_EACH(m, ...)                                                                 \
  BOOST_PP_FOR((m, __VA_ARGS__), PLEACH_DETAIL_HAS_MORE, PLEACH_DETAIL_DROP, PLEACH_DETAIL_APPLY)
#define PLEACH_DETAIL_HAS_MORE(r, rest) PLEACH_DETAIL_HAS_MORE_IN rest
#define PLEACH_DETAIL_HAS_MORE_IN(m, ...) PLEACH_DETAIL_CHOOSE(__VA_OPT__(~, (1)), (0))
#define PLEACH_DETAIL_DROP(r, rest) PLEACH_DETAIL_DROP_IN rest
#define PLEACH_DETAIL_DROP_IN(m, first, ...) (m, __VA_ARGS__)
#define PLEACH_DETAIL_APPLY(r, rest) PLEACH_DETAIL_APPLY_IN rest
#define PLEACH_DETAIL_APPLY_IN(m, first, ...) PLEACH_DETAIL_ON(m, first)
#define PLEACH_DETAIL_ON(m, ...) __VA_OPT__(m(__VA_ARGS__))
// clang-format on

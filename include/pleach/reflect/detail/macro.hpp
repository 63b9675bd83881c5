// The parser behind PLEACH_FIELDS: a loop over the entries that are left. A group puts its own at
// their front, with a mark after them.
#pragma once

#include <boost/preprocessor/repetition/for.hpp>

// Without this, a misspelt member comes with a note for each of some sixty expansions.
#if __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif

// clang-format off
// Boost's loops over arguments stop at 64, and this one at 256. Each entry is followed by a comma.
#define PLEACH_DETAIL_ENTRIES(...)                                                                 \
  BOOST_PP_FOR((__VA_OPT__(__VA_ARGS__,)), PLEACH_DETAIL_HAS_MORE, PLEACH_DETAIL_NEXT, PLEACH_DETAIL_EMIT)

#define PLEACH_DETAIL_HAS_MORE(r, rest) PLEACH_DETAIL_IS_ANY rest
#define PLEACH_DETAIL_IS_ANY(...) PLEACH_DETAIL_CHOOSE(__VA_OPT__(~, (1)), (0))

#define PLEACH_DETAIL_NEXT(r, rest) PLEACH_DETAIL_AFTER_FIRST rest
#define PLEACH_DETAIL_AFTER_FIRST(entry, ...) (PLEACH_DETAIL_CHOOSE(PLEACH_DETAIL_GROUP_##entry, ()) __VA_ARGS__)
#define PLEACH_DETAIL_GROUP_scope(...) ~, (__VA_OPT__(__VA_ARGS__,) pleach_close(),)

#define PLEACH_DETAIL_EMIT(r, rest) PLEACH_DETAIL_EMIT_FIRST rest
#define PLEACH_DETAIL_EMIT_FIRST(entry, ...) PLEACH_DETAIL_UNLESS_EMPTY(entry)
#define PLEACH_DETAIL_UNLESS_EMPTY(...) __VA_OPT__(PLEACH_DETAIL_ENTRY(__VA_ARGS__))
#define PLEACH_DETAIL_ENTRY(entry)                                                                 \
  PLEACH_DETAIL_CHOOSE(PLEACH_DETAIL_ROLE_##entry, PLEACH_DETAIL_FIELD(ordinary, entry))
#define PLEACH_DETAIL_FIELD(role, f) (::pleach::field<::pleach::Role::role>(#f, &Described::f),)
#define PLEACH_DETAIL_ROLE_ignore(f) ~, PLEACH_DETAIL_FIELD(ignore, f)
#define PLEACH_DETAIL_ROLE_variable(f) ~, PLEACH_DETAIL_FIELD(variable, f)
#define PLEACH_DETAIL_ROLE_bind(f) ~, PLEACH_DETAIL_FIELD(bind, f)
#define PLEACH_DETAIL_ROLE_def(f) ~, PLEACH_DETAIL_FIELD(def, f)
#define PLEACH_DETAIL_ROLE_declare(f) ~, PLEACH_DETAIL_FIELD(declare, f)
#define PLEACH_DETAIL_ROLE_compare_as(f, ...) ~, (::pleach::compare_as(#f, &Described::f, __VA_ARGS__),)
#define PLEACH_DETAIL_ROLE_scope(...) ~, (::pleach::detail::Entries{)
#define PLEACH_DETAIL_ROLE_pleach_close() ~, (}.as_scope(),)

// Pasting an entry to a prefix calls the macro of its role, if there is one. That macro puts its
// result second in the list, which is otherwise the place of the result for a bare name.
#define PLEACH_DETAIL_CHOOSE(...) PLEACH_DETAIL_SECOND(__VA_ARGS__, ~)
#define PLEACH_DETAIL_SECOND(first, second, ...) PLEACH_DETAIL_UNWRAP second
#define PLEACH_DETAIL_UNWRAP(...) __VA_ARGS__
// clang-format on

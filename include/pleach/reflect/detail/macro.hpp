// The parser behind PLEACH_FIELDS. A macro cannot call itself, so nested groups are first unrolled
// into a flat list with markers, one level a pass, and then each entry is turned into code.
#pragma once

// Without this, a misspelt member comes with a note for each of some sixty expansions.
#if __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif

// clang-format off
#define PLEACH_DETAIL_ENTRIES(...)                                                                 \
  PLEACH_DETAIL_EACH_256(PLEACH_DETAIL_ENTRY,                                                      \
      PLEACH_DETAIL_UNROLL(PLEACH_DETAIL_UNROLL(PLEACH_DETAIL_UNROLL(PLEACH_DETAIL_UNROLL(         \
          __VA_ARGS__)))))

// Pasting an entry to a prefix calls the macro of its role, if there is one. That macro puts its
// result second in the list, which is otherwise the place of the result for a bare name.
#define PLEACH_DETAIL_CHOOSE(...) PLEACH_DETAIL_SECOND(__VA_ARGS__, ~)
#define PLEACH_DETAIL_SECOND(first, second, ...) PLEACH_DETAIL_UNWRAP second
#define PLEACH_DETAIL_UNWRAP(...) __VA_ARGS__

#define PLEACH_DETAIL_UNROLL(...) PLEACH_DETAIL_EACH_256(PLEACH_DETAIL_UNROLL_ONE, __VA_ARGS__)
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

// Calls `m` on each argument. Each level hands a quarter to the one below, and stops at the end of
// the list, so a short list costs little.
#define PLEACH_DETAIL_EACH_256(m, ...) __VA_OPT__(                                                 \
  PLEACH_DETAIL_EACH_64(m, __VA_ARGS__) PLEACH_DETAIL_REST_256(m, PLEACH_DETAIL_DROP_64(__VA_ARGS__)))
#define PLEACH_DETAIL_REST_256(m, ...) __VA_OPT__(                                                 \
  PLEACH_DETAIL_EACH_64(m, __VA_ARGS__)                                                            \
  PLEACH_DETAIL_EACH_64(m, PLEACH_DETAIL_DROP_64(__VA_ARGS__))                                     \
  PLEACH_DETAIL_EACH_64(m, PLEACH_DETAIL_DROP_64(PLEACH_DETAIL_DROP_64(__VA_ARGS__))))
#define PLEACH_DETAIL_EACH_64(m, ...) __VA_OPT__(                                                  \
  PLEACH_DETAIL_EACH_16(m, __VA_ARGS__)                                                            \
  PLEACH_DETAIL_EACH_16(m, PLEACH_DETAIL_DROP_16(__VA_ARGS__))                                     \
  PLEACH_DETAIL_EACH_16(m, PLEACH_DETAIL_DROP_32(__VA_ARGS__))                                     \
  PLEACH_DETAIL_EACH_16(m, PLEACH_DETAIL_DROP_16(PLEACH_DETAIL_DROP_32(__VA_ARGS__))))
#define PLEACH_DETAIL_EACH_16(m, ...) __VA_OPT__(PLEACH_DETAIL_APPLY_16(m, __VA_ARGS__,,,,,,,,,,,,,,,,))
#define PLEACH_DETAIL_APPLY_16(m, a, b, c, d, e, f, g, h, i, j, k, l, n, o, p, q, ...)             \
  PLEACH_DETAIL_ON(m, a) PLEACH_DETAIL_ON(m, b) PLEACH_DETAIL_ON(m, c) PLEACH_DETAIL_ON(m, d)      \
  PLEACH_DETAIL_ON(m, e) PLEACH_DETAIL_ON(m, f) PLEACH_DETAIL_ON(m, g) PLEACH_DETAIL_ON(m, h)      \
  PLEACH_DETAIL_ON(m, i) PLEACH_DETAIL_ON(m, j) PLEACH_DETAIL_ON(m, k) PLEACH_DETAIL_ON(m, l)      \
  PLEACH_DETAIL_ON(m, n) PLEACH_DETAIL_ON(m, o) PLEACH_DETAIL_ON(m, p) PLEACH_DETAIL_ON(m, q)
#define PLEACH_DETAIL_ON(m, ...) __VA_OPT__(m(__VA_ARGS__))

// Padding lets a short list be taken sixteen at a time. Dropping all of a list leaves nothing.
#define PLEACH_DETAIL_DROP_64(...) PLEACH_DETAIL_DROP_32(PLEACH_DETAIL_DROP_32(__VA_ARGS__))
#define PLEACH_DETAIL_DROP_32(...) PLEACH_DETAIL_DROP_16(PLEACH_DETAIL_DROP_16(__VA_ARGS__))
#define PLEACH_DETAIL_DROP_16(...) __VA_OPT__(PLEACH_DETAIL_AFTER_16(__VA_ARGS__,,,,,,,,,,,,,,,,))
#define PLEACH_DETAIL_AFTER_16(a, b, c, d, e, f, g, h, i, j, k, l, n, o, p, q, next, ...)          \
  PLEACH_DETAIL_UNLESS_EMPTY((next, __VA_ARGS__), next)
#define PLEACH_DETAIL_UNLESS_EMPTY(list, ...) __VA_OPT__(PLEACH_DETAIL_UNWRAP list)
// clang-format on

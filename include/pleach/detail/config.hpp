#pragma once

// A missing file stops the compiler, where an error does not.
#if __cplusplus < 202002L
#error "Pleach needs C++20: compile with -std=c++20, or set cpp_std=c++20 in your own meson project"
#include <pleach needs C++20>
#elif !defined(__cpp_rtti) || !defined(__cpp_exceptions)
#error "Pleach needs RTTI and exceptions: compile without -fno-rtti and -fno-exceptions"
#include <pleach needs RTTI and exceptions>
#endif

// A function that depends on no type of the user's is declared with the first of these, and defined
// with the second in a header under `detail/compiled/`. See "Compiling once" in
// docs/architecture.md.
#if defined(PLEACH_COMPILED)
#include <pleach/detail/linkage.hpp>
#define PLEACH_DETAIL_DECLARE
#define PLEACH_DETAIL_DEFINE
#else
#define PLEACH_DETAIL_DECLARE template <class = void>
#define PLEACH_DETAIL_DEFINE \
  template <class>           \
  inline
#endif

// Marks a step of an inner loop that is larger than a compiler would inline by itself.
#if defined(PLEACH_COMPILED) || !defined(__OPTIMIZE__)
#define PLEACH_DETAIL_HOT
#else
#define PLEACH_DETAIL_HOT [[gnu::always_inline]]
#endif

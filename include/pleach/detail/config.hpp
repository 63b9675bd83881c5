#pragma once

// A missing file stops the compiler, where an error does not.
#if __cplusplus < 202002L
#error "Pleach needs C++20: compile with -std=c++20, or set cpp_std=c++20 in your own meson project"
#include <pleach needs C++20>
#elif !defined(__cpp_rtti) || !defined(__cpp_exceptions)
#error "Pleach needs RTTI and exceptions: compile without -fno-rtti and -fno-exceptions"
#include <pleach needs RTTI and exceptions>
#endif

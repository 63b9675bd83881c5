#pragma once

#if __cplusplus < 202002L
#error "Pleach needs C++20: compile with -std=c++20, or set cpp_std=c++20 in your own meson project"
#include <pleach needs C++20>  // A missing file stops the compiler, where an error does not.
#endif

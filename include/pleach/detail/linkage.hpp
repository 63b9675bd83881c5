// A program and a compiled library pass each other standard containers, so both must lay those out
// alike. A program that departs from the platform's usual layout calls a function whose symbol
// spells out its own, and so fails to link unless the library was built in the same way.
#pragma once

#include <string>
#include <vector>

#if defined(_GLIBCXX_DEBUG) || (defined(__GLIBCXX__) && !_GLIBCXX_USE_CXX11_ABI) || \
    (defined(_LIBCPP_VERSION) && defined(__linux__))
#define PLEACH_DETAIL_UNUSUAL_LAYOUT
#endif

namespace pleach::detail {

bool core_was_compiled_with_the_same_standard_library_flags(const std::vector<std::string>*);

#if defined(PLEACH_COMPILED) && defined(PLEACH_DETAIL_UNUSUAL_LAYOUT)
inline const bool same_core = core_was_compiled_with_the_same_standard_library_flags(nullptr);
#endif

}  // namespace pleach::detail

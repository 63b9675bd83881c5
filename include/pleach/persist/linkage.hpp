// A program and the compiled libraries pass each other standard containers, so both must lay those
// out alike. A program that departs from the platform's usual layout calls a function whose symbol
// spells out its own, and so fails to link unless the libraries were built in the same way.
#pragma once

#include <string>
#include <vector>

namespace pleach::detail {

bool libraries_were_built_with_the_same_standard_library_flags(const std::vector<std::string>*);

#if defined(_GLIBCXX_DEBUG) || (defined(__GLIBCXX__) && !_GLIBCXX_USE_CXX11_ABI) || \
    (defined(_LIBCPP_VERSION) && defined(__linux__))
inline const bool same_library = libraries_were_built_with_the_same_standard_library_flags(nullptr);
#endif

}  // namespace pleach::detail

// The check of `detail/linkage.hpp`, for pleach-persist and the libraries over it. They have a
// symbol of their own, since pleach-compiled may come from another build.
#pragma once

#include <pleach/detail/linkage.hpp>

namespace pleach::detail {

bool libraries_were_built_with_the_same_standard_library_flags(const std::vector<std::string>*);

#if defined(PLEACH_DETAIL_UNUSUAL_LAYOUT)
inline const bool same_library = libraries_were_built_with_the_same_standard_library_flags(nullptr);
#endif

}  // namespace pleach::detail

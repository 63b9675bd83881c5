#include <pleach/persist/linkage.hpp>

bool pleach::detail::libraries_were_built_with_the_same_standard_library_flags(
    const std::vector<std::string>* /*spelled_in_the_symbol*/) {
  return true;
}

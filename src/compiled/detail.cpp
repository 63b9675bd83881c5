#include <pleach/detail/compiled/type_name.hpp>
#include <pleach/detail/linkage.hpp>

bool pleach::detail::core_was_compiled_with_the_same_standard_library_flags(
    const std::vector<std::string>* /*spelled_in_the_symbol*/) {
  return true;
}

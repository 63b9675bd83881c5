#pragma once

#include <pleach/query/detail/cell_type.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE std::string function_name(const char* spelled) {
  std::string_view spelling = spelled;
  spelling.remove_prefix(spelling.find("F = ") + 4);
  spelling.remove_prefix(spelling.starts_with('&') ? 1 : 0);
  spelling.remove_suffix(1);
  return std::string{unqualified(spelling)};
}

}  // namespace pleach::detail

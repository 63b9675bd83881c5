#pragma once

#include <pleach/detail/config.hpp>

#include <cstddef>
#include <vector>

namespace pleach::detail {

// Where things lie in the text of one node that is printed without its children.
struct Layout {
  static constexpr std::size_t longest_value = 80;

  struct Field {
    std::size_t begin, end;
    bool has_data;  // beside any children
  };

  std::vector<std::size_t> holes;  // where each child would stand
  std::vector<Field> fields;       // the node's own
  bool saw_data = false;           // in the field being printed
};

}  // namespace pleach::detail

#pragma once

#include <pleach/detail/config.hpp>

namespace pleach {

/// How the operations on structure treat variables.
struct Compare {
  /// Whether free variables are paired one to one, whatever their names, as bound ones are.
  bool map_free_variables = false;
  /// Whether a variable's other fields, such as its type, count.
  bool variable_fields = true;

  friend bool operator==(const Compare&, const Compare&) = default;
};

}  // namespace pleach

#pragma once

#include <pleach/detail/config.hpp>

namespace pleach {

/// The base of a tag that names a family of inputs, with any number of keys:
///
///     struct Price : pleach::Input<double(std::string)> {};
template <class Signature>
struct Input {
  static_assert(sizeof(Signature*) == 0,
                "pleach: an input's type is a signature; with no keys, write Input<Value()>");
};
template <class Value, class... Keys>
struct Input<Value(Keys...)> {};

}  // namespace pleach

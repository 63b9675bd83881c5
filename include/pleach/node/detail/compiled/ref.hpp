#pragma once

#include <pleach/node/ref.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE void throw_null_handle() {
  throw Error{"a null handle was used as a node; test it with `if (ref)` first"};
}

PLEACH_DETAIL_DEFINE void throw_factory_ended(const Node& node) {
  throw Error{"the factory of this " + node.kind->name +
              " has been destroyed, so it can only be read; keep the factory alive to build"};
}

PLEACH_DETAIL_DEFINE void throw_bad_cast(const Node* found, const std::string& expected) {
  throw Error{"cast expected " + expected + " but found " +
              to_text(found != nullptr ? handle_of(*found) : nullptr) +
              "; use `is` or `as` where the type may vary"};
}

PLEACH_DETAIL_DEFINE std::string name_types(std::initializer_list<const std::type_info*> types) {
  std::string names;
  for (const std::type_info* const type : types) {
    (names += names.empty() ? "" : " or ") += short_name(*type);
  }
  return names.empty() ? "a node" : names;
}

}  // namespace pleach::detail

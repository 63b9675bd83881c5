#pragma once

#include <pleach/node/detail/derive/edit.hpp>
#include <pleach/node/detail/places.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE void throw_fixed(const std::type_info& type) {
  throw Error{"cannot rebuild a node that holds a " + short_name(type) +
              "; give that type a default constructor, a copy constructor and an assignment"};
}

PLEACH_DETAIL_DEFINE void throw_misfit(const Node& parent, std::size_t index, const Node& child,
                                       const std::string& accepted) {
  const std::string type = short_name(*parent.form().type);
  std::string place = parent.form().is_chunk ? "a Seq or Map" : "a field of " + type;
  if (std::size_t at = 0; !parent.form().is_chunk) {
    for_each_place(parent.fields(), [&](const std::string& path, Node*) {
      if (at++ == index) {
        place = type + "." + path;
      }
    });
  }
  throw Error{place + " takes " + accepted + ", not " + to_text(handle_of(child)) +
              "; give it a node that fits"};
}

PLEACH_DETAIL_DEFINE void throw_bad_child(AnyValue parent, const Store& store) {
  std::string complaint;
  for_each_place(parent, [&](const std::string& path, const Node* child) {
    if (complaint.empty() && (child == nullptr || child->kind->store != &store)) {
      complaint =
          path + (child == nullptr
                      ? " is null; give it a node, or make the field a std::optional"
                      : " is a node from another factory; make a node and its children in one");
    }
  });
  throw Error{short_name(*parent.form->type) + "." + complaint};
}

}  // namespace pleach::detail

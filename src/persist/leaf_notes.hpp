// What each leaf of a large collection adds to its node's message in version 1 of the digest, noted
// on the leaf where that depends on nothing around it. The message is still that of a vector or a
// map, so after an edit all of it is hashed again, but only the new leaves are walked.
#pragma once

#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail {

// The two runs of bytes follow it.
struct LeafNote {
  std::size_t fields_size, children_size;

  std::string_view fields() const { return {reinterpret_cast<const char*>(this + 1), fields_size}; }
  std::string_view children() const { return {fields().data() + fields_size, children_size}; }

  static const LeafNote* on(const Node& leaf, bool variable_fields) {
    return Notes{leaf}.find<LeafNote>(topic(Topic::digest, variable_fields));
  }

  static void add(const Node& leaf, bool variable_fields, std::string fields,
                  std::string_view children) {
    const LeafNote note{fields.size(), children.size()};
    add_note(leaf, topic(Topic::digest, variable_fields), note,
             std::span<const char>{fields += children});
  }
};

// A scope within an element is numbered after the node. And only such keys as these are sure to be
// written as the first of a pair is, whose leaves a map may share.
inline bool has_notable_leaves(AnyValue collection) {
  const Form& element = *collection.form->slots->form;
  const Shape key =
      collection.form->shape == Shape::map ? element.slots->form->shape : Shape::string;
  return !element.opens_scope() && !chunks::root_in(collection)->has(trait::identities) &&
         (key == Shape::string || key == Shape::integer);
}

template <class Visit>
void for_each_leaf(const Node& chunk, const Visit& visit) {
  const chunks::Branch* const branch = chunks::as_branch(chunk);
  if (branch == nullptr) return visit(chunk);
  for (const chunks::Entry& entry : branch->entries) {
    for (chunks::Count turn = 0; turn != entry.repeat; ++turn)
      for_each_leaf(node_of(entry.chunk), visit);
  }
}

}  // namespace pleach::detail

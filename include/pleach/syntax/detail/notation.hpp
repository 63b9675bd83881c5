// How the values of each type are written, worked out from its form once for each call.
#pragma once

#include <pleach/syntax/detail/known_types.hpp>
#include <pleach/syntax/detail/tokens.hpp>

#include <numeric>

namespace pleach::detail::syntax {

inline constexpr int format_version = 1;

// Shapes, as text tells them apart.
enum class Sort {
  boolean,
  character,
  integer,
  enumeration,
  floating,
  string,
  bytes,
  identity,
  nothing,
  unwritable,  // a leaf without bytes
  optional,
  variant,
  bracketed,  // a tuple, complex number, sequence, set or map
  record,
  handle,
};

struct Notation {
  const Form* form = nullptr;
  Sort sort = Sort::handle;
  std::vector<const Notation*> parts{};  // by slot; for a map, its key and its value

  // For a struct or an enum.
  std::string word{};                // what is written for it
  std::string stored_name{};         // by `PLEACH_NAME`, or else with its namespaces
  std::vector<std::string> names{};  // all that is read as it

  std::vector<std::size_t> declared{};   // a struct's slots, in the order of its members
  const Loadable* loadable = nullptr;    // for a node type
  std::vector<const Notation*> takes{};  // for a handle; empty for any node

  bool is_called(std::string_view name) const {
    return std::find(names.begin(), names.end(), name) != names.end();
  }

  bool takes_node(const Notation& node) const {
    return takes.empty() || std::find(takes.begin(), takes.end(), &node) != takes.end();
  }

  // By a name such as `add` or `Op::add`.
  const Enumerator* enumerator(std::string_view name) const {
    const std::size_t colons = name.rfind("::");
    if (colons != std::string_view::npos && is_called(name.substr(0, colons))) {
      name.remove_prefix(colons + 2);
    }
    return find_enumerator(form->enumerators, name);
  }

  bool may_lack(std::size_t field) const {
    const Form::Slot& slot = form->slots[field];
    return slot.role == Role::ignore || was_added(form->changes, slot.name);
  }
};

inline Sort sort_of(const Form& form) {
  switch (form.shape) {
    case Shape::integer:
      return form.is_enum                 ? Sort::enumeration
             : *form.type == typeid(bool) ? Sort::boolean
             : *form.type == typeid(char) ? Sort::character
                                          : Sort::integer;
    case Shape::floating:
      return Sort::floating;
    case Shape::string:
      return Sort::string;
    case Shape::optional:
      return Sort::optional;
    case Shape::variant:
      return Sort::variant;
    case Shape::record:
      return Sort::record;
    case Shape::handle:
      return Sort::handle;
    case Shape::leaf:
      return form.leaf_bytes != nullptr             ? Sort::bytes
             : form.is_identity                     ? Sort::identity
             : *form.type == typeid(std::monostate) ? Sort::nothing
                                                    : Sort::unwritable;
    default:
      return Sort::bracketed;
  }
}

// `Box` for `calc::Box<int>` or `calc.Box`.
inline std::string word_for(std::string_view name) {
  name = unqualified(name);
  name = name.substr(0, name.find('<'));
  std::string word{name.substr(name.rfind('.') + 1)};
  std::replace_if(
      word.begin(), word.end(), [](char c) { return !is_word_part(c); }, '_');
  return word.empty() || is_digit(word[0]) ? '_' + word : word;
}

// Members lie in memory as they were declared. Fields that are no plain members stay as listed.
inline std::vector<std::size_t> declared_order(const Form& record) {
  std::vector<std::size_t> order(record.slot_count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (std::all_of(record.begin(), record.end(),
                  [](const Form::Slot& slot) { return slot.member != nullptr; })) {
    const auto place = [&](std::size_t field) {
      return std::pair{record.slots[field].offset(), field};
    };
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return place(a) < place(b); });
  }
  return order;
}

class Notations {
 public:
  Notations() = default;

  explicit Notations(const KnownTypes& known) : root_{&FormOf<Ref<>, ForNodes>::form} {
    for (const Loadable& loadable : known.nodes) {
      Notation& node = of(*loadable.form);
      node.loadable = &loadable;
      nodes_.push_back(&node);
    }
    root_.takes = nodes_in(known.handles.front());
    for (auto& [form, notation] : all_) {
      for (const HandleType& handle : known.handles) {
        if (form->shape == Shape::handle && *handle.type == *form->type) {
          notation.takes = nodes_in(handle);
        }
      }
      for (const Change& change : form->changes) {
        has_removed_fields_ = has_removed_fields_ || change.field.empty();
      }
    }
  }

  Notation& of(const Form& form) {
    const auto [found, is_new] = all_.try_emplace(&form);
    Notation& notation = found->second;
    if (is_new) {
      complete(notation, form);
    }
    return notation;
  }

  const Notation& root() const { return root_; }
  const std::vector<const Notation*>& nodes() const { return nodes_; }
  bool has_removed_fields() const { return has_removed_fields_; }

 private:
  void complete(Notation& notation, const Form& form) {
    notation.form = &form;
    notation.sort = sort_of(form);
    if (notation.sort == Sort::record || notation.sort == Sort::enumeration) {
      const std::string qualified = qualified_name(*form.type);
      notation.stored_name = form.given_name != nullptr ? form.given_name() : qualified;
      notation.word = word_for(notation.stored_name);
      for (const std::string& name :
           {notation.word, notation.stored_name, qualified, std::string{unqualified(qualified)}}) {
        if (!notation.is_called(name)) {
          notation.names.push_back(name);
        }
      }
      notation.declared = declared_order(form);
    }
    for (const Form::Slot& slot : form.shape == Shape::map ? *form.slots->form : form) {
      notation.parts.push_back(&of(*slot.form));
    }
  }

  std::vector<const Notation*> nodes_in(const HandleType& handle) const {
    std::vector<const Notation*> found;
    for (const std::type_info* const type : handle.takes) {
      std::copy_if(nodes_.begin(), nodes_.end(), std::back_inserter(found),
                   [&](const Notation* node) { return *node->form->type == *type; });
    }
    return found;
  }

  std::unordered_map<const Form*, Notation> all_;
  std::vector<const Notation*> nodes_;
  Notation root_;
  bool has_removed_fields_ = false;
};

}  // namespace pleach::detail::syntax

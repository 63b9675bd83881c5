// Names that no variable in some graphs has. The same graphs always get the same names.
#pragma once

#include <pleach/node/detail/derive/edit.hpp>
#include <pleach/node/detail/walk.hpp>
#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail {

template <class = void>
class FreshNames {
 public:
  void avoid(const Node& variable) {
    taken_[variable.kind->name_hash].names.emplace(name_of(variable));
  }

  void avoid_all_in(const Ref<>& root) {
    IdSet& seen = seen_[node_of(root).kind->store];
    walk_post_order(
        node_of(root),
        [&](const Node& node) { return node.has(trait::variables) && seen.insert(node.id); },
        [&](const Node& node) { node.is_variable() ? avoid(node) : void(); });
  }

  // The bytes of a new name: `x_1` for `x`, the least unused number, or a derived identity.
  std::string after(const Node& variable) {
    return after(variable, std::string{name_of(variable)});
  }

  // One that owes nothing to the variable's own name.
  std::string anonymous(const Node& variable) {
    const bool is_text = *name_slot(variable).form->type == typeid(std::string);
    return after(variable, is_text ? "v" : std::string(name_of(variable).size(), '\0'));
  }

 private:
  struct Taken {
    std::unordered_set<std::string> names;
    std::unordered_map<std::string, std::uint64_t> attempts;  // so far, for each old name
    std::uint64_t next_number = 0;
  };

  std::string after(const Node& variable, const std::string& name) {
    Taken& taken = taken_[variable.kind->name_hash];
    const Form& naming = *name_slot(variable).form;
    for (std::uint64_t& attempt = ++taken.attempts[name];; ++attempt) {
      std::string candidate = name;
      if (*naming.type == typeid(std::string)) {
        (candidate += '_') += std::to_string(attempt);
      } else if (naming.is_identity) {
        Identity identity;
        std::memcpy(static_cast<void*>(&identity), name.data(), sizeof identity);
        identity = identity.derive(std::to_string(attempt));
        std::memcpy(candidate.data(), &identity, sizeof identity);
      } else {
        write_number(taken.next_number++, candidate, variable);
      }
      if (taken.names.insert(candidate).second) {
        return candidate;
      }
    }
  }

  static void write_number(std::uint64_t number, std::string& bytes, const Node& variable) {
    for (char& byte : bytes) {
      byte = static_cast<char>(std::exchange(number, number >> 8U));
    }
    if (number != 0) {
      throw LimitError{"no name is left for a new " + variable.kind->name +
                       "; give its name a wider type"};
    }
    if constexpr (std::endian::native == std::endian::big) {
      std::reverse(bytes.begin(), bytes.end());
    }
  }

  std::unordered_map<std::uint64_t, Taken> taken_;  // by the hash of the type's name
  std::unordered_map<const Store*, IdSet> seen_;
};

inline Ref<> with_name(const Node& variable, const std::string& name) {
  std::vector<Node*> children;
  variable.append_children(children);
  return edited(variable, {children.data(), false, &name});
}

}  // namespace pleach::detail

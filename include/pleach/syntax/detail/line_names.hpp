// Names the lines of saved text, so that an edit renames few of them.
//
// Numbers in order would all move after an insertion, and hashes of whole subgraphs would change on
// every way up from an edit. So a name has a hash of only as much as sets its node apart: first its
// own text, and then, while another node has the same hash, one more level below. Nodes that are
// still alike after the last round are numbered among themselves.
#pragma once

#include <pleach/syntax/detail/name_table.hpp>
#include <pleach/syntax/detail/stencils.hpp>

namespace pleach::detail::syntax {

class LineNames {
 public:
  explicit LineNames(const Stencils& graph) : graph_{graph}, hashes_(graph.size()) {
    std::vector<Id> alike(graph.size());
    for (Id index = 0; index != graph.size(); ++index) {
      hashes_[index] = siphash({0, 0}, graph.text(index))[0];
      alike[index] = index;
    }
    for (int round = 0; round != rounds && !alike.empty(); ++round) {
      drop_unique(alike);
      // Users come first, and so see the hashes of the round before.
      std::for_each(alike.rbegin(), alike.rend(), [&](Id index) { look_deeper(index); });
    }
  }

  // To be asked once for each line, in order.
  std::string take(Id index) {
    std::string name = '%' + stem_and_hash(index);
    const Id times = ++taken_[name];
    return times == 1 ? name : name + '.' + std::to_string(times);
  }

 private:
  static constexpr int rounds = 12;
  static constexpr std::size_t longest_stem = 24;

  void drop_unique(std::vector<Id>& nodes) const {
    IdTable first_with;
    std::vector<bool> has_twin(hashes_.size());
    for (const Id index : nodes) {
      const auto tag = static_cast<std::uint32_t>(hashes_[index]);
      const Id twin =
          first_with.find(tag, [&](Id id) { return hashes_[id - 1] == hashes_[index]; });
      if (twin != 0) {
        has_twin[twin - 1] = true;
        has_twin[index] = true;
      } else {
        first_with.make_room();
        first_with.insert(tag, index + 1);
      }
    }
    std::erase_if(nodes, [&](Id index) { return !has_twin[index]; });
  }

  // A child that has no other user can set a node apart alone. Taking just one of those, the one
  // with the least hash, stops most edits from reaching the name.
  void look_deeper(Id index) {
    std::uint64_t least = ~std::uint64_t{0};
    for (const Id child : graph_.children(index)) {
      if (graph_.is_shared(child)) {
        hashes_[index] = mix(hashes_[index], hashes_[child]);
      } else {
        least = std::min(least, hashes_[child]);
      }
    }
    hashes_[index] = mix(hashes_[index], least);
  }

  // Empty unless the node is a variable that is named by a string.
  static std::string_view variable_name(const Node& node) {
    for (const Form::Slot& slot : node.form()) {
      if (slot.role == Role::variable && slot.form->shape == Shape::string) {
        return node.type().name(node.value());
      }
    }
    return {};
  }

  std::string stem_and_hash(Id index) const {
    const auto plain_start = [](std::string_view text) {
      std::size_t size = 0;
      while (size != std::min(text.size(), longest_stem) && is_word_part(text[size]) &&
             (text[size] & 0x80) == 0) {
        ++size;
      }
      return std::string{text.substr(0, size)};
    };
    const std::string_view variable = variable_name(graph_.node(index));
    std::string name = plain_start(variable);
    if (name.empty()) {
      name = plain_start(graph_.text(index));
      for (char& c : name) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      }
    } else if (name == variable && graph_.node(index).form().slot_count == 1) {
      return name;
    }
    name += '_';
    std::uint64_t hash = hashes_[index];
    for (int digit = 0; digit != 5; ++digit, hash /= 36) {
      name += "0123456789abcdefghijklmnopqrstuvwxyz"[hash % 36];
    }
    return name;
  }

  const Stencils& graph_;
  std::vector<std::uint64_t> hashes_;
  NameTable<Id> taken_;
};

}  // namespace pleach::detail::syntax

// What a node means wherever it stands: a hash of its shape, in which its free atoms are only
// numbers, and those atoms in order of first use. A variable's summary covers its fields; its name
// is the business of the node that holds it.
//
// A def that the node does not itself bind is taken for a use, so a summary holds only where each
// such variable is already bound. That is the usual lot of a symbolic dimension. Statements, whose
// defs usually bind, have no summary, nor has a node with a declare, a large collection or too many
// atoms, nor any node above those. Equal graphs agree on which of their nodes have summaries, so it
// is safe to hash the rest in another way.
//
// A summary is noted on its node only when that saves work. Any other can be made again from the
// notes below it in a bounded number of steps.
#pragma once

#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail {

struct Summary {
  std::uint64_t shape;
  std::span<const Atom> atoms;
};

inline bool holds_anywhere(const std::optional<Summary>& summary) {
  return summary && std::none_of(summary->atoms.begin(), summary->atoms.end(),
                                 [](const Atom& atom) { return atom.in_def(); });
}

// Whether it lists a declare, or a def and other children too.
inline bool is_statement(const Form& form) {
  if (form.holds(Role::declare) || !form.holds(Role::def)) {
    return form.holds(Role::declare);
  }
  const auto is_def = [](const Form::Slot& field) { return field.role == Role::def; };
  return std::any_of(form.begin(), form.end(), is_def) &&
         std::any_of(form.begin(), form.end(), [&](const Form::Slot& field) {
           return !is_def(field) && field.role != Role::ignore && field.form->holds_handle;
         });
}

template <class = void>
class Summariser {
 public:
  static constexpr std::size_t max_atoms = 64;

  explicit Summariser(bool variable_fields)
      : variable_fields_{variable_fields},
        topic_{topic(Topic::summary, variable_fields)},
        unsummarised_{variable_fields ? 1U : 2U} {}

  // The summary, if it is at hand.
  std::optional<Summary> noted(const Node& node) const {
    const Noted* const note = Notes{node}.find<Noted>(topic_);
    return note != nullptr ? std::optional{Summary{note->shape, {note->atoms(), note->count}}}
                           : std::nullopt;
  }

  // The result lasts until the next call.
  std::optional<Summary> operator()(const Node& root) {
    atoms_.clear();
    parts_.clear();
    items_.clear();
    bool possible = enter(root);
    while (possible && !frames_.empty()) {
      Frame& frame = frames_.back();
      if (frame.next == items_.size()) {
        possible = leave();
      } else if (const Item item = items_[frame.next++]; item.is_seen_child()) {
        possible = enter(item.node());
      } else {
        possible = item.op != Op::chunk;
      }
    }
    if (!possible) {
      for (; !frames_.empty(); frames_.pop_back()) {
        set_flag(*frames_.back().node, unsummarised_);
      }
      return std::nullopt;
    }
    return Summary{parts_.back().shape, atoms_of(parts_.back())};
  }

 private:
  static constexpr std::size_t worth_noting = 32;  // about twice the nodes that it saves

  struct Noted {
    std::uint64_t shape;
    std::size_t count;  // of the atoms that follow

    const Atom* atoms() const { return reinterpret_cast<const Atom*>(this + 1); }
  };

  // A finished child. Its atoms are in a note, or else in `atoms_`.
  struct Part {
    std::uint64_t shape;
    const Atom* noted = nullptr;
    std::size_t first = 0;
    std::size_t count = 0;
    std::size_t work = 0;  // that it would take to make it again
  };

  struct Frame {
    const Node* node;
    std::uint64_t shape;
    std::size_t first_item, next, first_part, first_atom;
  };

  std::span<const Atom> atoms_of(const Part& part) const {
    return {part.noted != nullptr ? part.noted : atoms_.data() + part.first, part.count};
  }

  bool enter(const Node& node) {
    if (!node.has(trait::variables | trait::inexact)) {
      push(parts_, {node.hash});
      return true;
    }
    const Notes notes{node};
    if (notes.has_flag(unsummarised_) ||
        (is_statement(node.form()) && (variable_fields_ || !node.is_variable()))) {
      return false;
    }
    if (const Noted* const note = notes.find<Noted>(topic_)) {
      push(parts_, {note->shape, note->atoms(), 0, note->count});
      return true;
    }
    const std::size_t first = items_.size();
    const std::uint64_t shape = outline(node, variable_fields_, items_, true);
    if (items_.size() == first) {
      finish(node, shape, 1, 0);
    } else {
      push(frames_, {&node, shape, first, first, parts_.size(), atoms_.size()});
    }
    return true;
  }

  bool leave() {
    const Frame frame = frames_.back();
    shape_ = frame.shape;
    free_count_ = 0;
    bound_.clear();
    scopes_.clear();
    std::size_t work = 1;
    const Part* part = parts_.data() + frame.first_part;
    for (std::size_t i = frame.first_item; i != items_.size() && fits(); ++i) {
      if (items_[i].is_seen_child()) {
        work += part->work + 1;
        add_child(items_[i], *part++);
      } else {
        work += items_[i].op == Op::bulk ? worth_noting : 0;
        add_other(items_[i]);
      }
    }
    const bool fitted = fits();
    for (std::size_t i = 0; i != free_count_; ++i) {
      index_[slots_[i]] = 0;
    }
    if (fitted) {
      frames_.pop_back();
      items_.resize(frame.first_item);
      parts_.resize(frame.first_part);
      atoms_.resize(frame.first_atom);
      finish(*frame.node, shape_, work, free_count_);
    }
    return fitted;
  }

  // The node's atoms are the first `count` of `free_`.
  void finish(const Node& node, std::uint64_t shape, std::size_t work, std::size_t count) {
    const std::span<const Atom> atoms{free_.data(), count};
    if (work >= worth_noting || node.count.load(std::memory_order_relaxed) >= 8) {
      add_note(node, topic_, Noted{shape, count}, atoms);
      work = 0;
    }
    push(parts_, {shape, nullptr, atoms_.size(), count, work});
    for (const Atom& atom : atoms) {
      push(atoms_, atom);
    }
  }

  bool fits() const { return free_count_ <= max_atoms && bound_.size() <= max_atoms; }

  void add_child(const Item& item, const Part& part) {
    // The numbers of up to eight atoms go into the hash as one word.
    std::uint64_t numbers = 0;
    shape_ = mix(shape_, part.shape);
    const auto use = [&](const Atom& atom) {
      if (numbers >> 56U != 0) {
        shape_ = mix(shape_, std::exchange(numbers, 0));
      }
      numbers = numbers << 8U | number_of(atom);
    };
    for (const Atom& atom : atoms_of(part)) {
      use(atom);
    }
    if (item.op == Op::bind) {
      push(bound_, Atom{item.node()});
    } else if (item.node().is_variable()) {
      Atom atom{item.node()};
      atom.mark_in_def(item.op == Op::def);
      use(atom);
    }
    shape_ += numbers;
  }

  void add_other(const Item& item) {
    if (item.op == Op::identity) {
      shape_ = mix(shape_, number_of(Atom{item.identity()}));
    } else if (item.op == Op::open) {
      scopes_.push_back(bound_.size());
    } else if (item.op == Op::close) {
      bound_.resize(scopes_.back());
      scopes_.pop_back();
    }
  }

  // From 1 for the free atoms, and from 128 for those that this node binds.
  std::uint64_t number_of(const Atom& atom) {
    for (std::size_t i = bound_.size(); i-- != 0;) {
      if (bound_[i].same_name(atom)) {
        return 128 + i;
      }
    }
    auto slot = static_cast<std::uint8_t>(atom.hash());
    for (; index_[slot] != 0; ++slot) {
      if (Atom& known = free_[index_[slot] - 1U]; known.same_name(atom)) {
        known.mark_in_def(atom.in_def());
        return index_[slot];
      }
    }
    if (free_count_ == free_.size()) {
      return 0;  // It does not fit any more, whatever comes next.
    }
    free_[free_count_] = atom;
    slots_[free_count_++] = slot;
    return index_[slot] = static_cast<std::uint8_t>(free_count_);
  }

  bool variable_fields_;
  int topic_;
  unsigned unsummarised_;  // the flag of a node that has no summary
  std::vector<Frame> frames_;
  std::vector<Item> items_;
  std::vector<Part> parts_;
  std::vector<Atom> atoms_;

  // The node being left.
  std::uint64_t shape_ = 0;
  std::size_t free_count_ = 0;
  std::array<Atom, max_atoms + 1> free_;
  std::array<std::uint8_t, max_atoms + 1> slots_{};
  std::array<std::uint8_t, 256> index_{};  // open addressing: positions in `free_`, from 1
  std::vector<Atom> bound_;
  std::vector<std::size_t> scopes_;
};

}  // namespace pleach::detail

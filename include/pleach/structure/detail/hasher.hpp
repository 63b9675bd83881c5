// The structural hash. A node whose summary holds is hashed from that and from what its atoms are
// bound to. Any other is walked in place, with its scopes. That costs a visit for each way that
// a node is bound, so a tangled graph is sketched instead.
#pragma once

#include <pleach/structure/detail/chunk_hashes.hpp>
#include <pleach/structure/detail/sketcher.hpp>
#include <pleach/structure/detail/summary.hpp>
#include <pleach/structure/detail/tags.hpp>
#include <pleach/structure/detail/visits.hpp>
#include <pleach/structure/options.hpp>

namespace pleach::detail {

// What a graph asks of the scopes around it.
struct Mentions {
  std::vector<const Node*> free;        // the first use of each free variable
  std::vector<const Node*> open_defs;   // defs and declares outside every scope
  std::vector<const Node*> inner_defs;  // defs that bind
};

// What a `Sketcher` needs to make the structural hash.
template <class = void>
struct WordHasher {
  using Value = std::uint64_t;

  Summariser<>& summarise;

  Value operator()(char tag, std::initializer_list<Value> values) const {
    return std::accumulate(values.begin(), values.end(), mix(hash_seed, static_cast<Value>(tag)),
                           mix);
  }
  static Value own(const Node&, Value outlined) { return ~outlined; }

  std::optional<Summary> summary(const Node& node) const {
    const std::optional<Summary> found = summarise(node);
    return holds_anywhere(found) ? found : std::nullopt;
  }
};

template <class = void>
class Hasher {
 public:
  // If `mentions` is given, it is filled in as well.
  explicit Hasher(Compare options, Mentions* mentions = nullptr)
      : options_{options}, mentions_{mentions}, summarise_{options.variable_fields} {}

  std::uint64_t operator()(const Node& root) {
    const std::optional<Summary> summary = summarise_(root);
    if (!holds_anywhere(summary) && nesting(root, options_.variable_fields).is_tangled) {
      return from_sketch(root);
    }
    push(frames_, {.node = &root, .next = 1});
    push(items_, {Op::use, &root});
    enter(root, summary);
    while (frames_.size() > 1 || frames_.back().next != items_.size()) {
      if (Frame& frame = frames_.back(); frame.next == items_.size()) {
        leave();
      } else {
        step(items_[frame.next++]);
      }
      if (is_lost_) [[unlikely]] {
        Hasher again{options_};
        again.may_skip_ = false;
        return again(root);
      }
    }
    return frames_.back().hash;
  }

 private:
  struct Frame {
    const Node* node;
    std::uint64_t hash = hash_seed;
    std::size_t first_item = 0, next = 0;
    std::uint32_t depth = 0;  // the number of bindings around it
    bool is_visit = false;
    bool is_element = false;  // of a large collection in the node
  };

  std::uint64_t from_sketch(const Node& root) {
    WordHasher<> hash{summarise_};
    Sketcher sketcher{hash, options_.variable_fields};
    const auto sketch = sketcher(root);
    std::uint64_t whole = sketch.shape();
    for (const auto& [symbol, positions] : sketch.free()) {
      whole = hash('u', {whole, positions.hash, use(positions.first)});
    }
    if (mentions_ != nullptr) {
      mentions_->open_defs = std::move(sketcher.open_defs);
      for (const auto& [symbol, positions] : sketch.claimed()) {
        mentions_->inner_defs.push_back(&positions.first.variable());
      }
    }
    return whole;
  }

  void step(Item item) {
    Frame& frame = frames_.back();
    if (item.is_seen_child()) {
      enter(item.node(), summarise_(item.node()));
    } else if (item.op == Op::identity) {
      frame.hash = mix(frame.hash, use(Atom{item.identity()}));
    } else if (item.op == Op::chunk) {
      begin_collection(item.node());
    } else if (item.op == Op::open) {
      tags_.open(*frame.node, frame.depth);
    } else if (item.op == Op::close) {
      tags_.close();
    }
  }

  void enter(const Node& node, const std::optional<Summary>& summary) {
    visits_.count_step();
    if (summary && !scopes_.has_unbound_def(summary->atoms)) {
      std::uint64_t hash = summary->shape;
      for (const Atom& atom : summary->atoms) {
        hash = mix(hash, use(atom));
      }
      return deliver(hash);
    }
    const bool is_visit = !stands_alone(node) && may_be_shared(node);
    const std::uint64_t* known = nullptr;
    if (is_visit) {
      known = visits_.reuse_or_begin(node,
                                     [&](const Lookup& lookup) { return tags_.of(lookup.symbol); });
    } else if (stands_alone(node)) {
      known = Notes{node}.find<std::uint64_t>(topic(Topic::open_hash, options_.variable_fields));
    }
    if (known != nullptr) {
      return deliver(*known);
    }
    const std::size_t first = items_.size();
    const std::uint64_t own = outline(node, options_.variable_fields, items_, true);
    push(frames_, {&node, ~own, first, first, depth(), is_visit});
  }

  // A scope within an element is numbered after the node, so its chunks get no notes.
  void begin_collection(const Node& root) {
    const bool is_notable = !chunks::elements_in(root).form->opens_scope();
    chunks_.begin(root, is_notable && stands_alone(root),
                  is_notable ? notes_for_block(root) : nullptr);
    enter_element();
  }

  // Null unless the collection is in a scope of its own node, in which no other opens after it.
  BlockNotes<>* notes_for_block(const Node& root) {
    const Frame& owner = frames_.back();
    const std::span<const Item> rest = std::span{items_}.subspan(owner.next);
    const auto mark = std::find_if(rest.begin(), rest.end(), [](const Item& item) {
      return item.op == Op::open || item.op == Op::close;
    });
    const chunks::Branch* const top = chunks::as_branch(root);
    const std::size_t size = top != nullptr ? top->entries.back().end : 0;
    if (mark == rest.end() || mark->op == Op::open || owner.is_element || !has_no_numbers(root) ||
        depth() >= size) {
      return nullptr;
    }
    BlockNotes<>& notes =
        blocks_.emplace_front(scopes_, tags_, topic(Topic::block_hash, options_.variable_fields));
    // A shared node's second visit is whole, so that later ones can reuse it.
    if (may_skip_ && blocks_met_.insert(root.id)) {
      notes.prepare_to_skip(root, {rest.begin(), mark}, 4 * size);
    }
    return &notes;
  }

  // Goes on to the next element of the innermost large collection, or ends that.
  void enter_element() {
    Frame& owner = frames_.back();
    const std::optional<AnyValue> element = chunks_.next();
    const BlockNotes<>* const block = chunks_.block();
    is_lost_ = block != nullptr && block->is_lost;
    if (element) {
      const std::size_t first = items_.size();
      const std::uint64_t own = Outliner(items_, true)(*element);
      push(frames_, {owner.node, own, first, first, owner.depth, false, true});
    } else {
      owner.hash = mix(owner.hash, chunks_.end());
      if (block != nullptr) {
        block->has_skipped ? visits_.spoil() : void();
        blocks_.pop_front();
      }
    }
  }

  void leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    items_.resize(frame.first_item);
    if (frame.is_element) {
      chunks_.add(frame.hash);
      return enter_element();
    }
    if (frame.is_visit) {
      visits_.end(frame.hash);
    } else if (stands_alone(*frame.node)) {
      add_note(*frame.node, topic(Topic::open_hash, options_.variable_fields), frame.hash);
    }
    deliver(frame.hash);
  }

  // Outside every scope, and with no atom to number, a node hashes alike in any graph.
  bool stands_alone(const Node& node) const { return !scopes_.is_open() && has_no_numbers(node); }
  bool has_no_numbers(const Node& node) const {
    return !options_.map_free_variables && !node.has(trait::identities) && mentions_ == nullptr;
  }

  // Adds the child just done to its parent: its fields, and then a variable's name.
  void deliver(std::uint64_t fields) {
    Frame& parent = frames_.back();
    const Item item = items_[parent.next - 1];
    parent.hash = mix(parent.hash, fields);
    if (!item.node().is_variable()) {
      return;
    }
    const Atom atom{item.node()};
    if (item.op == Op::use) {
      parent.hash = mix(parent.hash, use(atom));
      return;
    }
    const Id symbol = scopes_.symbol(atom);
    const auto bind = [&] { tags_.bind(symbol, item.op); };
    if (scopes_.always_binds(item.op)) {
      return bind();
    }
    const bool binds = scopes_.would_bind(symbol);
    if (mentions_ != nullptr && scopes_.binding(symbol) == nullptr) {
      (binds ? mentions_->inner_defs : mentions_->open_defs).push_back(&item.node());
    }
    if (binds) {
      visits_.look_up({symbol}, bind);
    }
    parent.hash = mix(parent.hash, binds ? 0 : use(atom));
  }

  // What an occurrence stands for: its binder's tag, its name, or a number in order of first use.
  std::uint64_t use(const Atom& atom) {
    const Id id = scopes_.symbol(atom);
    if (!atom.is_identity()) {
      visits_.look_up({id});
    }
    if (const Scopes<>::Binding* const binding = scopes_.binding(id)) {
      return binding->value;
    }
    const bool by_number = atom.is_identity() || options_.map_free_variables;
    if (scopes_[id].mark == 0) {
      scopes_[id].mark = by_number ? ++numbered_ : 1;
      if (mentions_ != nullptr && !atom.is_identity()) {
        mentions_->free.push_back(&atom.variable());
      }
    }
    return by_number ? scopes_[id].mark : ~atom.hash();
  }

  std::uint32_t depth() const { return static_cast<std::uint32_t>(scopes_.bindings().size()); }

  Compare options_;
  Mentions* mentions_;
  Summariser<> summarise_;
  Scopes<> scopes_;
  Visits<std::uint64_t> visits_{scopes_};
  std::vector<Frame> frames_;
  std::vector<Item> items_;
  Tags<> tags_{scopes_, options_.variable_fields};
  ChunkHashes<> chunks_{topic(Topic::open_hash, options_.variable_fields)};
  std::forward_list<BlockNotes<>> blocks_;  // that are open, the innermost first
  IdSet blocks_met_;
  bool may_skip_ = true, is_lost_ = false;
  Id numbered_ = 0;
};

}  // namespace pleach::detail

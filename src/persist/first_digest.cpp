// Version 1 of the digest, as docs/formats.md specifies it. Unlike the structural hash it uses no
// summaries, whose limits would otherwise become part of the format. A node's digest depends on
// what its atoms stand for, so it is noted together with that, and recalled wherever that is the
// same.
#include <pleach/structure/detail/summary.hpp>
#include <pleach/structure/detail/tags.hpp>
#include <pleach/structure/detail/visits.hpp>

#include "persist/digest_notes.hpp"
#include "persist/digests.hpp"
#include "persist/leaf_notes.hpp"

namespace pleach::detail {
namespace {

class Digester {
 public:
  Digester(Compare options, std::optional<std::uint64_t> max_steps, bool with_notes)
      : options_{options}, max_steps_{max_steps}, with_notes_{with_notes} {
    out_.items = &items_;
    if (with_notes && !options.map_free_variables) {
      out_.take_elements = [this](AnyValue collection) { return list_leaves(collection); };
    }
  }

  Digest operator()(const Node& root) {
    write_heading(out_, 1, options_);
    frames_.push_back({&root});
    items_.push_back({Op::use, &root});
    while (frames_.size() > 1 || frames_.back().next != items_.size()) {
      Frame& frame = frames_.back();
      frame.next == items_.size() ? leave() : step(items_[frame.next++]);
    }
    return sha256_(out_.bytes);
  }

 private:
  // Its message is the end of `out_`, from `first_byte`.
  struct Frame {
    const Node* node;
    std::size_t first_byte = 0, first_item = 0, next = 0;
    std::size_t depth = 0;  // the number of bindings around it
    std::size_t first_use = 0;
    bool is_visit = false;
    bool is_wide = false;  // or a statement in a wide node, since that may get no note itself
    std::size_t work = 0;  // of its children so far
  };

  // A finished node.
  struct Done {
    Digest digest;
    std::size_t work = 0;  // that it would take to make it again
    Uses::Kept uses{};     // only for a visit
  };

  void step(Item item) {
    if (item.is_seen_child()) {
      enter(item.node());
    } else if (item.op == Op::identity) {
      const Atom atom{item.identity()};
      const Id symbol = scopes_.symbol(atom);
      out_.count(depend(symbol, {atom, number(symbol, identities_)}));
    } else if (item.op == Op::chunk) {
      enter_leaf(item.node());
    } else if (item.op == Op::open) {
      tags_.open(*frames_.back().node, frames_.back().depth);
    } else {
      tags_.close();
    }
  }

  void enter(const Node& node) {
    if (max_steps_) take_step(node);
    visits_.count_step();
    if (with_notes_) {
      const auto noted = notes_.find(node, [&](const Use& use) { return repeat(use); });
      if (noted) return deliver({*noted});
    }
    const bool is_visit = may_be_shared(node);
    const auto tag = [&](const Lookup& lookup) { return tags_.of(lookup.symbol); };
    if (const Done* const known = is_visit ? visits_.reuse_or_begin(node, tag) : nullptr) {
      uses_.add(known->uses);
      return deliver(*known);
    }
    frames_.push_back({&node, out_.bytes.size(), items_.size(), items_.size(),
                       scopes_.bindings().size(), uses_.size(), is_visit});
    const std::size_t type = schemas_.number_of(node);
    out_.text(schemas_.all()[type].name);
    if (options_.variable_fields || !node.is_variable()) out_.fields(node);
    frames_.back().is_wide = items_.size() - frames_.back().first_item >= wide ||
                             (frames_.rbegin()[1].is_wide && is_statement(node.form()));
  }

  // Adds the fields of each leaf to the message, and lists the leaf in place of its items.
  bool list_leaves(AnyValue collection) {
    if (scopes_.is_open() || !has_notable_leaves(collection)) return false;
    std::vector<Item> unused;
    for_each_leaf(*chunks::root_in(collection), [&](const Node& leaf) {
      const LeafNote* const note = LeafNote::on(leaf, options_.variable_fields);
      unused.clear();
      note != nullptr ? borrow(note->fields())
                      : void(out_.bytes += Encoder::leaf_fields(leaf, unused));
      push(items_, {Op::chunk, &leaf});
    });
    uses_.add_unlisted();
    return true;
  }

  // A leaf's frame adds to the message of its node.
  void enter_leaf(const Node& leaf) {
    if (const LeafNote* const note = LeafNote::on(leaf, options_.variable_fields))
      return borrow(note->children());
    frames_.push_back({.node = &leaf,
                       .first_byte = out_.bytes.size(),
                       .first_item = items_.size(),
                       .next = items_.size(),
                       .is_wide = true});
    leaf_fields_.push_back(Encoder::leaf_fields(leaf, items_));
  }

  void leave_leaf(const Frame& frame) {
    LeafNote::add(*frame.node, options_.variable_fields, std::move(leaf_fields_.back()),
                  std::string_view{out_.bytes}.substr(frame.first_byte));
    leaf_fields_.pop_back();
    items_.resize(frame.first_item);
    frames_.back().work = ample_work;
  }

  void borrow(std::string_view noted) {
    if (!noted.empty()) out_.borrowed.push_back({out_.bytes.size(), noted});
  }

  // Makes a noted use again, and says whether it stands for the same. While the earlier ones did, a
  // walk of the node would come to this one next, so what it does is right even if a later one
  // fails.
  bool repeat(const Use& use) {
    if (use.value == Use::unlisted) {
      // No visit needs the lookups, since all that are open began outside every scope too.
      if (!scopes_.is_open()) uses_.add_unlisted();
      return !scopes_.is_open();
    }
    const Id symbol = scopes_.symbol(use.atom);
    if (!use.atom.is_identity()) visits_.look_up({symbol});
    std::uint64_t value = tags_.of(symbol);
    if (value == 0 && use.is_numbered()) {
      value = number(symbol, use.atom.is_identity() ? identities_ : free_);
    }
    if (value == use.value) uses_.add(symbol, use);
    return value == use.value;
  }

  // Records that the nodes being walked depend on a use, and returns its value.
  std::uint64_t depend(Id symbol, const Use& use) {
    if (with_notes_) uses_.add(symbol, use);
    return use.value;
  }

  void take_step(const Node& node) {
    constexpr std::uint64_t free_steps = 64;  // for each distinct node
    allowance_ += seen_.insert(node.id) ? free_steps : 0;
    if (const std::uint64_t taken = ++steps_ + visits_.lookups();
        taken > allowance_ && taken - allowance_ > *max_steps_) {
      throw LimitError{
          "this graph binds its shared parts in too many ways for version 1 of the "
          "digest, which stops after " +
          std::to_string(*max_steps_) +
          " steps; call digest(root, {}, {.version = 2}), or raise max_steps"};
    }
  }

  void leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    if (frame.node->form().is_chunk) return leave_leaf(frame);
    const bool has_borrowed = !out_.borrowed.empty() && out_.borrowed.back().at > frame.first_byte;
    const std::size_t work = frame.work + 1 + (out_.bytes.size() - frame.first_byte) / 256;
    Done done{hash_message(sha256_, out_, frame.first_byte),
              has_borrowed ? ample_work : std::min(work, ample_work)};
    items_.resize(frame.first_item);
    // A node whose bindings outlive it is neither noted nor reused.
    if (with_notes_ && scopes_.bindings().size() == frame.depth) remember(frame, done);
    if (frame.is_visit) visits_.end(done);
    deliver(done);
  }

  void remember(const Frame& frame, Done& done) {
    const bool is_worth = is_worth_noting(done.work, frames_.back().is_wide);
    if (is_worth || frame.is_visit) uses_.settle(frame.first_use);
    if (frame.is_visit) done.uses = uses_.keep(frame.first_use);
    if (is_worth && (uses_.is_listed(frame.first_use) || stands_alone(*frame.node))) {
      notes_.add(*frame.node, done.digest, uses_.list(frame.first_use), frame.is_visit);
      done.work = 0;
    }
  }

  // Outside every scope, and with no atom to number, a node has one digest in any graph.
  bool stands_alone(const Node& node) const {
    return !scopes_.is_open() && !options_.map_free_variables && !node.has(trait::identities);
  }

  // Adds a child to its parent's message: its fields, and then what a variable stands for.
  void deliver(const Done& child) {
    out_.bytes += as_text(child.digest);
    frames_.back().work += child.work;
    const Item item = items_[frames_.back().next - 1];
    if (!item.node().is_variable()) return;
    const Atom atom{item.node()};
    const Id symbol = scopes_.symbol(atom);
    const auto bind = [&] {
      tags_.bind(symbol, item.op);
      out_.bytes += 'n';
    };
    if (scopes_.always_binds(item.op)) {
      bind();
    } else if (item.op == Op::def && scopes_.would_bind(symbol)) {
      visits_.look_up({symbol}, bind);
      depend(symbol, {atom});
    } else {
      visits_.look_up({symbol});
      use(atom, symbol);
      if (item.is_binder() && !scopes_.is_open()) uses_.add_unlisted();
    }
  }

  void use(const Atom& atom, Id symbol) {
    if (const Scopes<>::Binding* const binding = scopes_.binding(symbol)) {
      depend(symbol, {atom, binding->value});
      out_.bytes += 'b';
      out_.count(binding->value >> 32U);
      out_.count(binding->value & 0xffffffffU);
    } else if (options_.map_free_variables) {
      out_.bytes += 'm';
      out_.count(depend(symbol, {atom, number(symbol, free_)}));
    } else {
      depend(symbol, {atom});
      out_.bytes += 'f';
      out_.name(atom.variable());
    }
  }

  // From 1, in order of first use.
  Id number(Id symbol, Id& last) {
    Id& mark = scopes_[symbol].mark;
    return mark = mark != 0 ? mark : ++last;
  }

  Compare options_;
  std::optional<std::uint64_t> max_steps_;
  bool with_notes_;
  std::uint64_t steps_ = 0, allowance_ = 0;
  IdSet seen_;
  Schemas schemas_;
  Sha256 sha256_;
  Encoder out_;
  Scopes<> scopes_;
  Visits<Done> visits_{scopes_};
  Uses uses_{scopes_};
  DigestNotes notes_{options_};
  std::vector<Frame> frames_;
  std::vector<Item> items_;
  std::vector<std::string> leaf_fields_;  // for each leaf that is being walked
  Tags<> tags_{scopes_, options_.variable_fields};
  Id identities_ = 0, free_ = 0;
};

}  // namespace

Digest first_digest(const Node& root, const Compare& options,
                    std::optional<std::uint64_t> max_steps) {
  // Notes save steps, and whether a graph is refused should not depend on what came before it.
  return Digester{options, max_steps, !is_limited(root, options) && may_use_notes(root)}(root);
}

}  // namespace pleach::detail

// Version 1 of the digest, as docs/formats.md specifies it. Unlike the structural hash it uses no
// summaries, whose limits would otherwise become part of the format.
#include <pleach/structure/detail/nesting.hpp>
#include <pleach/structure/detail/visits.hpp>

#include "persist/digests.hpp"
#include "persist/schemas.hpp"

namespace pleach::detail {
namespace {

class Digester {
 public:
  Digester(Compare options, std::optional<std::uint64_t> max_steps)
      : options_{options}, max_steps_{max_steps} {
    out_.items = &items_;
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
    bool is_visit = false;
  };

  void step(Item item) {
    if (item.is_seen_child()) {
      enter(item.node());
    } else if (item.op == Op::identity) {
      out_.count(number(scopes_.symbol(Atom{item.identity()}), identities_));
    } else if (item.op == Op::open) {
      tags_.open(*frames_.back().node, frames_.back().depth);
    } else {
      tags_.close();
    }
  }

  void enter(const Node& node) {
    if (max_steps_) take_step(node);
    visits_.count_step();
    const bool is_visit = may_be_shared(node);
    const auto tag = [&](const Lookup& lookup) { return tags_.of(lookup.symbol); };
    if (const Digest* const known = is_visit ? visits_.reuse_or_begin(node, tag) : nullptr) {
      return deliver(*known);
    }
    frames_.push_back({&node, out_.bytes.size(), items_.size(), items_.size(),
                       scopes_.bindings().size(), is_visit});
    const std::size_t type = schemas_.number_of(node);
    out_.text(schemas_.all()[type].name);
    if (options_.variable_fields || !node.is_variable()) out_.fields(node);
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
    const Digest digest = hash_message(sha256_, out_, frame.first_byte);
    items_.resize(frame.first_item);
    if (frame.is_visit) visits_.end(digest);
    deliver(digest);
  }

  // Adds a child to its parent's message: its fields, and then what a variable stands for.
  void deliver(const Digest& fields) {
    out_.bytes += as_text(fields);
    const Item item = items_[frames_.back().next - 1];
    if (!item.node().is_variable()) return;
    const Id symbol = scopes_.symbol(Atom{item.node()});
    const auto bind = [&] {
      tags_.bind(symbol);
      out_.bytes += 'n';
    };
    if (item.op == Op::bind) {
      bind();
    } else if (item.op == Op::def && scopes_.would_bind(symbol)) {
      visits_.look_up({symbol}, bind);
    } else {
      visits_.look_up({symbol});
      use(item.node(), symbol);
    }
  }

  void use(const Node& variable, Id symbol) {
    if (const Scopes<>::Binding* const binding = scopes_.binding(symbol)) {
      out_.bytes += 'b';
      out_.count(binding->value >> 32U);
      out_.count(binding->value & 0xffffffffU);
    } else if (options_.map_free_variables) {
      out_.bytes += 'm';
      out_.count(number(symbol, free_));
    } else {
      out_.bytes += 'f';
      out_.name(variable);
    }
  }

  // From 1, in order of first use.
  Id number(Id symbol, Id& last) {
    Id& mark = scopes_[symbol].mark;
    return mark = mark != 0 ? mark : ++last;
  }

  Compare options_;
  std::optional<std::uint64_t> max_steps_;
  std::uint64_t steps_ = 0, allowance_ = 0;
  IdSet seen_;
  Schemas schemas_;
  Sha256 sha256_;
  Encoder out_;
  Scopes<> scopes_;
  Visits<Digest> visits_{scopes_};
  std::vector<Frame> frames_;
  std::vector<Item> items_;
  Tags<> tags_{scopes_, options_.variable_fields};
  Id identities_ = 0, free_ = 0;
};

}  // namespace

Digest first_digest(const Node& root, const Compare& options,
                    std::optional<std::uint64_t> max_steps) {
  return Digester{options, max_steps}(root);
}

}  // namespace pleach::detail

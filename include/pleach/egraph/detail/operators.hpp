// An operator is all of a node but for its children and ignored fields. It is held as a *shape*: a
// real node with holes for children, so that the factory compares them and patterns read them. A
// hole does not fit its field's type, so no shape is ever shown to a user's code.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/node/factory.hpp>

namespace pleach::detail::egraph {

// The child at `slot` of the node that a search has entered at `depth`.
struct Hole {
  std::uint32_t depth, slot;
};
PLEACH_FIELDS(Hole, depth, slot);

class Operators {
 public:
  explicit Operators(Factory& nodes) : nodes_{nodes}, hole_kind_{hole(0, 0).kind} {}

  // They are numbered from 1, and this is one past the last.
  Id end() const { return static_cast<Id>(all_.size()); }
  std::uint32_t arity(Id op) const { return all_[op].arity; }
  Accepts accepts(Id op, std::size_t slot) const { return places_[all_[op].first_place + slot]; }
  const Node& shape(Id op) const { return *Access::node(all_[op].shape); }

  bool any_binds() const {
    return std::any_of(all_.begin() + 1, all_.end(),
                       [](const Operator& each) { return node_of(each.shape).form().binds(); });
  }

  bool is_local(const Node& node) const { return node.kind->store == hole_kind_->store; }
  const Hole* as_hole(const Node& node) const {
    return node.kind == hole_kind_ ? &value_of<Hole>(node) : nullptr;
  }

  Node& hole(std::size_t depth, std::size_t slot) {
    holes_.resize(std::max(holes_.size(), depth + 1));
    for (std::vector<Ref<>>& row = holes_[depth]; row.size() <= slot;) {
      row.emplace_back(nodes_.make(Hole{static_cast<Id>(depth), static_cast<Id>(row.size())}));
    }
    return *Access::node(holes_[depth][slot]);
  }

  // The shape with the holes of another depth.
  const Node& shape(Id op, std::size_t depth) {
    Operator& entry = all_[op];
    if (entry.arity == 0 || depth == 0) {
      return shape(op);
    }
    while (entry.deeper.size() < depth) {
      entry.deeper.push_back(hollow(shape(op), entry.arity, entry.deeper.size() + 1));
    }
    return *Access::node(entry.deeper[depth - 1]);
  }

  // The shape of a node.
  Ref<> hollow(const Node& node, std::size_t arity, std::size_t depth = 0) {
    last_places_.resize(arity);
    if (arity == 0 && !node.form().holds(Role::ignore)) {
      return handle_of(node);
    }
    children_.clear();
    for (std::size_t slot = 0; slot != arity; ++slot) {
      children_.push_back(&hole(depth, slot));
    }
    return edited(node,
                  {.children = children_.data(), .strip = true, .places = last_places_.data()});
  }

  Id find(const Ref<>& shape) const { return by_shape_.find(node_of(shape).id); }

  Id add(const Node& node, std::size_t arity) {
    Ref<> made = hollow(node, arity);
    const Id key = node_of(made).id;
    if (const Id known = by_shape_.find(key); known != 0) {
      return known;
    }
    by_shape_.make_room(key);
    const auto first_place = static_cast<Id>(places_.size());
    places_.insert(places_.end(), last_places_.begin(), last_places_.end());
    all_.push_back({std::move(made), static_cast<Id>(arity), first_place});
    by_shape_.insert(key, end() - 1);
    return end() - 1;
  }

 private:
  struct Operator {
    Ref<> shape;
    std::uint32_t arity = 0, first_place = 0;
    std::vector<Ref<>> deeper{};
  };

  Factory& nodes_;
  std::vector<std::vector<Ref<>>> holes_;
  const Kind* hole_kind_;
  std::vector<Operator> all_{1};
  std::vector<Accepts> places_, last_places_;
  std::vector<Node*> children_;
  IdMap by_shape_;
};

}  // namespace pleach::detail::egraph

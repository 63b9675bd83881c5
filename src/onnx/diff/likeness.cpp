#include "onnx/diff/likeness.hpp"

#include "onnx/diff/layers.hpp"

#include <algorithm>
#include <utility>

namespace pleach::onnx {
namespace {

// The most operands of a node that a score looks at.
constexpr std::size_t widest = 4;

std::size_t type_hash(const Data& data) { return combine(data.element, Hash{}(data.shape)); }

std::size_t size_hash(const Data& data) {
  std::size_t count = 1;
  for (const std::int64_t size : data.shape) count *= static_cast<std::size_t>(size);
  return count;
}

std::size_t content_hash(const Data& data) {
  return combine(type_hash(data), data.elements.hash());
}

std::size_t type_hash(const DeclaredType& type) {
  std::size_t hash = type.element;
  if (!type.shape) return hash;
  for (const Size& size : *type.shape) {
    const auto* fixed = std::get_if<std::int64_t>(&size);
    hash = combine(hash, fixed != nullptr ? *fixed : -1);
  }
  return hash;
}

struct SettingHash {
  std::size_t operator()(const Data& data) const { return content_hash(data); }
  std::size_t operator()(const std::vector<Data>& list) const { return list.size(); }
  std::size_t operator()(const Ref<Graph>&) const { return 0; }
  std::size_t operator()(const std::vector<Ref<Graph>>& list) const { return list.size(); }
  std::size_t operator()(const auto& plain) const { return Hash{}(plain); }
};

}  // namespace

Likeness::Likeness(const std::vector<Vertex>& vertices, std::size_t first_of_b, Grain grain)
    : all_{vertices}, traits_(vertices.size()) {
  for (std::size_t at = 0; at < all_.size(); ++at) add_traits(at, grain);
  find_twins(&Traits::near, first_of_b);
  for (Traits& each : traits_) each.is_landmark = each.twin != absent;
  find_twins(&Traits::exact, first_of_b);
}

void Likeness::add_traits(std::size_t at, Grain grain) {
  const Vertex& vertex = all_[at];
  Traits& own = traits_[at];
  if (vertex.weight != nullptr) {
    own.label = grain == Grain::outline ? size_hash(*vertex.weight) : type_hash(*vertex.weight);
    own.local = content_hash(*vertex.weight);
  } else if (vertex.input != nullptr) {
    own.label = type_hash(vertex.input->type);
    own.local = vertex.is_paired() ? std::min(at, vertex.partner) : own.label;
  } else if (vertex.node != nullptr) {
    own.local = own.label =
        Hash{}(grain == Grain::operators ? operator_name(*vertex.node) : family_of(*vertex.node));
    for (const auto& [name, setting] : vertex.node->attributes) {
      own.local = combine(combine(own.local, Hash{}(name)), std::visit(SettingHash{}, setting));
    }
  }
  own.near = own.exact = own.local;
  own.blind = own.label;
  const auto add = [&](const Operand& operand) {
    const Traits& read = traits_[operand.vertex];
    if (all_[operand.vertex].weight != nullptr) own.near = combine(own.near, read.local);
    own.exact = combine(own.exact, read.exact + operand.port);
    own.blind = combine(own.blind, read.blind + operand.port);
    own.height = std::max(own.height, read.height + 1);
  };
  for (const Operand& operand : vertex.operands) {
    if (operand.vertex != absent) add(operand);
  }
  if (vertex.node == nullptr) return;
  for (const std::size_t subgraph : vertex.members) add({subgraph});
}

void Likeness::find_twins(std::size_t Traits::*hash, std::size_t first_of_b) {
  std::vector<std::pair<std::size_t, std::size_t>> sorted;
  sorted.reserve(all_.size());
  for (std::size_t at = 0; at < all_.size(); ++at) {
    if (!all_[at].is_hidden) sorted.emplace_back(traits_[at].*hash, at);
  }
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
    while (last < sorted.size() && sorted[last].first == sorted[first].first) ++last;
    const std::size_t a = sorted[first].second;
    const std::size_t b = sorted[last - 1].second;
    if (last - first == 2 && a < first_of_b && b >= first_of_b) {
      traits_[a].twin = b;
      traits_[b].twin = a;
    }
  }
}

double Likeness::of(std::size_t a, std::size_t b, int depth, bool may_skip) const {
  if (a == absent || b == absent) return a == b ? 1 : 0;
  const Vertex& x = all_[a];
  const Vertex& y = all_[b];
  if (x.is_paired() || y.is_paired()) return x.partner == b ? 1 : 0;
  const Traits& p = traits_[a];
  const Traits& q = traits_[b];
  if (p.exact == q.exact) return 1;
  if (x.is_leaf() != y.is_leaf()) return 0;
  const bool has_better = (has_twin(a) || has_twin(b)) && p.twin != b;
  if (x.is_leaf()) return has_better ? 0 : p.label == q.label ? 0.6 : 0.3;
  double own = p.local == q.local ? 1 : p.label == q.label ? 0.7 : 0;
  if (x.readers != y.readers) own *= 0.9;
  if (has_better && (p.is_landmark || q.is_landmark)) own *= 0.5;
  const double upstream = depth == 0 ? own : of_operands(x, y, depth - 1, may_skip && own > 0);
  const double score = 0.97 * (0.35 * own + 0.65 * upstream);
  if (p.twin == b) return 0.6 + 0.4 * score;
  return p.blind == q.blind && !has_better ? std::max(score, 0.8) : score;
}

// As `of`, but it may look past a few nodes on one side, so that what lies just downstream of an
// insertion or a removal is still recognised.
double Likeness::loosely(std::size_t a, std::size_t b, int depth) const {
  constexpr double most = 1 - skip_penalty;
  const double direct = of(a, b, depth);
  if (direct >= most || a == absent || b == absent) return direct;
  return std::max({direct, most * of(a, first_like(a, b), depth, false),
                   most * of(first_like(b, a), b, depth, false)});
}

// The nearest vertex along the first operands from `start` that may stand for `model`.
std::size_t Likeness::first_like(std::size_t model, std::size_t start) const {
  std::size_t at = start;
  for (int step = 0; step < lookahead; ++step) {
    if (all_[at].is_paired() || all_[at].operands.empty()) break;
    at = all_[at].operands.front().vertex;
    if (at == absent || all_[at].partner == model) return at;
    if (!all_[model].is_paired() && traits_[at].near == traits_[model].near) return at;
  }
  return absent;
}

bool Likeness::are_crossed(const Vertex& x, const Vertex& y, int depth) const {
  if (x.operands.size() != 2 || y.operands.size() != 2) return false;
  const auto fit = [&](int i, int j) {
    return of(x.operands[i].vertex, y.operands[j].vertex, depth, false);
  };
  const auto lead = [&](const Vertex& vertex) {
    const auto height = [&](int at) {
      const std::size_t read = vertex.operands[at].vertex;
      return read == absent ? 0 : static_cast<std::int64_t>(traits_[read].height);
    };
    return height(0) - height(1);
  };
  const double straight = fit(0, 0) + fit(1, 1);
  const std::int64_t ahead = lead(x);
  const bool are_heights_crossed = ahead != 0 && ahead + lead(y) == 0;
  const double bar = std::max(straight / 2 + (are_heights_crossed ? 0 : 0.1), 1 - skip_penalty);
  return bar < 1 && fit(0, 1) > bar && fit(1, 0) > bar;
}

double Likeness::of_operands(const Vertex& x, const Vertex& y, int depth, bool may_skip) const {
  const std::size_t count = std::min({x.operands.size(), y.operands.size(), widest});
  if (count == 0) return x.operands.size() == y.operands.size() ? 1 : 0;
  const auto mean = [&](auto xs, auto ys) {
    double sum = 0;
    for (std::size_t at = 0; at < count; ++at, ++xs, ++ys) {
      sum += may_skip ? loosely(xs->vertex, ys->vertex, depth)
                      : of(xs->vertex, ys->vertex, depth, false);
    }
    return sum / static_cast<double>(count);
  };
  const double from_front = mean(x.operands.begin(), y.operands.begin());
  if (are_crossed(x, y, 0))
    return std::max(from_front, 0.9 * mean(x.operands.begin(), y.operands.rbegin()));
  if (x.operands.size() == y.operands.size()) return from_front;
  return std::max(from_front, mean(x.operands.rbegin(), y.operands.rbegin()));
}

}  // namespace pleach::onnx

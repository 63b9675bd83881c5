// Pairing starts at the outputs. Each pair of nodes makes a claim for each pair of its operands,
// and the claim with the best evidence is settled first, so an edit is judged only once all that is
// plain around it has been paired. What no output leads to is paired last, from the inputs on.
#include "onnx/diff/pairing.hpp"

#include <algorithm>
#include <array>
#include <queue>
#include <tuple>

namespace pleach::onnx {
namespace {

// The bounds that keep the work for one claim constant.
constexpr int lookahead = 4;
constexpr std::size_t widest = 4;
constexpr std::size_t farthest = 128;

// Scores run from 0 to 1. These are taken off for what a choice implies.
constexpr double skip_penalty = 0.25;
constexpr double rewire_penalty = 0.27;
constexpr double height_penalty = 0.12;
// A pair that no claim names needs this much.
constexpr double least_evidence = 0.2;

std::size_t combine(std::size_t a, std::size_t b) { return Hash{}(std::array{a, b}); }

std::size_t type_hash(const Data& data) { return combine(data.element, Hash{}(data.shape)); }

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

Vertex to_vertex(const Ref<>& part) {
  Vertex vertex{part};
  if (const auto input = as<Input>(part)) {
    vertex.input = &*input;
    if (input->fallback) vertex.weight = &*input->fallback;
  } else if (const auto node = as<Node>(part)) {
    vertex.node = &*node;
    if (node->is("Constant") && node->inputs.empty() && node->attributes.size() == 1) {
      vertex.weight = std::get_if<Data>(&node->attributes.begin()->second);
    }
  } else if (const auto graph = as<Graph>(part)) {
    vertex.graph = &*graph;
  } else {
    vertex.weight = &cast<Initializer>(part)->data;
  }
  return vertex;
}

void add_vertices(const Ref<Graph>& root, std::vector<Vertex>& vertices) {
  const NodeView parts = post_order(root);
  std::unordered_map<Ref<>, std::size_t> places(parts.size());
  const auto read = [&](const Value& value) -> Operand {
    if (is<Omitted>(value)) return {};
    const auto result = as<Result>(value);
    const std::size_t place = places.at(result ? Ref<>{result->node} : value);
    ++vertices[place].readers;
    return {place, result ? result->index : 0};
  };
  const std::size_t first = vertices.size();
  for (const Ref<>& part : parts) {
    if (is<Result>(part) || is<Omitted>(part)) continue;
    Vertex vertex = to_vertex(part);
    if (vertex.node != nullptr) {
      for (const Value& each : vertex.node->inputs) vertex.operands.push_back(read(each));
      for (const auto& each : subgraphs_of(*vertex.node)) {
        vertex.members.push_back(places.at(each.second));
      }
    } else if (vertex.graph != nullptr) {
      for (const Output& each : vertex.graph->outputs) vertex.operands.push_back(read(each.value));
      for (const Ref<Input>& each : vertex.graph->inputs) vertex.members.push_back(places.at(each));
      for (const auto& each : vertex.graph->unused)
        vertices[places.at(each)].owner = vertices.size();
    }
    places.emplace(part, vertices.size());
    vertices.push_back(std::move(vertex));
  }
  for (std::size_t at = vertices.size(); at-- > first;) {
    const std::size_t scope = vertices[at].graph != nullptr ? at : vertices[at].owner;
    for (const std::size_t member : vertices[at].members) vertices[member].owner = scope;
    for (const Operand& operand : vertices[at].operands) {
      if (operand.vertex == absent || vertices[operand.vertex].owner != absent) continue;
      const std::uint32_t depth = depth_of(vertices[operand.vertex].part);
      std::size_t owner = scope;
      while (vertices[owner].graph->depth > depth) owner = vertices[owner].owner;
      vertices[operand.vertex].owner = owner;
    }
  }
}

struct Traits {
  // Hashes of more and more: the operator, or a leaf's type; its attributes, or a leaf's elements;
  // the weights that it reads; all that is upstream.
  std::size_t label = 0;
  std::size_t local = 0;
  std::size_t near = 0;
  std::size_t exact = 0;
  // A hash of all the labels upstream.
  std::size_t blind = 0;
  // The longest path to a leaf.
  std::size_t height = 0;
  // The vertex of the other graph with which it alone shares `near` or `exact`.
  std::size_t twin = absent;
  // Whether it is `near` that they share, which no edit upstream can bring about.
  bool is_landmark = false;
};

struct Choice {
  double score = -1;
  std::size_t a = absent;
  std::size_t b = absent;
};

struct Claim {
  double score;
  std::size_t a;
  std::size_t b;

  friend bool operator<(const Claim& x, const Claim& y) {
    return std::tie(x.score, x.a, x.b) < std::tie(y.score, y.a, y.b);
  }
};

class Matcher {
 public:
  explicit Matcher(Pairing& pairing)
      : pairing_{pairing}, all_{pairing.vertices}, traits_(all_.size()), seen_(all_.size()) {}

  void run() {
    const std::size_t a = pairing_.first_of_b - 1;
    const std::size_t b = all_.size() - 1;
    pair_inputs(a, b);
    for (std::size_t at = 0; at < all_.size(); ++at) describe(at);
    find_twins(&Traits::near);
    for (Traits& each : traits_) each.is_landmark = each.twin != absent;
    find_twins(&Traits::exact);
    pair(a, b);
    settle();
    pair_rest([&](std::size_t at) { return traits_[at].exact; });
    pair_rest([&](std::size_t at) { return placed(at, traits_[at].near); });
    pair_rest([&](std::size_t at) { return placed(at, traits_[at].label); });
    pair_rest([&](std::size_t at) { return is_unread(at) ? placed(at, 0) : absent; });
    pair_rest([&](std::size_t at) { return is_unread(at) ? traits_[at].near : absent; });
  }

 private:
  void describe(std::size_t at) {
    const Vertex& vertex = all_[at];
    Traits& own = traits_[at];
    if (vertex.weight != nullptr) {
      own.label = type_hash(*vertex.weight);
      own.local = content_hash(*vertex.weight);
    } else if (vertex.input != nullptr) {
      own.label = type_hash(vertex.input->type);
      own.local = vertex.is_paired() ? std::min(at, vertex.partner) : own.label;
    } else if (vertex.node != nullptr) {
      own.local = own.label = Hash{}(operator_name(*vertex.node));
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

  void find_twins(std::size_t Traits::*hash) {
    std::vector<std::pair<std::size_t, std::size_t>> sorted;
    sorted.reserve(all_.size());
    for (std::size_t at = 0; at < all_.size(); ++at) sorted.emplace_back(traits_[at].*hash, at);
    std::sort(sorted.begin(), sorted.end());
    for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
      while (last < sorted.size() && sorted[last].first == sorted[first].first) ++last;
      const std::size_t a = sorted[first].second;
      const std::size_t b = sorted[last - 1].second;
      if (last - first == 2 && a < pairing_.first_of_b && b >= pairing_.first_of_b) {
        traits_[a].twin = b;
        traits_[b].twin = a;
      }
    }
  }

  bool is_unread(std::size_t at) const { return all_[at].readers == 0; }
  bool has_twin(std::size_t at) const { return traits_[at].twin != absent; }

  bool can_pair(std::size_t a, std::size_t b) const {
    if (a == absent || b == absent) return false;
    const Vertex& x = all_[a];
    const Vertex& y = all_[b];
    if (x.is_paired() || y.is_paired() || all_[x.owner].partner != y.owner) return false;
    return (x.is_operator() && y.is_operator()) || (x.weight != nullptr && y.weight != nullptr) ||
           (x.input != nullptr && y.input != nullptr);
  }

  // How alike two vertices are, with what they read up to `depth` steps away.
  double likeness(std::size_t a, std::size_t b, int depth = lookahead, bool may_skip = true) const {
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
    const double upstream =
        depth == 0 ? own : operand_likeness(x, y, depth - 1, may_skip && own > 0);
    const double score = 0.97 * (0.35 * own + 0.65 * upstream);
    if (p.twin == b) return 0.6 + 0.4 * score;
    return p.blind == q.blind && !has_better ? std::max(score, 0.8) : score;
  }

  // The same, but it may look past a few nodes on one side, so that what lies just downstream of an
  // insertion or a removal is still recognised.
  double loose_likeness(std::size_t a, std::size_t b, int depth) const {
    constexpr double most = 1 - skip_penalty;
    const double direct = likeness(a, b, depth);
    if (direct >= most || a == absent || b == absent) return direct;
    return std::max({direct, most * likeness(a, first_like(a, b), depth, false),
                     most * likeness(first_like(b, a), b, depth, false)});
  }

  // The nearest vertex along the first operands from `start` that may stand for `model`.
  std::size_t first_like(std::size_t model, std::size_t start) const {
    std::size_t at = start;
    for (int step = 0; step < lookahead; ++step) {
      if (all_[at].is_paired() || all_[at].operands.empty()) break;
      at = all_[at].operands.front().vertex;
      if (at == absent || all_[at].partner == model) return at;
      if (!all_[model].is_paired() && traits_[at].near == traits_[model].near) return at;
    }
    return absent;
  }

  // Whether the two operands of a node seem to have traded places.
  bool are_crossed(const Vertex& x, const Vertex& y, int depth) const {
    if (x.operands.size() != 2 || y.operands.size() != 2) return false;
    const auto fit = [&](int i, int j) {
      return likeness(x.operands[i].vertex, y.operands[j].vertex, depth, false);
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

  double operand_likeness(const Vertex& x, const Vertex& y, int depth, bool may_skip) const {
    const std::size_t count = std::min({x.operands.size(), y.operands.size(), widest});
    if (count == 0) return x.operands.size() == y.operands.size() ? 1 : 0;
    const auto mean = [&](auto xs, auto ys) {
      double sum = 0;
      for (std::size_t at = 0; at < count; ++at, ++xs, ++ys) {
        sum += may_skip ? loose_likeness(xs->vertex, ys->vertex, depth)
                        : likeness(xs->vertex, ys->vertex, depth, false);
      }
      return sum / static_cast<double>(count);
    };
    const double from_front = mean(x.operands.begin(), y.operands.begin());
    if (are_crossed(x, y, 0))
      return std::max(from_front, 0.9 * mean(x.operands.begin(), y.operands.rbegin()));
    if (x.operands.size() == y.operands.size()) return from_front;
    return std::max(from_front, mean(x.operands.rbegin(), y.operands.rbegin()));
  }

  std::size_t height_gap(std::size_t a, std::size_t b) const {
    const auto [low, high] = std::minmax(traits_[a].height, traits_[b].height);
    return high - low;
  }

  // The nearest unpaired vertices that lead to `start`, each with its distance.
  std::vector<std::pair<std::size_t, int>> upstream_of(std::size_t start) {
    ++search_;
    std::vector<std::pair<std::size_t, int>> found;
    if (!all_[start].is_paired()) found.emplace_back(start, 0);
    for (std::size_t next = 0; next < found.size() && found.size() < farthest; ++next) {
      const auto [vertex, distance] = found[next];
      const std::vector<Operand>& operands = all_[vertex].operands;
      for (std::size_t at = 0; at < std::min(operands.size(), farthest); ++at) {
        const std::size_t read = operands[at].vertex;
        if (read == absent || all_[read].is_paired()) continue;
        if (std::exchange(seen_[read], search_) != search_) found.emplace_back(read, distance + 1);
      }
    }
    return found;
  }

  // The best pair to make of the fact that `a` is read where `b` is: the two themselves; one with
  // something upstream of the other, if nodes were inserted or removed; or one with its twin, if
  // the reader was rewired.
  Choice choose(std::size_t a, std::size_t b) {
    Choice best;
    if (can_pair(a, b)) {
      const double bonus = all_[a].readers == all_[b].readers ? 0.01 : 0;
      best = {likeness(a, b) + bonus - (height_gap(a, b) > 0 ? height_penalty : 0), a, b};
      if (best.score >= 1 - skip_penalty) return best;
      if (all_[a].is_leaf()) {
        best.score = std::min(best.score, least_evidence);
        if (!has_twin(a) || !has_twin(b)) return best;
      }
    }
    const auto consider = [&](std::size_t x, std::size_t y, double penalty) {
      if (!can_pair(x, y) || traits_[x].label != traits_[y].label) return;
      if (height_gap(x, y) > 0) penalty += height_penalty;
      if (height_gap(x, y) > height_gap(a, b)) penalty += height_penalty;
      const double bar = std::max(best.score, least_evidence);
      if (1 - penalty <= bar) return;
      const double score = likeness(x, y, lookahead, false) - penalty;
      if (score > bar) best = {score, x, y};
    };
    const auto skipping = [](int count) { return skip_penalty + 0.03 * std::min(count - 1, 3); };
    for (const auto& [y, distance] : upstream_of(b)) {
      if (distance > 0) consider(a, y, skipping(distance));
    }
    for (const auto& [x, distance] : upstream_of(a)) {
      if (distance > 0) consider(x, b, skipping(distance));
    }
    consider(a, traits_[a].twin, rewire_penalty);
    consider(traits_[b].twin, b, rewire_penalty);
    return best;
  }

  void claim(std::size_t a, std::size_t b) {
    if (a == absent || b == absent || (all_[a].is_paired() && all_[b].is_paired())) return;
    const Choice choice = choose(a, b);
    if (choice.a != absent) claims_.push({choice.score, a, b});
  }

  void settle() {
    while (!claims_.empty()) {
      const Claim next = claims_.top();
      claims_.pop();
      const Choice choice = choose(next.a, next.b);
      if (choice.a == absent) continue;
      if (choice.score >= next.score) pair(choice.a, choice.b);
      claim(next.a, next.b);
    }
  }

  void link(std::size_t a, std::size_t b) {
    all_[a].partner = b;
    all_[b].partner = a;
  }

  // Recurs only into subgraphs.
  void pair(std::size_t a, std::size_t b) {
    link(a, b);
    const Vertex& x = all_[a];
    const Vertex& y = all_[b];
    if (x.operands.size() != y.operands.size()) pairing_.uneven[a] = align(x.operands, y.operands);
    const Alignment operands =
        are_crossed(x, y, lookahead) ? Alignment{{0, 1}, {1, 0}} : pairing_.alignment(a);
    for (const auto& [i, j] : operands) {
      if (i != absent && j != absent) claim(x.operands[i].vertex, y.operands[j].vertex);
    }
    if (x.members.empty() || x.node == nullptr || traits_[a].label != traits_[b].label) return;
    const auto xs = subgraphs_of(*x.node);
    const auto ys = subgraphs_of(*y.node);
    for (std::size_t i = 0, j = 0; i < xs.size() && j < ys.size();) {
      const int order = xs[i].first.compare(ys[j].first);
      if (order == 0) {
        pair_inputs(x.members[i], y.members[j]);
        pair(x.members[i], y.members[j]);
      }
      if (order <= 0) ++i;
      if (order >= 0) ++j;
    }
  }

  // Inputs go by position. Where their number differs, and for those that hold weights, what reads
  // them is the better guide.
  void pair_inputs(std::size_t a, std::size_t b) {
    const auto required = [&](std::size_t graph) {
      std::vector<std::size_t> inputs = all_[graph].members;
      std::erase_if(inputs, [&](std::size_t at) { return all_[at].weight != nullptr; });
      return inputs;
    };
    const std::vector<std::size_t> xs = required(a);
    const std::vector<std::size_t> ys = required(b);
    if (xs.size() != ys.size()) return;
    for (std::size_t at = 0; at < xs.size(); ++at) link(xs[at], ys[at]);
  }

  // Passes over an operand of the longer list where one soon after it fits better.
  Alignment align(const std::vector<Operand>& xs, const std::vector<Operand>& ys) const {
    const auto fit = [&](std::size_t i, std::size_t j) {
      return likeness(xs[i].vertex, ys[j].vertex) + (xs[i].port == ys[j].port ? 0.01 : 0);
    };
    const bool grows = xs.size() < ys.size();
    Alignment pairs;
    for (std::size_t i = 0, j = 0; i < xs.size() || j < ys.size();) {
      const auto [fewer, more] = std::minmax({xs.size() - i, ys.size() - j});
      bool is_extra = fewer == 0;
      for (std::size_t ahead = 1; !is_extra && ahead <= std::min(more - fewer, farthest); ++ahead) {
        is_extra = (grows ? fit(i, j + ahead) : fit(i + ahead, j)) > fit(i, j);
      }
      pairs.emplace_back(is_extra && grows ? absent : i++, is_extra && !grows ? absent : j++);
    }
    return pairs;
  }

  // The same number for both of a pair.
  std::size_t pair_number(std::size_t at) const { return std::min(at, all_[at].partner); }

  // Adds what a vertex reads to `key`. A weight that something reads has no place of its own.
  std::size_t placed(std::size_t at, std::size_t key) const {
    const Vertex& vertex = all_[at];
    if (vertex.is_leaf()) {
      if (vertex.input != nullptr && vertex.weight == nullptr) return key;
      return is_unread(at) ? traits_[at].label : absent;
    }
    for (const Operand& operand : vertex.operands) {
      if (operand.vertex == absent || all_[operand.vertex].weight != nullptr) continue;
      key = combine(key, all_[operand.vertex].is_paired() ? pair_number(operand.vertex)
                                                          : traits_[operand.vertex].blind);
    }
    return key;
  }

  // Pairs what is left by a key, which is absent for a vertex that is to stay out.
  void pair_rest(const std::function<std::size_t(std::size_t)>& key_of) {
    const auto full_key = [&](std::size_t at) {
      const Vertex& vertex = all_[at];
      if (vertex.is_paired() || vertex.graph != nullptr) return absent;
      const std::size_t key = key_of(at);
      if (key == absent) return absent;
      return combine(key, 2 * pair_number(vertex.owner) + (vertex.is_leaf() ? 1 : 0));
    };
    // Readers come first, as their claims are better evidence than a key.
    std::unordered_map<std::size_t, std::vector<std::size_t>> waiting;
    std::vector<std::size_t> keys(all_.size());
    for (std::size_t at = 0; at < all_.size(); ++at) {
      keys[at] = full_key(at);
      if (at >= pairing_.first_of_b && keys[at] != absent) waiting[keys[at]].push_back(at);
    }
    for (std::size_t a = pairing_.first_of_b; a-- > 0;) {
      const auto found = waiting.find(keys[a]);
      if (found == waiting.end()) continue;
      std::vector<std::size_t>& list = found->second;
      while (!list.empty() && all_[list.back()].is_paired()) list.pop_back();
      if (list.empty() || !can_pair(a, list.back())) continue;
      pair(a, list.back());
      settle();
    }
  }

  Pairing& pairing_;
  std::vector<Vertex>& all_;
  std::vector<Traits> traits_;
  std::priority_queue<Claim> claims_;
  // The last search that reached each vertex.
  std::vector<std::size_t> seen_;
  std::size_t search_ = 0;
};

}  // namespace

Alignment Pairing::alignment(std::size_t vertex) const {
  if (const auto found = uneven.find(vertex); found != uneven.end()) return found->second;
  Alignment pairs(vertices[vertex].operands.size());
  for (std::size_t at = 0; at < pairs.size(); ++at) pairs[at] = {at, at};
  return pairs;
}

Pairing pair_up(const Ref<Graph>& a, const Ref<Graph>& b) {
  Pairing pairing;
  add_vertices(a, pairing.vertices);
  pairing.first_of_b = pairing.vertices.size();
  add_vertices(b, pairing.vertices);
  Matcher{pairing}.run();
  return pairing;
}

}  // namespace pleach::onnx

// Pairing starts at the outputs. Each pair of nodes makes a claim for each pair of its operands,
// and the claim with the best evidence is settled first, so an edit is judged only once all that is
// plain around it has been paired. What no output leads to is paired last, from the inputs on.
#include "onnx/diff/pairing.hpp"

#include "onnx/diff/layers.hpp"
#include "onnx/diff/likeness.hpp"
#include "onnx/diff/views.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <tuple>
#include <unordered_set>

namespace pleach::onnx {
namespace {

// The most vertices that the search for one claim visits, which keeps its cost constant.
constexpr std::size_t farthest = 128;

// These are taken off a score for what a choice implies.
constexpr double rewire_penalty = 0.27;
constexpr double height_penalty = 0.12;
// A pair that no claim names needs this much.
constexpr double least_evidence = 0.2;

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

void link(std::vector<Vertex>& all, std::size_t a, std::size_t b) {
  all[a].partner = b;
  all[b].partner = a;
}

// Inputs go by position. Where their number differs, and for those that hold weights, what reads
// them is the better guide.
void pair_inputs(std::vector<Vertex>& all, std::size_t a, std::size_t b) {
  const auto required = [&](std::size_t graph) {
    std::vector<std::size_t> inputs = all[graph].members;
    std::erase_if(inputs, [&](std::size_t at) { return all[at].weight != nullptr; });
    return inputs;
  };
  const std::vector<std::size_t> xs = required(a);
  const std::vector<std::size_t> ys = required(b);
  if (xs.size() != ys.size()) return;
  for (std::size_t at = 0; at < xs.size(); ++at) link(all, xs[at], ys[at]);
}

class Matcher {
 public:
  Matcher(Pairing& pairing, Grain grain)
      : pairing_{pairing},
        all_{pairing.vertices},
        grain_{grain},
        likeness_{all_, pairing.first_of_b, grain},
        seen_(all_.size()) {}

  void run(bool trusts_names) {
    for (std::size_t a = 0; a < pairing_.first_of_b; ++a) {
      if (all_[a].is_paired()) claim_operands(a, all_[a].partner);
    }
    if (trusts_names) pair_namesakes();
    settle();
    pair_rest([&](std::size_t at) { return traits(at).exact; });
    pair_rest([&](std::size_t at) { return placed(at, traits(at).near); });
    pair_rest([&](std::size_t at) { return placed(at, traits(at).label); });
    pair_rest([&](std::size_t at) { return is_unread(at) ? placed(at, 0) : absent; });
    pair_rest([&](std::size_t at) { return is_unread(at) ? traits(at).near : absent; });
  }

 private:
  const Traits& traits(std::size_t at) const { return likeness_.traits(at); }
  bool is_unread(std::size_t at) const { return all_[at].readers == 0; }

  bool can_pair(std::size_t a, std::size_t b) const {
    if (a == absent || b == absent) return false;
    const Vertex& x = all_[a];
    const Vertex& y = all_[b];
    if (x.is_paired() || y.is_paired() || all_[x.owner].partner != y.owner) return false;
    if (x.is_hidden || y.is_hidden) return false;
    if (x.is_operator() && y.is_operator()) {
      return grain_ == Grain::operators || traits(a).label == traits(b).label;
    }
    return (x.weight != nullptr && y.weight != nullptr) ||
           (x.input != nullptr && y.input != nullptr);
  }

  // Readers come first, so a node has paired its subgraphs before their turn.
  void pair_namesakes() {
    std::map<std::pair<std::size_t, std::string>, std::size_t> named;
    for (std::size_t b = pairing_.first_of_b; b < all_.size(); ++b) {
      if (all_[b].graph == nullptr) named.emplace(std::pair{all_[b].owner, value_name(all_[b])}, b);
    }
    for (std::size_t a = pairing_.first_of_b; a-- > 0;) {
      if (all_[a].graph != nullptr) continue;
      const auto found = named.find({all_[all_[a].owner].partner, value_name(all_[a])});
      if (found == named.end() || !can_pair(a, found->second)) continue;
      if (traits(a).label == traits(found->second).label) pair(a, found->second);
    }
  }

  std::size_t height_gap(std::size_t a, std::size_t b) const {
    const auto [low, high] = std::minmax(traits(a).height, traits(b).height);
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
      // A scale or a zero point stands for nothing that was there before.
      const bool has_scale = all_[vertex].node != nullptr && is_quantizer(*all_[vertex].node);
      for (std::size_t at = 0; at < std::min(operands.size(), has_scale ? 1 : farthest); ++at) {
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
      best = {likeness_.of(a, b) + bonus - (height_gap(a, b) > 0 ? height_penalty : 0), a, b};
      if (best.score >= 1 - skip_penalty) return best;
      if (all_[a].is_leaf()) {
        best.score = std::min(best.score, least_evidence);
        if (!likeness_.has_twin(a) || !likeness_.has_twin(b)) return best;
      }
    }
    const auto consider = [&](std::size_t x, std::size_t y, double penalty) {
      if (!can_pair(x, y) || traits(x).label != traits(y).label) return;
      if (height_gap(x, y) > 0) penalty += height_penalty;
      if (height_gap(x, y) > height_gap(a, b)) penalty += height_penalty;
      const double bar = std::max(best.score, least_evidence);
      if (1 - penalty <= bar) return;
      const double score = likeness_.of(x, y, lookahead, false) - penalty;
      if (score > bar) best = {score, x, y};
    };
    const auto skipping = [](int count) { return skip_penalty + 0.03 * std::min(count - 1, 3); };
    for (const auto& [y, distance] : upstream_of(b)) {
      if (distance > 0) consider(a, y, skipping(distance));
    }
    for (const auto& [x, distance] : upstream_of(a)) {
      if (distance > 0) consider(x, b, skipping(distance));
    }
    consider(a, traits(a).twin, rewire_penalty);
    consider(traits(b).twin, b, rewire_penalty);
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

  void claim_operands(std::size_t a, std::size_t b) {
    const Vertex& x = all_[a];
    const Vertex& y = all_[b];
    if (auto parts = grain_ == Grain::families ? layer_alignment(x, y) : std::nullopt) {
      pairing_.uneven[a] = std::move(*parts);
    } else if (x.operands.size() != y.operands.size()) {
      pairing_.uneven[a] = align(x.operands, y.operands);
    }
    const Alignment operands =
        likeness_.are_crossed(x, y, lookahead) ? Alignment{{0, 1}, {1, 0}} : pairing_.alignment(a);
    for (const auto& [i, j] : operands) {
      if (i != absent && j != absent) claim(x.operands[i].vertex, y.operands[j].vertex);
    }
  }

  // Recurs only into subgraphs.
  void pair(std::size_t a, std::size_t b) {
    link(all_, a, b);
    claim_operands(a, b);
    const Vertex& x = all_[a];
    const Vertex& y = all_[b];
    if (x.members.empty() || x.node == nullptr || traits(a).label != traits(b).label) return;
    const auto xs = subgraphs_of(*x.node);
    const auto ys = subgraphs_of(*y.node);
    for (std::size_t i = 0, j = 0; i < xs.size() && j < ys.size();) {
      const int order = xs[i].first.compare(ys[j].first);
      if (order == 0) {
        pair_inputs(all_, x.members[i], y.members[j]);
        pair(x.members[i], y.members[j]);
      }
      if (order <= 0) ++i;
      if (order >= 0) ++j;
    }
  }

  // Passes over an operand of the longer list where one soon after it fits better.
  Alignment align(const std::vector<Operand>& xs, const std::vector<Operand>& ys) const {
    const auto fit = [&](std::size_t i, std::size_t j) {
      return likeness_.of(xs[i].vertex, ys[j].vertex) + (xs[i].port == ys[j].port ? 0.01 : 0);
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
      return is_unread(at) ? traits(at).label : absent;
    }
    for (const Operand& operand : vertex.operands) {
      if (operand.vertex == absent || all_[operand.vertex].weight != nullptr) continue;
      key = combine(key, all_[operand.vertex].is_paired() ? pair_number(operand.vertex)
                                                          : traits(operand.vertex).blind);
    }
    return key;
  }

  // Pairs what is left by a key, which is absent for a vertex that is to stay out.
  void pair_rest(const std::function<std::size_t(std::size_t)>& key_of) {
    const auto full_key = [&](std::size_t at) {
      const Vertex& vertex = all_[at];
      if (vertex.is_paired() || vertex.is_hidden || vertex.graph != nullptr) return absent;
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
  Grain grain_;
  Likeness likeness_;
  std::priority_queue<Claim> claims_;
  // The last search that reached each vertex.
  std::vector<std::size_t> seen_;
  std::size_t search_ = 0;
};

// Pairs anew, whatever was paired before.
Pairing matched(Pairing pairing, bool trusts_names) {
  std::vector<Vertex>& all = pairing.vertices;
  const std::size_t first_of_b = pairing.first_of_b;
  pairing.uneven.clear();
  for (Vertex& vertex : all) vertex.partner = absent;
  link(all, first_of_b - 1, all.size() - 1);
  pair_inputs(all, first_of_b - 1, all.size() - 1);
  // Weights are left for the whole graphs, where all their readers can be seen.
  const auto pair_in = [&](std::vector<Vertex> vertices, Grain grain) {
    Pairing view{std::move(vertices), first_of_b, {}};
    Matcher{view, grain}.run(trusts_names);
    for (std::size_t a = 0; a < first_of_b; ++a) {
      const std::size_t b = view.vertices[a].partner;
      if (b != absent && all[a].weight == nullptr && all[b].weight == nullptr) link(all, a, b);
    }
  };
  if (pairing.is_layered) {
    pair_in(outline(all), Grain::outline);
    pair_in(common_part(all, first_of_b), Grain::families);
  }
  Matcher{pairing, pairing.is_layered ? Grain::families : Grain::operators}.run(trusts_names);
  return pairing;
}

bool parts_namesakes(const Pairing& pairing) {
  const std::vector<Vertex>& all = pairing.vertices;
  std::unordered_set<std::string> strays;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (all[at].graph != nullptr) continue;
    std::string name = value_name(all[at]);
    if (all[at].is_paired() && value_name(all[all[at].partner]) == name) continue;
    if (at < pairing.first_of_b) {
      strays.insert(std::move(name));
    } else if (strays.contains(name)) {
      return true;
    }
  }
  return false;
}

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
  return matched(std::move(pairing), false);
}

Pairing paired_by_layers(const Pairing& plain) {
  return matched({plain.vertices, plain.first_of_b, {}, true}, false);
}

std::size_t count_strays(const Pairing& pairing) {
  const std::vector<Vertex>& all = pairing.vertices;
  return std::count_if(all.begin(), all.end(), [&](const Vertex& each) {
    return each.is_operator() &&
           (!each.is_paired() || family_of(*each.node) != family_of(*all[each.partner].node));
  });
}

std::optional<Pairing> paired_by_name(const Pairing& blind) {
  if (!parts_namesakes(blind)) return std::nullopt;
  return matched(blind, true);
}

}  // namespace pleach::onnx

#include <pleach/onnx/compare.hpp>

#include "onnx/canonical.hpp"
#include "onnx/diff/pairing.hpp"
#include "onnx/model.hpp"
#include "onnx/tolerance.hpp"
#include "support/errors.hpp"
#include "tensor/widening.hpp"

#include <unordered_set>

namespace pleach::onnx {
namespace {

using tensor::Tensor;
using Names = std::vector<std::string>;

template <class T>
void measure(const Tensor& a, const Tensor& b, const Tolerance& tolerance, Deviation& found) {
  const Tensor expected = converted(a, tensor::element_type_of<T>),
               actual = converted(b, tensor::element_type_of<T>);
  const T* other = actual.elements<T>().data();
  for (const T each : expected.elements<T>()) {
    const auto x = static_cast<double>(each), y = static_cast<double>(*other);
    found.beyond += (std::is_integral_v<T> ? each == *other : is_within(y, x, tolerance)) ? 0 : 1;
    const double gap = is_within(y, x, {0, 0}) ? 0 : std::abs(x - y);
    found.largest = std::max(found.largest, gap);  // which a NaN leaves as it is
    found.nans += std::isnan(x) || std::isnan(y) ? 1 : 0;
    found.scale = std::isfinite(x) ? std::max(found.scale, std::abs(x)) : found.scale;
    ++other;
  }
}

// One model, with the value of each node that its outputs need.
struct Side {
  Side(Runner& runner, const Model& model, const Feeds& feeds) : graph{root_of(model)->graph} {
    const auto is_computed = [](const Ref<>& part) { return !is<Ref<Initializer, Input>>(part); };
    std::vector<Ref<>> roots;
    for (const Output& output : graph->outputs) roots.emplace_back(output.value);
    Names names;
    for (const Ref<>& part : parts = post_order(roots, is_computed)) {
      const auto result = as<Result>(part);
      if (!result || depth_of(result) != 0 || result->node->is("Constant")) continue;
      nodes[names.emplace_back(name_of(result))] = result->node;
    }
    const Model whole = with_outputs(model, names);
    const Evaluation run = runner.run(whole, feeds);
    computed = run.computed;
    for (std::size_t index = 0; index < run.outputs.size(); ++index)
      values.emplace(whole.output_names[index], run.outputs[index]);
  }

  // The values of `differing` that no other of them leads to.
  std::unordered_set<std::string> earliest(const std::unordered_set<std::string>& differing) const {
    std::unordered_set<std::string> found;
    std::unordered_set<Ref<>> reached;
    for (const Ref<>& part : parts) {
      const NodeView reads = children(part);
      const bool is_late = std::any_of(reads.begin(), reads.end(),
                                       [&](const Ref<>& each) { return reached.contains(each); });
      const auto result = as<Result>(part);
      const bool differs = result && depth_of(result) == 0 && differing.contains(name_of(result));
      if (differs && !is_late) found.insert(name_of(result));
      if (differs || is_late) reached.insert(part);
    }
    return found;
  }

  // The first computed input of the node behind `name` for which `holds` is true, if there is one.
  template <class Holds>
  std::string read_by(const std::string& name, const Holds& holds) const {
    const auto node = nodes.find(name);
    for (const Value& input : node != nodes.end() ? node->second->inputs : std::vector<Value>{}) {
      if (nodes.contains(name_of(input)) && holds(name_of(input))) return name_of(input);
    }
    return "";
  }

  Ref<Graph> graph;
  std::unordered_map<std::string, Ref<Node>> nodes;  // by the names of their values
  std::vector<Ref<>> parts;
  std::unordered_map<std::string, Tensor> values;
  std::size_t computed = 0;
};

// A fusion makes one node of several, so a node's value may be that of a later one on the other
// side. These are a node's values at one port, and those of the unpaired nodes that follow it
// alone.
class Chains {
 public:
  explicit Chains(const Pairing& pairing)
      : vertices_{pairing.vertices}, next_(vertices_.size(), absent) {
    for (std::size_t at = 0; at < vertices_.size(); ++at) {
      if (!vertices_[at].is_operator() || vertices_[at].is_paired()) continue;
      for (const Operand& operand : vertices_[at].operands) {
        if (operand.vertex != absent && operand.port == 0 && vertices_[operand.vertex].readers == 1)
          next_[operand.vertex] = at;
      }
    }
  }

  Names from(std::size_t vertex, std::uint32_t port) const {
    constexpr std::size_t longest = 4;
    Names names{vertices_[vertex].node->origin.outputs[port]};
    while (port == 0 && names.size() < longest && (vertex = next_[vertex]) != absent &&
           vertices_[vertex].node->output_count != 0) {
      names.push_back(vertices_[vertex].node->origin.outputs[0]);
    }
    return names;
  }

 private:
  const std::vector<Vertex>& vertices_;
  std::vector<std::size_t> next_;
};

bool is_closer(const Deviation& one, const Deviation& other) {
  return std::pair{one.beyond != 0, one.largest} < std::pair{other.beyond != 0, other.largest};
}

// The pairing that leaves fewest operators alone. Layers win a tie, and then names.
Pairing closest_pairing(const Ref<Graph>& a, const Ref<Graph>& b) {
  Pairing best = pair_up(a, b);
  const auto consider = [&](std::optional<Pairing> other) {
    if (other && count_strays(*other) <= count_strays(best)) best = std::move(*other);
  };
  if (count_strays(best) != 0) consider(paired_by_layers(best));
  consider(paired_by_name(best));
  return best;
}

class Comparer {
 public:
  Comparer(Side a, Side b, const Tolerance& tolerance)
      : a_{std::move(a)}, b_{std::move(b)}, tolerance_{tolerance} {}

  Comparison run(const Pairing& pairing) && {
    pair_outputs(pairing.alignment(pairing.first_of_b - 1));
    const Chains chains{pairing};
    // A tool that drops a node may give its name to the one before.
    std::unordered_set<std::string> settled;
    for (std::size_t at = 0; at < pairing.first_of_b; ++at) {
      const Vertex& vertex = pairing.vertices[at];
      if (!vertex.is_operator() || !vertex.is_paired() || vertex.node->depth != 0 ||
          !pairing.vertices[vertex.partner].is_operator())
        continue;
      const Node& partner = *pairing.vertices[vertex.partner].node;
      for (std::uint32_t port = 0;
           partner.depth == 0 && port < std::min(vertex.node->output_count, partner.output_count);
           ++port) {
        const Names in_a = chains.from(at, port), in_b = chains.from(vertex.partner, port);
        if (offer(in_a, in_b)) {
          std::copy_if(in_b.begin(), in_b.end(), std::inserter(settled, settled.end()),
                       [&](const std::string& name) {
                         return std::count(in_a.begin(), in_a.end(), name) != 0;
                       });
        } else if (in_a[0] == in_b[0] && vertex.node->type == partner.type &&
                   a_.values.contains(in_a[0]) && b_.values.contains(in_b[0])) {
          closest_.try_emplace(in_b[0], deviation(in_a[0], in_b[0]));
        }
      }
    }
    for (const auto& [name, value] : b_.values) {
      if (!settled.contains(name)) offer({name}, {name});
    }
    return report();
  }

 private:
  Deviation deviation(const std::string& a, const std::string& b) const {
    const Tensor &x = a_.values.at(a), &y = b_.values.at(b);
    Deviation found{a, b, type_of(x), type_of(y)};
    if (x.shape() != y.shape()) {
      found.beyond = std::max<std::int64_t>(tensor::element_count(y.shape()), 1);
    } else {
      (is_floating(x.element_type()) || is_floating(y.element_type())
           ? measure<double>
           : measure<std::int64_t>)(x, y, tolerance_, found);
    }
    return found;
  }

  // By name if they all have partners so, and else as `diff` aligns them.
  void pair_outputs(Alignment pairs) {
    const std::vector<Output>&a = a_.graph->outputs, &b = b_.graph->outputs;
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t index = 0; index < a.size(); ++index) places.emplace(a[index].name, index);
    Alignment named;
    for (std::size_t index = 0; index < b.size(); ++index) {
      if (places.contains(b[index].name)) named.emplace_back(places[b[index].name], index);
    }
    if (named.size() >= std::min(a.size(), b.size())) pairs = named;

    std::unordered_set<std::string> paired;
    for (const auto& [in_a, in_b] : pairs) {
      if (in_a == absent || in_b == absent) continue;
      closest_.insert_or_assign(
          b[in_b].name, result_.outputs.emplace_back(deviation(a[in_a].name, b[in_b].name)));
      paired.insert(a[in_a].name);
      outputs_.insert(b[in_b].name);
    }
    for (const Output& output : a) {
      if (!paired.contains(output.name)) result_.unpaired.push_back(output.name);
    }
    for (const Output& output : b) {
      if (!outputs_.contains(output.name)) result_.unpaired.push_back(output.name);
    }
  }

  // The closest two of these stand for each other. Values of other shapes or kinds, as where one
  // model is quantised, are no counterparts.
  bool offer(const Names& in_a, const Names& in_b) {
    std::optional<Deviation> best;
    for (const std::string& a : in_a) {
      for (const std::string& b : in_b) {
        const auto x = a_.values.find(a), y = b_.values.find(b);
        if (x == a_.values.end() || y == b_.values.end() ||
            x->second.shape() != y->second.shape() ||
            is_floating(x->second.element_type()) != is_floating(y->second.element_type())) {
          continue;
        }
        Deviation found = deviation(a, b);
        if (!best || is_closer(found, *best)) best = std::move(found);
      }
    }
    if (!best || outputs_.contains(best->b)) return best.has_value();
    const auto [entry, is_new] = closest_.try_emplace(best->b, *best);
    if (!is_new && is_closer(*best, entry->second)) entry->second = *best;
    return true;
  }

  Comparison report() {
    std::unordered_set<std::string> differing, matched;
    for (const auto& [name, found] : closest_) {
      if (found.beyond != 0) differing.insert(name);
      matched.insert(found.a);
    }
    const std::unordered_set<std::string> earliest = b_.earliest(differing);
    for (const Ref<Node>& node : members_of(b_.graph).nodes) {
      for (const std::string& name : node->origin.outputs) {
        if (!earliest.contains(name)) continue;
        Deviation& first = result_.first.emplace_back(closest_.at(name));
        first.source = describe(*node);
        first.after =
            b_.read_by(name, [&](const std::string& each) { return !closest_.contains(each); });
        if (first.after.empty())
          first.after =
              a_.read_by(first.a, [&](const std::string& each) { return !matched.contains(each); });
      }
    }
    result_.compared = closest_.size();
    result_.differing = differing.size();
    result_.computed_a = a_.computed;
    result_.computed_b = b_.computed;
    return std::move(result_);
  }

  Side a_, b_;
  const Tolerance& tolerance_;
  std::unordered_map<std::string, Deviation> closest_;  // by the name in the second model
  std::unordered_set<std::string> outputs_;
  Comparison result_;
};

}  // namespace

Comparison compare(Runner& runner, const Model& a, const Feeds& feeds_a, const Model& b,
                   const Feeds& feeds_b, const Tolerance& tolerance) {
  check_bounds(tolerance);
  const auto run = [&](std::string which, const Model& model, const Feeds& feeds) {
    return support::located([&] { return which; }, [&] { return Side(runner, model, feeds); });
  };
  Side first = run("the first model", a, feeds_a);
  Side second = run("the second model", b, feeds_b);
  const Ref<Root> x = canonical(root_of(a)), y = canonical(root_of(b));
  return Comparer{std::move(first), std::move(second), tolerance}.run(
      closest_pairing(x->graph, y->graph));
}

}  // namespace pleach::onnx

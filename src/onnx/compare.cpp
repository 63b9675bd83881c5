#include <pleach/onnx/compare.hpp>

#include "onnx/canonical.hpp"
#include "onnx/diff/pairing.hpp"
#include "onnx/model.hpp"
#include "onnx/tolerance.hpp"
#include "support/errors.hpp"
#include "tensor/widening.hpp"

#include <sstream>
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
    found.largest =
        std::isnan(gap) ? std::numeric_limits<double>::infinity() : std::max(found.largest, gap);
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
      if (result && depth_of(result) == 0 && !result->node->is("Constant"))
        names.push_back(name_of(result));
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

  Ref<Graph> graph;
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

class Comparer {
 public:
  Comparer(Side a, Side b, const Tolerance& tolerance)
      : a_{std::move(a)}, b_{std::move(b)}, tolerance_{tolerance} {}

  Comparison run(const Pairing& pairing) && {
    pair_outputs();
    const Chains chains{pairing};
    for (std::size_t at = 0; at < pairing.first_of_b; ++at) {
      const Vertex& vertex = pairing.vertices[at];
      if (!vertex.is_operator() || !vertex.is_paired() || vertex.node->depth != 0 ||
          !pairing.vertices[vertex.partner].is_operator())
        continue;
      const Node& partner = *pairing.vertices[vertex.partner].node;
      for (std::uint32_t port = 0;
           partner.depth == 0 && port < std::min(vertex.node->output_count, partner.output_count);
           ++port) {
        offer(chains.from(at, port), chains.from(vertex.partner, port));
      }
    }
    for (const auto& [name, value] : b_.values) offer({name}, {name});
    return report();
  }

 private:
  Deviation deviation(const std::string& a, const std::string& b) const {
    const Tensor &x = a_.values.at(a), &y = b_.values.at(b);
    Deviation found{a, b, type_of(x), type_of(y)};
    if (x.shape() != y.shape()) {
      found.beyond = std::max<std::int64_t>(tensor::element_count(y.shape()), 1);
    } else if (x != y) {
      (is_floating(x.element_type()) || is_floating(y.element_type())
           ? measure<double>
           : measure<std::int64_t>)(x, y, tolerance_, found);
    }
    return found;
  }

  // By name if they all have partners so, and else by position.
  void pair_outputs() {
    const std::vector<Output>&a = a_.graph->outputs, &b = b_.graph->outputs;
    const auto in_a = [&](const Output& output) {
      return std::any_of(a.begin(), a.end(),
                         [&](const Output& each) { return each.name == output.name; });
    };
    const bool by_name = static_cast<std::size_t>(std::count_if(b.begin(), b.end(), in_a)) >=
                         std::min(a.size(), b.size());
    std::unordered_set<std::string> paired;
    for (std::size_t index = 0; index < b.size(); ++index) {
      if (by_name ? !in_a(b[index]) : index >= a.size()) {
        result_.unpaired.push_back(b[index].name);
        continue;
      }
      const std::string& name = *paired.insert(by_name ? b[index].name : a[index].name).first;
      closest_.insert_or_assign(b[index].name,
                                result_.outputs.emplace_back(deviation(name, b[index].name)));
      outputs_.insert(b[index].name);
    }
    for (const Output& output : a) {
      if (!paired.contains(output.name)) result_.unpaired.push_back(output.name);
    }
  }

  // The closest two of these stand for each other. Values of other shapes or kinds, as where one
  // model is quantised, are no counterparts.
  void offer(const Names& in_a, const Names& in_b) {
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
        if (!best || found.largest < best->largest) best = std::move(found);
      }
    }
    if (!best || outputs_.contains(best->b)) return;
    const auto [entry, is_new] = closest_.try_emplace(best->b, *best);
    if (!is_new && best->largest < entry->second.largest) entry->second = *best;
  }

  Comparison report() {
    std::unordered_set<std::string> differing;
    for (const auto& [name, found] : closest_) {
      if (found.beyond != 0) differing.insert(name);
    }
    const std::unordered_set<std::string> earliest = b_.earliest(differing);
    for (const Ref<Node>& node : members_of(b_.graph).nodes) {
      for (const std::string& name : node->origin.outputs) {
        if (earliest.contains(name))
          result_.first.emplace_back(closest_.at(name)).source = describe(*node);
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

std::string line_for(const Deviation& found) {
  std::ostringstream line;
  line.precision(3);
  line << quoted_name(found.a) << (found.a == found.b ? "" : " -> " + quoted_name(found.b));
  line << (found.source.empty() ? "" : ", from the " + found.source) << ": "
       << to_string(found.type_a);
  if (found.type_a != found.type_b) line << " -> " << to_string(found.type_b);
  if (found.type_a.shape != found.type_b.shape) {
    line << ", another shape";
  } else if (found.largest == 0 && found.beyond == 0) {
    line << ", the same";
  } else {
    line << ", off by at most " << found.largest << " among values up to " << found.scale << "; "
         << found.beyond << " of "
         << support::counted(
                tensor::element_count(fixed_shape(found.type_a).value_or(tensor::Shape{})),
                "element")
         << " beyond the tolerance";
  }
  return line.str() + '\n';
}

}  // namespace

Comparison compare(Runner& runner, const Model& a, const Feeds& feeds_a, const Model& b,
                   const Feeds& feeds_b, const Tolerance& tolerance) {
  check_bounds(tolerance);
  Side first = support::located([] { return std::string{"the first model"}; },
                                [&] {
                                  return Side{runner, a, feeds_a};
                                });
  Side second = support::located([] { return std::string{"the second model"}; },
                                 [&] {
                                   return Side{runner, b, feeds_b};
                                 });
  const Ref<Root> x = canonical(root_of(a)), y = canonical(root_of(b));
  const Pairing blind = pair_up(x->graph, y->graph);
  return Comparer{std::move(first), std::move(second), tolerance}.run(
      paired_by_name(blind).value_or(blind));
}

std::string to_string(const Comparison& comparison) {
  constexpr std::size_t most_listed = 20;
  const std::size_t listed = std::min(comparison.first.size(), most_listed);
  std::string text;
  for (std::size_t index = 0; index < listed; ++index)
    text += "first at " + line_for(comparison.first[index]);
  if (listed != comparison.first.size())
    text +=
        "and first at " + support::counted(comparison.first.size() - listed, "more value") + '\n';
  for (const Deviation& output : comparison.outputs) text += "output " + line_for(output);
  for (const std::string& name : comparison.unpaired)
    text += "output " + quoted_name(name) + ": only one model has it\n";
  const std::string values = support::counted(comparison.compared, "value");
  return text +
         (comparison.agree()
              ? "the models agree in " + values
              : "the models differ in " + std::to_string(comparison.differing) + " of " + values) +
         '\n';
}

}  // namespace pleach::onnx

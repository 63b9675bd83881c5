#include "onnx/diff/causes.hpp"

#include "onnx/data_text.hpp"
#include "onnx/diff/contrast.hpp"
#include "onnx/diff/weights.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <set>

namespace pleach::onnx {
namespace {

using Kind = Cause::Kind;

std::string vertex_name(const Vertex& vertex) {
  if (vertex.node == nullptr) return value_name(vertex);
  const Origin& origin = vertex.node->origin;
  if (!origin.name.empty()) return origin.name;
  const auto named = std::find_if(origin.outputs.begin(), origin.outputs.end(),
                                  [](const std::string& name) { return !name.empty(); });
  return named != origin.outputs.end() ? *named : operator_name(*vertex.node);
}

std::string operator_text(const Vertex& vertex) { return printable(operator_name(*vertex.node)); }

class Finder {
 public:
  Finder(const Pairing& pairing, const Bodies& bodies, TypeMatcher& types, Diff& found)
      : pairing_{pairing},
        bodies_{bodies},
        all_{pairing.vertices},
        types_{types},
        found_{found},
        holders_(all_.size(), absent),
        is_needed_(all_.size()) {}

  void run() {
    for (std::size_t at = 0; at < all_.size(); ++at) {
      if (all_[at].node != nullptr) {
        for (const std::size_t subgraph : all_[at].members) holders_[subgraph] = at;
      }
      for (const Operand& operand : all_[at].operands) {
        if (operand.vertex != absent && all_[at].is_paired()) is_needed_[operand.vertex] = true;
      }
    }
    for (std::size_t at = 0; at < all_.size(); ++at) {
      const Vertex& vertex = all_[at];
      scope_ = vertex.graph != nullptr ? at : vertex.owner;
      if (!all_[scope_].is_paired()) continue;
      if (!vertex.is_paired()) {
        report_lone(at);
      } else if (is_of_a(at)) {
        vertex.graph != nullptr ? compare_graphs(at)
        : vertex.is_leaf()      ? compare_leaves(at)
                                : compare_operators(at);
      }
    }
  }

 private:
  bool is_of_a(std::size_t at) const { return at < pairing_.first_of_b; }

  // Such as `, in then_branch of If node "choice"`.
  std::string place() const {
    std::string text;
    for (std::size_t graph = scope_; holders_[graph] != absent; graph = all_[graph].owner) {
      const Vertex& holder = all_[holders_[graph]];
      const auto member = std::find(holder.members.begin(), holder.members.end(), graph);
      text += ", in " +
              printable(subgraphs_of(*holder.node)[member - holder.members.begin()].first) +
              " of " + describe(*holder.node);
    }
    return bodies_.function.empty() ? text : text + ", in function " + to_text(bodies_.function);
  }

  void add(Cause cause, std::string a, std::string b) {
    cause.a = std::move(a);
    cause.b = std::move(b);
    cause.detail += place();
    found_.causes.push_back(std::move(cause));
  }

  void add(Kind kind, std::string a, std::string b, std::string detail) {
    add({.kind = kind, .detail = std::move(detail)}, std::move(a), std::move(b));
  }

  void add_lone(std::size_t at, Kind removed, Kind added, std::string detail) {
    const std::string name = vertex_name(all_[at]);
    is_of_a(at) ? add(removed, name, "", std::move(detail))
                : add(added, "", name, std::move(detail));
  }

  // A weight that something reads is part of the cause that its reader has.
  void report_lone(std::size_t at) {
    const Vertex& vertex = all_[at];
    if (vertex.is_operator() || (vertex.node != nullptr && vertex.readers == 0)) {
      add_lone(at, Kind::operator_removed, Kind::operator_inserted,
               operator_text(vertex) + (vertex.readers == 0 ? ", unused" : ""));
    } else if (vertex.input != nullptr) {
      if (vertex.weight != nullptr && vertex.readers > 0 && !is_needed_[at]) return;
      add_lone(at, Kind::input_removed, Kind::input_added, type_text(vertex.input->type));
    } else if (vertex.readers == 0) {
      add_lone(at, Kind::weight_removed, Kind::weight_added,
               type_text(*vertex.weight) + ", unused");
    }
  }

  void compare_leaves(std::size_t at) {
    const Vertex& x = all_[at];
    const Vertex& y = all_[x.partner];
    const bool have_weights = x.weight != nullptr && y.weight != nullptr;
    if (have_weights && !same_data(*x.weight, *y.weight)) {
      Cause cause = weight_change(*x.weight, *y.weight);
      if (is_within(bodies_.options.absolute_tolerance, *x.weight, cause)) {
        ++found_.passed_over;
      } else {
        add(std::move(cause), value_name(x), value_name(y));
      }
    }
    const auto form = [](const Vertex& leaf) -> std::string {
      if (leaf.input != nullptr) return leaf.weight != nullptr ? "input with a default" : "input";
      return leaf.node != nullptr ? "Constant" : "initializer";
    };
    if (form(x) != form(y)) {
      const Kind kind = x.input == y.input   ? Kind::operator_replaced
                        : x.input == nullptr ? Kind::input_added
                        : y.input == nullptr ? Kind::input_removed
                                             : Kind::input_changed;
      add(kind, value_name(x), value_name(y), arrow(form(x), form(y)));
    }
    if (x.input == nullptr || y.input == nullptr) return;
    if (have_weights && type_text(*x.weight) != type_text(*y.weight)) return;
    if (!types_.same(x.input->type, y.input->type)) {
      add(Kind::input_changed, x.input->name, y.input->name,
          type_change(x.input->type, y.input->type));
    }
  }

  void compare_operators(std::size_t at) {
    const Vertex& x = all_[at];
    const Vertex& y = all_[x.partner];
    const Node& a = *x.node;
    const Node& b = *y.node;
    const bool is_replaced = a.domain != b.domain || a.type != b.type || a.overload != b.overload;
    if (is_replaced) {
      add(Kind::operator_replaced, vertex_name(x), vertex_name(y),
          arrow(operator_text(x), operator_text(y)));
    } else {
      compare_attributes(x, y);
    }
    std::vector<std::string> changes;
    for (const auto& [i, j] : pairing_.alignment(at)) {
      const Operand from = i == absent ? Operand{} : x.operands[i];
      const Operand to = j == absent ? Operand{} : y.operands[j];
      if (is_replaced && (from.vertex == absent || to.vertex == absent)) continue;
      if (i != absent && j != absent && is_explained(from, to)) continue;
      const bool is_unread = from.vertex == absent && to.vertex == absent;
      changes.push_back("input " + std::to_string(std::min(i, j)) + ' ' +
                        (is_unread
                             ? arrow(i == absent ? "" : "left out", j == absent ? "" : "left out")
                             : operand_change(from, to)));
    }
    if (!is_replaced &&
        (a.output_count != b.output_count || a.omitted_outputs != b.omitted_outputs)) {
      changes.push_back("outputs" + contrast(a.origin.outputs, b.origin.outputs).text());
    }
    if (changes.empty()) return;
    add(Kind::rewired, vertex_name(x), vertex_name(y),
        operator_text(y) + ' ' + support::joined(changes, std::identity{}));
  }

  void compare_attributes(const Vertex& x, const Vertex& y) {
    for (Cause& cause : attribute_changes(*x.node, bodies_.opset_a, *y.node, bodies_.opset_b)) {
      cause.detail = operator_text(x) + ' ' + cause.detail;
      add(std::move(cause), vertex_name(x), vertex_name(y));
    }
  }

  void compare_graphs(std::size_t at) {
    const Vertex& x = all_[at];
    const Vertex& y = all_[x.partner];
    const bool is_main = holders_[at] == absent && bodies_.function.empty();
    compare_input_order(x, y, is_main);
    for (const auto& [i, j] : pairing_.alignment(at)) {
      const Output* a = i == absent ? nullptr : &x.graph->outputs[i];
      const Output* b = j == absent ? nullptr : &y.graph->outputs[j];
      if (a == nullptr || b == nullptr) {
        a == nullptr ? add(Kind::output_added, "", b->name, type_text(b->type))
                     : add(Kind::output_removed, a->name, "", type_text(a->type));
        continue;
      }
      std::vector<std::string> changes;
      if (!is_explained(x.operands[i], y.operands[j])) {
        changes.push_back("is another value, " + operand_change(x.operands[i], y.operands[j]));
      } else if (is_main && a->name != b->name) {
        found_.renames.push_back({false, a->name, b->name});
      }
      if (!types_.same(a->type, b->type)) changes.push_back(type_change(a->type, b->type));
      if (changes.empty()) continue;
      add(Kind::output_changed, a->name, b->name, support::joined(changes, std::identity{}));
    }
  }

  void compare_input_order(const Vertex& x, const Vertex& y, bool is_main) {
    const auto kept = [&](std::vector<std::size_t> inputs) {
      std::erase_if(inputs, [&](std::size_t at) {
        return !all_[at].is_paired() || all_[all_[at].partner].input == nullptr;
      });
      return inputs;
    };
    const std::vector<std::size_t> xs = kept(x.members);
    const std::vector<std::size_t> ys = kept(y.members);
    bool is_in_order = true;
    for (std::size_t at = 0; at < xs.size(); ++at) {
      const std::size_t partner = all_[xs[at]].partner;
      const std::string& a = all_[xs[at]].input->name;
      const std::string& b = all_[partner].input->name;
      if (is_main && a != b) found_.renames.push_back({true, a, b});
      if (partner != ys[at] && std::exchange(is_in_order, false)) {
        add(Kind::input_changed, a, b, "the inputs are in another order from here on");
      }
    }
  }

  // Where one name stands for two values, what makes each tells them apart.
  std::string operand_change(const Operand& a, const Operand& b) const {
    const auto name = [&](const Operand& operand) {
      return operand.vertex == absent ? ""
                                      : quoted_name(value_name(all_[operand.vertex], operand.port));
    };
    if (name(a) != name(b)) return arrow(name(a), name(b));
    return arrow(name(a) + " (" + maker_of(a) + ')', name(b) + " (" + maker_of(b) + ')');
  }

  std::string maker_of(const Operand& operand) const {
    const Vertex& vertex = all_[operand.vertex];
    if (vertex.input != nullptr) {
      const std::vector<std::size_t>& inputs = all_[vertex.owner].members;
      const auto found = std::lower_bound(inputs.begin(), inputs.end(), operand.vertex);
      return "the graph's input " + std::to_string(found - inputs.begin());
    }
    if (vertex.weight != nullptr) return data_text(*vertex.weight);
    const std::string call =
        operator_text(vertex) +
        (vertex.operands.empty() ? "" : " of " + quoted_name(name_of(vertex.node->inputs.front())));
    return vertex.node->output_count == 1
               ? call
               : "output " + std::to_string(operand.port) + " of " + call;
  }

  // Whether two operands are the same value, or differ only by parts that have causes of their own.
  bool is_explained(const Operand& a, const Operand& b) const {
    if (a.vertex == absent || b.vertex == absent) return a.vertex == b.vertex;
    const Vertex& x = all_[a.vertex];
    const Vertex& y = all_[b.vertex];
    if (x.is_paired() && y.is_paired()) return x.partner == b.vertex && a.port == b.port;
    const auto has_cause = [](const Vertex& each) {
      return !each.is_paired() && (each.is_operator() || each.input != nullptr);
    };
    if (!has_cause(x) && !has_cause(y)) return false;
    const std::set<std::size_t> xs = sources_of(a.vertex);
    const std::set<std::size_t> ys = sources_of(b.vertex);
    return xs.empty() || ys.empty() || std::any_of(xs.begin(), xs.end(), [&](std::size_t at) {
             return ys.contains(all_[at].partner);
           });
  }

  // The paired vertices that lead to `start` through unpaired ones, or none if that is too far.
  std::set<std::size_t> sources_of(std::size_t start) const {
    constexpr std::size_t most_steps = 256;
    std::set<std::size_t> sources;
    std::vector<std::size_t> reached{start};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const Vertex& vertex = all_[reached[next]];
      if (vertex.is_paired()) {
        sources.insert(reached[next]);
        continue;
      }
      if (reached.size() + vertex.operands.size() > most_steps) return {};
      for (const Operand& operand : vertex.operands) {
        if (operand.vertex != absent) reached.push_back(operand.vertex);
      }
      if (vertex.node != nullptr) {
        reached.insert(reached.end(), vertex.members.begin(), vertex.members.end());
      }
    }
    return sources;
  }

  const Pairing& pairing_;
  const Bodies& bodies_;
  const std::vector<Vertex>& all_;
  TypeMatcher& types_;
  Diff& found_;
  // For a subgraph, the node whose attribute it is.
  std::vector<std::size_t> holders_;
  // Whether something paired reads a vertex.
  std::vector<bool> is_needed_;
  // The graph whose causes are being added.
  std::size_t scope_ = absent;
};

}  // namespace

void add_causes(const Pairing& pairing, const Bodies& bodies, TypeMatcher& types, Diff& found) {
  Finder{pairing, bodies, types, found}.run();
}

}  // namespace pleach::onnx

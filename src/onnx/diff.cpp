// Compares two models part by part, and takes for each graph the pairing that explains it best.
#include <pleach/onnx/diff.hpp>
#include <pleach/onnx/hash.hpp>
#include <pleach/structure/compare.hpp>

#include "onnx/canonical.hpp"
#include "onnx/diff/causes.hpp"
#include "onnx/diff/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace pleach::onnx {
namespace {

using Kind = Cause::Kind;

// What one pairing makes of two graphs.
struct Account {
  Diff found;
  TypeMatcher types;
  std::size_t strays = 0;

  std::size_t edits() const { return found.causes.size() + found.passed_over; }
  // Edits alone would favour one replacement, of a BatchNormalization by the Conv that it was fused
  // into, over the changes to that Conv's weight and bias.
  std::size_t cost() const { return edits() + 2 * strays; }
};

// Parts that are alike, such as two equal weights, can be paired in several ways that take as many
// edits. The way that goes by names then tells what was really edited, so it wins a tie.
Account account_for(const Pairing& blind, const Bodies& bodies, const TypeMatcher& types) {
  const auto read = [&](const Pairing& pairing) {
    Account account{{}, types, count_strays(pairing)};
    add_causes(pairing, bodies, account.types, account.found);
    return account;
  };
  Account best = read(blind);
  if (const std::optional<Pairing> named = paired_by_name(blind)) {
    Account other = read(*named);
    if (blind.is_layered ? other.cost() <= best.cost() : other.edits() <= best.edits())
      return other;
  }
  return best;
}

void compare_bodies(const Bodies& bodies, TypeMatcher& types, Diff& found) {
  const Pairing plain = pair_up(bodies.a, bodies.b);
  Account account = account_for(plain, bodies, types);
  if (account.strays > 0) {
    Account layered = account_for(paired_by_layers(plain), bodies, types);
    if (layered.cost() < account.cost()) account = std::move(layered);
  }
  types = std::move(account.types);
  Diff& best = account.found;
  found.passed_over += best.passed_over;
  std::move(best.causes.begin(), best.causes.end(), std::back_inserter(found.causes));
  std::move(best.renames.begin(), best.renames.end(), std::back_inserter(found.renames));
}

// A domain that only one side uses comes with an operator that has a cause of its own.
void compare_opsets(const Opsets& a, const Opsets& b, const std::string& place, Diff& found) {
  for (const auto& [domain, version] : a) {
    const auto other = b.find(domain);
    if (other == b.end() || other->second == version) continue;
    const std::string name = domain.empty() ? "ai.onnx" : domain;
    found.causes.push_back({Kind::opset_changed, name, name,
                            arrow(std::to_string(version), std::to_string(other->second)) + place});
  }
}

void compare_functions(const std::string& name, const LocalFunction& a, const LocalFunction& b,
                       const DiffOptions& options, TypeMatcher& types, Diff& found) {
  compare_opsets(a.opsets, b.opsets, ", in function " + to_text(name), found);
  if (a.parameters != b.parameters) {
    found.causes.push_back({Kind::function_changed, name, name,
                            "attributes" + contrast(a.parameters, b.parameters).text()});
  }
  for (const std::string& key : keys_of(a.defaults, b.defaults)) {
    if (same_setting(a.defaults, b.defaults, key)) continue;
    found.causes.push_back(
        {Kind::function_changed, name, name, "the default of " + printable(key) + " differs"});
  }
  compare_bodies(
      {a.body, b.body, standard_opset(a.opsets), standard_opset(b.opsets), options, name}, types,
      found);
}

Diff find_causes(const Root& a, const Root& b, const DiffOptions& options) {
  Diff found;
  TypeMatcher types;
  compare_opsets(a.opsets, b.opsets, "", found);
  compare_bodies({a.graph, b.graph, standard_opset(a.opsets), standard_opset(b.opsets), options},
                 types, found);
  for (const std::string& name : keys_of(a.functions, b.functions)) {
    if (!b.functions.contains(name)) {
      found.causes.push_back({Kind::function_removed, name, "", "it is no longer defined"});
    } else if (!a.functions.contains(name)) {
      found.causes.push_back({Kind::function_added, "", name, "it is newly defined"});
    } else {
      compare_functions(name, a.functions.at(name), b.functions.at(name), options, types, found);
    }
  }
  if (a.training != b.training) found.causes.push_back({.detail = "training_info differs"});
  return found;
}

std::vector<Diff::Rename> renames_by_position(const Graph& a, const Graph& b) {
  std::vector<Diff::Rename> renames;
  for (std::size_t at = 0; at < a.inputs.size(); ++at) {
    renames.push_back({true, a.inputs[at]->name, b.inputs[at]->name});
  }
  for (std::size_t at = 0; at < a.outputs.size(); ++at) {
    renames.push_back({false, a.outputs[at].name, b.outputs[at].name});
  }
  std::erase_if(renames, [](const Diff::Rename& each) { return each.a == each.b; });
  return renames;
}

}  // namespace

Diff diff(const Document& a, const Document& b) { return diff(a, b, {}); }

Diff diff(const Document& a, const Document& b, const DiffOptions& options) {
  if (const double tolerance = options.absolute_tolerance.value_or(0);
      !std::isfinite(tolerance) || tolerance < 0) {
    throw Error("the absolute tolerance must be a finite number that is not negative");
  }
  const Ref<Root> x = canonical(detail::Contents::of(a).root);
  const Ref<Root> y = canonical(detail::Contents::of(b).root);
  if (structural_equal(x, y)) return {{}, renames_by_position(*x->graph, *y->graph)};
  Diff found = find_causes(*x, *y, options);
  if (!found.causes.empty()) return found;
  if (found.passed_over == 0) {
    const Difference first = first_difference(x, y).value();
    found.causes.push_back(
        {.detail = printable(arrow(first.a, first.b)) + ", at " + to_text(first.path)});
  } else if (hash(a, {.architecture = true}) != hash(b, {.architecture = true})) {
    found.causes.push_back({.detail = "the models differ in more than their weights"});
  }
  return found;
}

}  // namespace pleach::onnx

#include "onnx/diff/changes.hpp"

#include "onnx/data_text.hpp"
#include "onnx/defaults.hpp"
#include "onnx/diff/contrast.hpp"
#include "onnx/diff/weights.hpp"

#include <algorithm>
#include <numeric>

namespace pleach::onnx {
namespace {

using tensor::Integers;

std::optional<Setting> setting_of(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? std::nullopt : std::optional{found->second};
}

// Subgraphs are compared as vertices of their own.
struct SameSetting {
  bool operator()(const Data& a, const Data& b) const { return same_data(a, b); }
  bool operator()(const Encoded& a, const Encoded& b) const { return a.bytes == b.bytes; }
  bool operator()(const Ref<Graph>&, const Ref<Graph>&) const { return true; }
  bool operator()(const std::vector<Data>& a, const std::vector<Data>& b) const {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_data);
  }
  bool operator()(const std::vector<Ref<Graph>>& a, const std::vector<Ref<Graph>>& b) const {
    return a.size() == b.size();
  }
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return Equal{}(a, b);
  }
};

bool same_value(const std::optional<Setting>& a, const std::optional<Setting>& b) {
  if (!a || !b || a->index() != b->index()) return !a && !b;
  return std::visit([&]<class T>(const T& x) { return SameSetting{}(x, std::get<T>(*b)); }, *a);
}

// The value of an attribute, or its default. That of a list takes its length from `other`.
std::optional<Setting> effective(const Node& node, const Node& other, const std::string& name,
                                 std::int64_t opset) {
  if (auto given = setting_of(node.attributes, name)) return given;
  const auto* list = other.find<Integers>(name);
  if (list == nullptr) return default_of(node, name, opset);
  Integers reversal(list->size());
  std::iota(reversal.rbegin(), reversal.rend(), 0);
  for (const Integers& guess :
       {*list, Integers(list->size(), 0), Integers(list->size(), 1), reversal}) {
    Node trial{.domain = node.domain,
               .type = node.type,
               .inputs = node.inputs,
               .attributes = {{name, guess}}};
    drop_defaults(trial, opset);
    if (trial.attributes.empty()) return guess;
  }
  return default_of(node, name, opset);
}

// Such as `[16]: 1`.
std::string placed(const std::string& place, const std::string& text) {
  return place.empty() ? text : place + ": " + (text.empty() ? "none" : text);
}

Cause attribute_change(const std::string& name, const std::optional<Setting>& a,
                       const std::optional<Setting>& b) {
  const Contrast found =
      a && b ? contrast(*a, *b) : Contrast{a ? setting_text(*a) : "", b ? setting_text(*b) : ""};
  Cause cause{.kind = Cause::Kind::attribute_changed, .detail = printable(name) + found.text()};
  const Data* x = a ? std::get_if<Data>(&*a) : nullptr;
  const Data* y = b ? std::get_if<Data>(&*b) : nullptr;
  if (x != nullptr && y != nullptr && !found.place.empty()) {
    const Cause measured = weight_change(*x, *y);
    cause.detail = printable(name) + ' ' + measured.detail + ", first at " +
                   placed(found.place, arrow(found.a, found.b));
    cause.elements = measured.elements;
  }
  cause.attribute = {name, placed(found.place, found.a), placed(found.place, found.b)};
  return cause;
}

}  // namespace

bool same_setting(const Settings& a, const Settings& b, const std::string& name) {
  return same_value(setting_of(a, name), setting_of(b, name));
}

std::vector<Cause> attribute_changes(const Node& a, std::int64_t opset_a, const Node& b,
                                     std::int64_t opset_b) {
  std::vector<Cause> causes;
  for (const std::string& name : keys_of(a.attributes, b.attributes)) {
    const auto x = effective(a, b, name, opset_a);
    const auto y = effective(b, a, name, opset_b);
    if (!same_value(x, y)) causes.push_back(attribute_change(name, x, y));
  }
  return causes;
}

bool TypeMatcher::same(const DeclaredType& a, const DeclaredType& b) {
  if (a.containers != b.containers || a.element != b.element) return false;
  if (!a.shape || !b.shape) return !a.shape && !b.shape;
  return std::equal(a.shape->begin(), a.shape->end(), b.shape->begin(), b.shape->end(),
                    [&](const Size& x, const Size& y) { return same(x, y); });
}

bool TypeMatcher::same(const Size& a, const Size& b) {
  const auto* x = std::get_if<NamedSize>(&a);
  const auto* y = std::get_if<NamedSize>(&b);
  if (x == nullptr || y == nullptr) return Equal{}(a, b);
  const auto known = partners_.find(x->identity);
  if (known != partners_.end()) return known->second == y->identity;
  if (!taken_.insert(y->identity).second) return false;
  partners_.emplace(x->identity, y->identity);
  return true;
}

std::string type_change(const DeclaredType& a, const DeclaredType& b) {
  return type_text(a) != type_text(b)
             ? arrow(type_text(a), type_text(b))
             : type_text(a) + " shares its symbolic dimensions with other values";
}

}  // namespace pleach::onnx

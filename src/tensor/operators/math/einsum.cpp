#include "tensor/operators/layout/walk.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/steps.hpp"

#include <map>

// Einsum takes its inputs two at a time, from the left, and makes one MatMul of each pair.

namespace pleach::tensor::operators {
namespace {

// A letter names an axis. Those under an ellipsis are numbered back from -1, so that they line up.
using Labels = std::vector<int>;

bool has(const Labels& labels, int label) {
  return std::count(labels.begin(), labels.end(), label) != 0;
}

Labels operator+(Labels a, const Labels& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// `covered` is told how many letters there are, and gives the number of axes for an ellipsis.
template <class Covered>
Labels labels_of(std::string term, const Covered& covered) {
  const std::size_t dots = term.find("...");
  if (dots != term.npos) term.erase(dots, 3);
  if (term.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") != term.npos) {
    throw Error("a term of the equation may have only letters and one ellipsis");
  }
  Labels labels(term.begin(), term.end());
  for (int axis = 1; dots != term.npos && axis <= covered(std::ssize(term)); ++axis) {
    labels.insert(labels.begin() + static_cast<std::ptrdiff_t>(dots), -axis);
  }
  return labels;
}

struct Equation {
  // Every input must have a rank.
  explicit Equation(const Operands& in) {
    std::string text = in.get<std::string>("equation");
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    const std::string left = text.substr(0, arrow) + ',';
    if (std::cmp_not_equal(std::count(left.begin(), left.end(), ','), in.size())) {
      throw Error("the equation must have a term for each input");
    }
    for (std::size_t start = 0; start != left.size(); start = left.find(',', start) + 1) {
      add_input(left.substr(start, left.find(',', start) - start), in.type(inputs.size()).shape);
    }
    for (const auto& [label, count] : uses) {
      if (label < 0 || count == 1) output.push_back(label);
    }
    if (arrow == text.npos) return;
    const int covered = uses.empty() ? 0 : -uses.begin()->first;
    output = labels_of(text.substr(arrow + 2), [&](std::int64_t) { return covered; });
    for (const int label : output) {
      if (!sizes.contains(label) || std::count(output.begin(), output.end(), label) != 1) {
        throw Error("each letter of the result must be in an input, and in the result only once");
      }
    }
  }

  void add_input(const std::string& term, const Dimensions& shape) {
    const Labels& labels = inputs.emplace_back(
        labels_of(term, [&](std::int64_t letters) { return std::ssize(shape) - letters; }));
    if (labels.size() != shape.size())
      throw Error("the term " + to_text(term) + " does not have its input's axes");
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (differ(shape[axis],
                 shape[std::find(labels.begin(), labels.end(), labels[axis]) - labels.begin()])) {
        throw Error("the axes of a diagonal differ in size");
      }
      Dimension& size = sizes.try_emplace(labels[axis], shape[axis]).first->second;
      size = broadcast(Dimensions{size}, Dimensions{shape[axis]}).front();
      ++uses[labels[axis]];
    }
  }

  Shape shape_of(const Labels& labels) const {
    Shape shape;
    for (const int label : labels) shape.push_back(std::get<std::int64_t>(sizes.at(label)));
    return shape;
  }

  // The labels for which `holds` is true.
  template <class Holds>
  Labels those(const Holds& holds) const {
    Labels found;
    for (const auto& entry : sizes) holds(entry.first) ? found.push_back(entry.first) : void();
    return found;
  }

  std::vector<Labels> inputs;
  Labels output;
  std::map<int, Dimension> sizes;
  std::map<int, int> uses;
};

std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Signed::check(in, in.size());
  for (std::size_t index = 0; index < in.size(); ++index) {
    if (!in.type(index).ranked) return {unranked(element)};
  }
  const Equation equation{in};
  Type result{element};
  for (const int label : equation.output) result.shape.push_back(equation.sizes.at(label));
  checked_rank(result.shape.size());
  return {result};
}

// `value` with the axes `wanted`, at their full sizes, and summed over any others.
Tensor arranged(const Tensor& value, const Labels& labels, const Labels& wanted,
                const Equation& equation, const Steps& steps) {
  const Labels summed =
      equation.those([&](int label) { return has(labels, label) && !has(wanted, label); });
  const Shape shape = equation.shape_of(wanted + summed);
  if (labels == wanted && shape == value.shape()) return value;
  Tensor all = steps.build(value.element_type(), shape, [&](std::span<std::byte> target) {
    Walk walk;
    for (const int label : wanted + summed) {
      std::int64_t step = 0;
      for (std::size_t axis = 0; axis < labels.size(); ++axis) {
        if (labels[axis] == label && value.shape()[axis] != 1) step += stride(value.shape(), axis);
      }
      walk.add(equation.shape_of({label}).front(), step);
    }
    walk.copy(value, 0, target);
  });
  if (summed.empty()) return all;
  const Shape kept = equation.shape_of(wanted);
  return steps("ReduceSum",
               {all.reshaped({element_count(kept), element_count(equation.shape_of(summed))}),
                Tensor::of<std::int64_t>({1}, {1})})
      .reshaped(kept);
}

void kernel(const Operands& in, Results& out) {
  const Equation equation{in};
  const Steps steps{out};
  std::map<int, int> uses_left = equation.uses;
  for (const int label : equation.inputs[0]) --uses_left[label];
  Tensor result = in[0];
  Labels left = equation.inputs[0];
  for (std::size_t index = 1; index < in.size(); ++index) {
    const Labels& right = equation.inputs[index];
    for (const int label : right) --uses_left[label];
    const auto part = [&](bool in_left, bool in_right, bool is_kept) {
      return equation.those([&](int label) {
        return has(left, label) == in_left && has(right, label) == in_right &&
               (uses_left[label] != 0 || has(equation.output, label)) == is_kept;
      });
    };
    const Labels batch = part(true, true, true), rows = part(true, false, true),
                 columns = part(false, true, true), depth = part(true, true, false);
    const auto count = [&](const Labels& labels) {
      return element_count(equation.shape_of(labels));
    };
    const Tensor a = arranged(result, left, batch + rows + depth, equation, steps);
    const Tensor b = arranged(in[index], right, batch + depth + columns, equation, steps);
    left = batch + rows + columns;
    result = steps("MatMul", {a.reshaped({count(batch), count(rows), count(depth)}),
                              b.reshaped({count(batch), count(depth), count(columns)})})
                 .reshaped(equation.shape_of(left));
  }
  out.share(arranged(result, left, equation.output, equation, steps));
}

}  // namespace

Operator einsum() {
  return {.name = "Einsum",
          .inputs = {1, max_parts},
          .attributes = {{"equation", AttributeType::string}},
          .type_rule = type_rule,
          .kernel = kernel};
}

}  // namespace pleach::tensor::operators

#include "tensor/known_values.hpp"

#include "tensor/definitions.hpp"
#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>

// Elements that are partly known go through the operator's own kernel, with numbers standing in
// for them. So rounding, overflow and attributes mean here just what they mean in evaluation.

namespace pleach::tensor {
namespace {

using operators::Dimensions;
using operators::fixed;

constexpr std::int64_t small_count = 64;

bool is_small(const Type& type) {
  std::int64_t count = 1;
  for (const Dimension& dimension : type.shape) {
    const std::int64_t size = fixed(dimension).value_or(-1);
    if (size < 0 || size > small_count || (count *= size) > small_count) return false;
  }
  return type.ranked;
}

bool is_tracked(const Type& type) {
  return (type.element == ElementType::int64 || type.element == ElementType::int32 ||
          type.element == ElementType::boolean) &&
         type.shape.size() <= 1 && is_small(type);
}

Dimensions numbers_in(const Tensor& value) {
  Dimensions numbers;
  dispatch(value.element_type(), [&]<class T>(T) {
    for (const T element : value.elements<T>()) {
      numbers.emplace_back(static_cast<std::int64_t>(element));
    }
  });
  return numbers;
}

// A tensor of a tracked type, with 1 for each element that is not a number.
Tensor tensor_of(const Type& type, const Dimensions& elements) {
  return dispatch(type.element, [&]<class T>(T) {
    return Tensor::build<T>(*fixed_shape(type), [&](std::span<T> target) {
      for (std::size_t at = 0; at < target.size(); ++at) {
        target[at] = static_cast<T>(fixed(elements[at]).value_or(1));
      }
    });
  });
}

struct Call {
  const Operator& definition;
  const Operation& operation;
  const Operands& in;
  const Type& result;
};

// The elements of each output, or none.
using Found = std::vector<Dimensions>;

Found shape(const Call& call) {
  return call.in.type(0).ranked ? Found{operators::listed_dimensions(call.in)} : Found{};
}

Found size(const Call& call) {
  const Type& data = call.in.type(0);
  return data.ranked ? Found{Dimensions{operators::product_of(data.shape)}} : Found{};
}

// For an operator that only moves the elements of its first `count` inputs: it moves their places.
Found moved_from(const Call& call, std::size_t count) {
  Dimensions all;
  std::vector<Tensor> values;
  for (std::size_t index = 0; index < count; ++index) {
    const std::optional<Dimensions> elements = elements_of(call.in.at(index));
    if (!elements) return {};
    values.push_back(Tensor::build<std::int64_t>(
        *fixed_shape(call.in.type(index)),
        [&](auto places) { std::iota(places.begin(), places.end(), std::ssize(all)); }));
    all.insert(all.end(), elements->begin(), elements->end());
  }
  for (std::size_t index = count; index < call.in.size(); ++index) {
    if (!call.in.known(index)) return {};
    values.push_back(call.in[index]);
  }
  Found found;
  for (const Tensor& places : call.definition.run(call.operation, values)) {
    Dimensions& elements = found.emplace_back();
    for (const std::int64_t place : places.elements<std::int64_t>()) elements.push_back(all[place]);
  }
  return found;
}

Found moved(const Call& call) { return moved_from(call, 1); }

Found joined(const Call& call) { return moved_from(call, call.in.size()); }

// What one element of the result is, given those of the inputs, which are not all numbers.
using Law = Dimension (*)(const Call&, const Dimensions&);

template <Law law>
Found elementwise(const Call& call) {
  std::vector<Dimensions> inputs;
  std::vector<Tensor> values;
  for (std::size_t index = 0; index < call.in.size(); ++index) {
    std::optional<Dimensions> elements = elements_of(call.in.at(index));
    if (!elements) return {};
    values.push_back(tensor_of(call.in.type(index), *elements));
    inputs.push_back(std::move(*elements));
  }
  Dimensions result = numbers_in(call.definition.run(call.operation, values).front());
  for (std::size_t at = 0; at < result.size(); ++at) {
    Dimensions terms;
    for (const Dimensions& input : inputs) terms.push_back(input[input.size() == 1 ? 0 : at]);
    if (!std::all_of(terms.begin(), terms.end(), fixed)) result[at] = law(call, terms);
  }
  return {result};
}

// A size may not fit anything narrower.
Dimension converted(const Call& call, const Dimensions& terms) {
  return call.result.element == ElementType::int64 ? terms[0] : Unknown{};
}

Dimension difference(const Call&, const Dimensions& terms) {
  return fixed(terms[1]) == 0 ? terms[0] : Unknown{};
}

Dimension sum(const Call& call, const Dimensions& terms) {
  return fixed(terms[0]) == 0 ? terms[1] : difference(call, terms);
}

Dimension quotient(const Call&, const Dimensions& terms) {
  return fixed(terms[1]) == 1 ? terms[0] : Unknown{};
}

Dimension product(const Call& call, const Dimensions& terms) {
  if (fixed(terms[0]) == 0 || fixed(terms[1]) == 0) return 0;
  return fixed(terms[0]) == 1 ? terms[1] : quotient(call, terms);
}

// Exporters look for a -1 in a shape this way, and no size is negative.
Dimension equality(const Call&, const Dimensions& terms) {
  const auto apart = [](const Dimension& a, const Dimension& b) {
    return std::holds_alternative<Symbolic>(a) && fixed(b).value_or(0) < 0;
  };
  return apart(terms[0], terms[1]) || apart(terms[1], terms[0]) ? Dimension{0} : Unknown{};
}

Dimension selection(const Call&, const Dimensions& terms) {
  if (fixed(terms[0])) return terms[fixed(terms[0]) == 0 ? 2 : 1];
  return terms[1] == terms[2] ? terms[1] : Unknown{};
}

struct Tracker {
  std::string_view name;
  Found (*find)(const Call&);
};

constexpr std::array trackers = {
    Tracker{"Add", elementwise<sum>},
    Tracker{"Cast", elementwise<converted>},
    Tracker{"Concat", joined},
    Tracker{"Div", elementwise<quotient>},
    Tracker{"Equal", elementwise<equality>},
    Tracker{"Expand", moved},
    Tracker{"Gather", moved},
    Tracker{"Identity", moved},
    Tracker{"Mul", elementwise<product>},
    Tracker{"Reshape", moved},
    Tracker{"Shape", shape},
    Tracker{"Size", size},
    Tracker{"Slice", moved},
    Tracker{"Split", moved},
    Tracker{"Squeeze", moved},
    Tracker{"Sub", elementwise<difference>},
    Tracker{"Unsqueeze", moved},
    Tracker{"Where", elementwise<selection>},
};

void record(Operand& output, Dimensions elements) {
  const auto is_unknown = [](const Dimension& element) { return element == Dimension{}; };
  if (std::all_of(elements.begin(), elements.end(), fixed)) {
    output.value = tensor_of(output.type, elements);
  } else if (!std::all_of(elements.begin(), elements.end(), is_unknown)) {
    output.elements = std::move(elements);
  }
}

void track(const Call& call, std::vector<Operand>& outputs) {
  const auto tracker = std::find_if(trackers.begin(), trackers.end(), [&](const Tracker& each) {
    return each.name == call.operation.name;
  });
  if (tracker == trackers.end()) return;
  const Operator* own = built_in(call.operation.name);
  if (own == nullptr || (own != &call.definition && *own != call.definition)) return;
  Found found = tracker->find(call);
  for (std::size_t index = 0; index < found.size(); ++index) {
    record(outputs[index], std::move(found[index]));
  }
}

std::optional<std::vector<Tensor>> small_values(const Operands& in) {
  std::vector<Tensor> values;
  for (std::size_t index = 0; index < in.size(); ++index) {
    if (!in.known(index) || !is_small(in.type(index))) return std::nullopt;
    values.push_back(in[index]);
  }
  return values;
}

}  // namespace

std::optional<std::vector<Dimension>> elements_of(const Operand& operand) {
  if (!is_tracked(operand.type)) return std::nullopt;
  if (operand.value) return numbers_in(*operand.value);
  return operand.elements.value_or(Dimensions(element_count(*fixed_shape(operand.type))));
}

void add_known_values(const Operator& definition, const Operation& operation, const Operands& in,
                      std::vector<Operand>& outputs) {
  const auto all_are = [&](bool (*test)(const Type&)) {
    return std::all_of(outputs.begin(), outputs.end(),
                       [&](const Operand& output) { return test(output.type); });
  };
  if (!definition.is_pure || operation.identity || outputs.empty() || !all_are(is_small)) return;
  try {
    if (const auto values = small_values(in)) {
      std::vector<Tensor> results = definition.run(operation, *values);
      for (std::size_t index = 0; index < outputs.size(); ++index) {
        outputs[index].value = std::move(results[index]);
      }
    } else if (all_are(is_tracked)) {
      track({definition, operation, in, outputs.front().type}, outputs);
    }
  } catch (const Error&) {
    // Evaluation reports it, if the value is ever needed.
  }
}

}  // namespace pleach::tensor

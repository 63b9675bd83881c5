// The target for `./dev fuzz operators`. The bytes choose one call of a standard operator, and what
// its type rule is told about the inputs. Whatever it is told, the rule must allow the results.
#include <pleach/tensor/operator.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <limits>

namespace {

using namespace pleach::tensor;

constexpr std::size_t max_result = 1 << 14;
constexpr std::int64_t max_elements = 256;

constexpr std::int64_t power(int exponent) { return std::int64_t{1} << exponent; }

// Each choice takes a byte, and a zero makes the plainest one. Past the end, all are zero.
class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> bytes) : bytes_{bytes} {}

  int below(std::size_t count) {
    return used_ < bytes_.size() ? static_cast<int>(bytes_[used_++] % count) : 0;
  }

  bool one_in(int count) { return below(count) == count - 1; }

  template <class T>
  T among(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

  std::int64_t extreme() {
    using Limits = std::numeric_limits<std::int64_t>;
    if (one_in(4)) return among({Limits::max(), Limits::min(), Limits::min() + 1});
    const std::int64_t base = power(among({31, 56, 62, 32, 30, 28, 16, 8, 6}));
    const std::int64_t near = base + among({0, -1, 1});
    return one_in(4) ? -near : near;
  }

  std::int64_t integer() {
    return one_in(8) ? extreme() : among({1, 0, 2, -1, 3, 1, 0, 2, -2, 4, 5, -3, 7});
  }

  float real() {
    using Limits = std::numeric_limits<float>;
    if (one_in(8)) return static_cast<float>(extreme());
    return among({1.0F, 0.0F, 2.0F, 0.5F, -1.0F, 0.3F, 1.7F, -0.0F, 1e-9F, Limits::denorm_min(),
                  Limits::max(), Limits::lowest(), Limits::infinity(), Limits::quiet_NaN()});
  }

  ElementType element() {
    using enum ElementType;
    return among({float32, int64, float64, int32, uint8, boolean, float32, int8, int64, float16,
                  uint64, int16});
  }

 private:
  std::span<const std::uint8_t> bytes_;
  std::size_t used_ = 0;
};

// Only an empty tensor can have a very long axis.
Shape any_shape(Choices& choose, std::size_t rank) {
  Shape shape(rank, 1);
  for (std::size_t axis = 0; axis < std::min<std::size_t>(rank, 8); ++axis) {
    shape[axis] = choose.one_in(16) ? choose.extreme() : choose.among({2, 1, 3, 4, 0, 1, 6, 8});
  }
  return shape;
}

Tensor any_tensor(Choices& choose, ElementType element, const Shape& shape) {
  if (element_count(shape) > max_elements) throw pleach::Error("the input is too large");
  return dispatch_any(element, [&]<class T>(T) {
    return Tensor::build<T>(shape, [&](std::span<T> elements) {
      constexpr std::size_t period = 10;
      for (std::size_t at = 0; at < elements.size(); ++at) {
        elements[at] = at >= period             ? elements[at - period]
                       : !std::is_integral_v<T> ? static_cast<T>(choose.real())
                                                : static_cast<T>(choose.integer());
      }
    });
  });
}

// A length that suits a list of axes, of sizes, of pads or of a window's settings.
std::int64_t any_length(Choices& choose, std::int64_t rank) {
  const std::int64_t spatial = std::max<std::int64_t>(rank - 2, 0);
  return choose.among<std::int64_t>({spatial, 2 * spatial, rank, 2 * rank, 1, 2, 3, 0});
}

Tensor first_input(Choices& choose) {
  const ElementType element = choose.element();
  return any_tensor(choose, element, any_shape(choose, choose.among({3, 4, 2, 1, 0, 5, 63, 64})));
}

// Most operators want the other inputs to take after the first.
Tensor later_input(Choices& choose, const Tensor& first) {
  const ElementType element = choose.one_in(4) ? choose.element() : first.element_type();
  const std::int64_t rank = std::ssize(first.shape());
  switch (choose.below(8)) {
    case 0:
      return any_tensor(choose, element, first.shape());
    case 1:
      return any_tensor(choose, ElementType::int64, {any_length(choose, rank)});
    case 2:
      return any_tensor(choose, element, {any_length(choose, rank)});
    case 3:
      return any_tensor(choose, element, {rank > 1 ? first.shape()[1] : 1});
    case 4:
      return any_tensor(choose, element, {});
    case 5:
      return any_tensor(choose, element, any_shape(choose, rank));
    case 6:
      return {};
    default:
      return first_input(choose);
  }
}

// Some operators want more of their inputs than chance would give. A few are then spoilt again.
std::vector<Tensor> fitting_inputs(Choices& choose, const std::string& name) {
  using enum ElementType;
  const auto size = [&] {
    return choose.one_in(16) ? choose.extreme() / 8 : choose.among<std::int64_t>({2, 1, 3, 0});
  };
  const std::int64_t a = size(), b = size(), c = size(), d = size();
  const auto any = [&](ElementType element, const Shape& shape) {
    return any_tensor(choose, element, shape);
  };
  if (const std::int64_t gates = name == "RNN"    ? 1
                                 : name == "GRU"  ? 3
                                 : name == "LSTM" ? 4
                                                  : 0;
      gates != 0) {
    const std::int64_t ways = 1 + choose.below(2);
    return {any(float32, {a, b, c}),
            any(float32, {ways, gates * d, c}),
            any(float32, {ways, gates * d, d}),
            any(float32, {ways, 2 * gates * d}),
            any(int32, {b}),
            any(float32, {ways, b, d}),
            any(float32, {ways, b, d}),
            any(float32, {ways, 3 * d})};
  }
  if (name == "NonMaxSuppression")
    return {any(float32, {a, b, 4}), any(float32, {a, c, b}), any(int64, {}), any(float32, {}),
            any(float32, {})};
  if (name == "ConvTranspose")
    return {any(float32, {a, b, c, d}), any(float32, {b, a, d, c}), any(float32, {a})};
  if (name.starts_with("Scatter"))
    return {any(float32, {a, b}), any(int64, {c, 1}),
            any(float32, {c, name == "ScatterND" ? b : 1})};
  if (!name.starts_with("QLinear") && !name.ends_with("Integer")) return {};
  const bool is_conv = name.find("Conv") != name.npos;
  const Tensor x = any(uint8, is_conv ? Shape{a, b, c} : Shape{a, b}),
               w = any(int8, is_conv ? Shape{d, b, 1} : Shape{b, d});
  if (name.ends_with("Integer")) return {x, w, any(uint8, {}), any(int8, {d})};
  return {x,
          any(float32, {}),
          any(uint8, {}),
          w,
          any(float32, {d}),
          any(int8, {d}),
          any(float32, {}),
          any(uint8, {}),
          any(int32, {d})};
}

std::string any_word(Choices& choose, const std::string& attribute) {
  if (attribute == "auto_pad") return choose.among({"SAME_UPPER", "SAME_LOWER", "VALID", ""});
  if (attribute == "nearest_mode") return choose.among({"round_prefer_ceil", "floor", "ceil", ""});
  if (attribute == "keep_aspect_ratio_policy") return choose.among({"not_larger", "not_smaller"});
  if (attribute == "coordinate_transformation_mode") {
    return choose.among({"tf_crop_and_resize", "half_pixel_symmetric", "pytorch_half_pixel",
                         "align_corners", "asymmetric", "tf_half_pixel_for_nn"});
  }
  if (attribute == "direction") return choose.among({"reverse", "bidirectional", "LEFT", "RIGHT"});
  if (attribute == "reduction") return choose.among({"add", "mul", "max", "min"});
  if (attribute == "equation") {
    std::string equation;
    for (int count = choose.below(12); count != 0; --count)
      equation += choose.among({"a", "b", "c", ",", "...", "->"});
    return equation;
  }
  return choose.among({"linear", "cubic", "reflect", "edge", "wrap", "down", "CRD", "tanh"});
}

Attribute any_attribute(Choices& choose, const Parameter& parameter, std::int64_t rank) {
  switch (parameter.type) {
    case AttributeType::real:
      return choose.real();
    case AttributeType::string:
      return any_word(choose, parameter.name);
    case AttributeType::reals:
      return std::vector<float>(choose.below(4), choose.real());
    case AttributeType::strings:
      return std::vector<std::string>(choose.below(7), choose.among({"Tanh", "Affine", "Elu"}));
    case AttributeType::tensor:
      return first_input(choose);
    case AttributeType::integers: {
      Integers list(any_length(choose, rank));
      for (std::int64_t& each : list) each = choose.integer();
      return list;
    }
    default:
      return parameter.name == "to" ? static_cast<std::int64_t>(choose.element())
                                    : choose.integer();
  }
}

std::size_t any_count(Choices& choose, const Arity& arity) {
  return arity.least + choose.below(std::min<std::size_t>(arity.most - arity.least, 4) + 1);
}

// A symbol is named for the size that it stands for, so that equal sizes can share one.
Dimension vaguer(Choices& choose, pleach::Factory& nodes, std::int64_t size) {
  const int kind = choose.below(4);
  if (kind < 2) return size;
  return kind == 2 && size >= 0 ? symbol(nodes, std::to_string(size)) : Unknown{};
}

Operand vaguer(Choices& choose, pleach::Factory& nodes, const Tensor& value) {
  Operand operand{type_of(value)};
  const int kind = choose.below(4);
  if (kind == 0 || value == Tensor{}) {
    operand.value = value;
  } else if (kind == 1 && value.element_type() == ElementType::int64 && value.shape().size() < 2) {
    operand.elements.emplace();
    for (const std::int64_t each : value.elements<std::int64_t>()) {
      operand.elements->push_back(vaguer(choose, nodes, each));
    }
  } else if (kind == 2) {
    operand.type = {value.element_type(), {}, false};
  } else {
    for (Dimension& each : operand.type.shape) {
      each = vaguer(choose, nodes, std::get<std::int64_t>(each));
    }
  }
  return operand;
}

struct Call {
  explicit Call(Choices& choose)
      : definition{std::next(standard_operators().begin(),
                             choose.below(standard_operators().size()))
                       ->second},
        operation{definition.name, std::vector<Expr>(any_count(choose, definition.inputs))},
        values{first_input(choose)} {
    operation.output_count = any_count(choose, definition.outputs);
    while (values.size() < operation.inputs.size()) {
      values.push_back(later_input(choose, values.front()));
    }
    const std::vector<Tensor> fitting = fitting_inputs(choose, definition.name);
    for (std::size_t index = 0; index < std::min(values.size(), fitting.size()); ++index) {
      if (!choose.one_in(16)) values[index] = fitting[index];
    }
    for (const Parameter& each : definition.attributes) {
      if (!choose.one_in(fitting.empty() ? 2 : 4)) continue;
      operation.attributes[each.name] = any_attribute(choose, each, std::ssize(values[0].shape()));
    }
    for (const Tensor& value : values) operands.push_back(vaguer(choose, nodes, value));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    std::cerr << definition.name << ' ' << pleach::to_text(operation.attributes) << '\n';
    for (std::size_t index = 0; index < values.size(); ++index) {
      std::cerr << "  " << pleach::to_text(values[index]) << " as "
                << to_string(operands[index].type) << (operands[index].value ? ", known\n" : "\n");
    }
    std::cerr << cause << '\n';
    std::abort();
  }

  pleach::Factory nodes;
  const Operator& definition;
  Operation operation;
  std::vector<Tensor> values;
  std::vector<Operand> operands;
};

bool fits_with_symbols(const Tensor& value, const Type& type) {
  if (!fits(value, type)) return false;
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    const auto* named = std::get_if<Symbolic>(&type.shape[axis]);
    if (named != nullptr && named->symbol->name != std::to_string(value.shape()[axis]))
      return false;
  }
  return true;
}

void check(const Call& call) {
  std::vector<Type> types;
  std::string refusal;
  try {
    types = call.definition.type_rule({call.definition, call.operation, call.operands});
  } catch (const pleach::Error& error) {
    refusal = error.what();
  }
  const std::vector<Tensor> results = call.definition.run(call.operation, call.values, max_result);
  // The branches of an If must agree only where its condition is not known.
  if (!refusal.empty() && !call.definition.is_choice) call.fail("it runs, but: " + refusal);
  for (std::size_t index = 0; index < types.size(); ++index) {
    if (fits_with_symbols(results[index], types[index])) continue;
    call.fail(pleach::to_text(results[index]) + " is no " + to_string(types[index]));
  }
}

// A declared type may claim sizes that no tensor has. A rule need only survive those.
void try_extreme_types(Choices& choose, const Call& call) {
  std::vector<Operand> operands = call.operands;
  for (Operand& operand : operands) {
    if (operand.value || operand.elements) continue;
    for (Dimension& each : operand.type.shape) {
      if (choose.one_in(2)) each = std::max<std::int64_t>(choose.extreme(), 0);
    }
  }
  call.definition.type_rule({call.definition, call.operation, std::move(operands)});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    Choices choose{{data, size}};
    const Call call{choose};
    choose.one_in(8) ? try_extreme_types(choose, call) : check(call);
  } catch (const pleach::Error&) {
    // Any call may be refused.
  }
  return 0;
}

#include "tensor/operators/layout/copy_rows.hpp"
#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace pleach::tensor::operators {
namespace {

enum Input : std::size_t { pads_input = 1, value_input, axes_input };

enum class Mode { constant, reflect, edge, wrap };

Mode mode_of(const Operands& in) {
  return named_option<Mode>(in, "mode", {"constant", "reflect", "edge", "wrap"});
}

AxisList padded_axes(const Operands& in) {
  const std::size_t rank = in.type(0).shape.size();
  return in.given(axes_input) ? AxisList{Indices{in[axes_input]}, rank} : AxisList{rank, rank};
}

// One axis. Negative pads remove elements first, and the border is made from those that are kept.
struct Margins {
  std::int64_t skipped = 0;
  std::int64_t before = 0;
  std::int64_t kept = 0;  // Negative if more are removed than there are.
  std::int64_t after = 0;

  std::int64_t total() const { return before + kept + after; }
};

Margins margins_of(std::int64_t size, std::int64_t begin, std::int64_t end) {
  for (const std::int64_t amount : {begin, end}) {
    if (amount < -max_extent || amount > max_extent) {
      throw Error("the pad " + std::to_string(amount) + " is out of range");
    }
  }
  const auto positive = [](std::int64_t amount) { return std::max<std::int64_t>(amount, 0); };
  return {positive(-begin), positive(begin), size - positive(-begin) - positive(-end),
          positive(end)};
}

Dimension padded(const Dimension& size, const Dimension& begin, const Dimension& end, Mode mode) {
  if (!fixed(begin) || !fixed(end)) return Unknown{};
  const Margins margins = margins_of(extent(size).value_or(0), *fixed(begin), *fixed(end));
  if (!fixed(size)) return margins.total() == 0 ? size : Unknown{};
  if (margins.total() < 0) throw Error("the pads remove more elements than an axis has");
  if (mode != Mode::constant && margins.kept <= 0 && margins.total() > 0) {
    throw Error("only the constant mode can pad an axis with no elements");
  }
  return checked_extent(margins.total());
}

void check_inputs(const Operands& in) {
  check_list(in.type(pads_input), "the pads");
  if (in.given(axes_input)) check_index_list(in.type(axes_input), "the axes");
  if (!in.given(value_input)) return;
  if (in.type(value_input).element != in.type(0).element) {
    throw Error("the constant value must have the element type of the data");
  }
  check_single(in.type(value_input), "the constant value");
  if (in.get<float>("value") != 0) throw Error("it takes the value or a constant value, not both");
}

std::vector<Type> type_rule(const Operands& in) {
  const Mode mode = mode_of(in);
  check_inputs(in);
  Type result = in.type(0);
  if (!result.ranked) return {result};
  if (in.given(axes_input) && !in.known(axes_input)) {
    return {result.shape.empty() ? unranked(result.element)
                                 : with_rank(result.element, result.shape.size())};
  }
  const AxisList axes = padded_axes(in);
  const Dimensions pads = list_entries(in, pads_input).value_or(Dimensions(2 * axes.size()));
  if (pads.size() != 2 * axes.size()) {
    throw Error("there must be " + std::to_string(2 * axes.size()) + " pads, two for each axis");
  }
  for (std::size_t at = 0; at < axes.size(); ++at) {
    Dimension& size = result.shape[axes[at]];
    size = padded(size, pads[at], pads[axes.size() + at], mode);
  }
  return {result};
}

// Which of `size` elements stands at `index`, which lies outside them.
std::int64_t source_index(Mode mode, std::int64_t index, std::int64_t size) {
  if (mode == Mode::edge || size == 1) return index < 0 ? 0 : size - 1;
  const std::int64_t period = mode == Mode::wrap ? size : 2 * (size - 1);
  const std::int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - phase;
}

class Padding {
 public:
  Padding(const Operands& in, const Shape& result) : mode_{mode_of(in)} {
    const Shape& shape = in[0].shape();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      axes_[axis] = {{.kept = shape[axis]}, stride(shape, axis), stride(result, axis)};
    }
    const AxisList axes = padded_axes(in);
    const Indices pads{in[pads_input]};
    for (std::size_t at = 0; at < axes.size(); ++at) {
      if (pads[at] == 0 && pads[axes.size() + at] == 0) continue;
      Margins& margins = axes_[axes[at]].margins;
      margins = margins_of(shape[axes[at]], pads[at], pads[axes.size() + at]);
      depth_ = std::max(depth_, axes[at] + 1);
      keeps_any_ = keeps_any_ && margins.kept > 0;
    }
  }

  template <class T>
  void write(std::span<const T> source, std::span<T> target, T value) const {
    if (!keeps_any_) {
      std::fill(target.begin(), target.end(), value);
    } else if (depth_ == 0) {
      std::copy(source.begin(), source.end(), target.begin());
    } else {
      write_axis(0, source.data(), target.data(), value);
    }
  }

 private:
  struct Axis {
    Margins margins;
    std::int64_t source_step = 0;
    std::int64_t step = 0;
  };

  // Writes the middle of an axis, and then its borders from the middle.
  template <class T>
  void write_axis(std::size_t axis, const T* source, T* target, T value) const {
    const auto& [margins, source_step, step] = axes_[axis];
    source += margins.skipped * source_step;
    T* middle = target + margins.before * step;
    if (axis + 1 == depth_) {
      std::copy_n(source, margins.kept * step, middle);
    } else {
      for (std::int64_t at = 0; at < margins.kept; ++at) {
        write_axis(axis + 1, source + at * source_step, middle + at * step, value);
      }
    }
    write_border(axes_[axis], middle, -margins.before, 0, value);
    write_border(axes_[axis], middle, margins.kept, margins.kept + margins.after, value);
  }

  template <class T>
  void write_border(const Axis& axis, T* middle, std::int64_t first, std::int64_t last,
                    T value) const {
    if (mode_ == Mode::constant) {
      std::fill(middle + first * axis.step, middle + last * axis.step, value);
      return;
    }
    for (std::int64_t at = first; at < last; ++at) {
      const std::int64_t source = source_index(mode_, at, axis.margins.kept);
      copy_run(middle + source * axis.step, axis.step, middle + at * axis.step);
    }
  }

  Mode mode_;
  std::array<Axis, max_axes> axes_;
  std::size_t depth_ = 0;  // The axes from here on are not padded.
  bool keeps_any_ = true;
};

void kernel(const Operands& in, Results& out) {
  const Padding padding{in, out.shape()};
  dispatch(in[0].element_type(), [&]<class T>(T) {
    const T value = in.given(value_input) ? in[value_input].elements<T>()[0]
                                          : nearest_element<T>(in.get<float>("value"));
    padding.write(in[0].elements<T>(), out.elements<T>(), value);
  });
}

}  // namespace

// `value` is the constant before opset 11, which is a float whatever the data are.
Operator pad() {
  return {.name = "Pad",
          .inputs = {2, 4},
          .attributes = {{"mode", AttributeType::string, "constant"},
                         {"value", AttributeType::real, 0.0F}},
          .type_rule = type_rule,
          .kernel = kernel,
          .widens = true};
}

}  // namespace pleach::tensor::operators

#include "tensor/operators/math/window.hpp"

#include "tensor/operators/math/arithmetic.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace pleach::tensor::operators {
namespace {

// With settings below this, and dimensions that a tensor can have, nothing here overflows.
constexpr std::int64_t max_setting = (std::int64_t{1} << 31) - 1;

void check_range(const std::string& name, std::int64_t value, std::int64_t least) {
  if (value < least || value > max_setting) {
    throw Error(name + " must be from " + std::to_string(least) + " to 2^31 - 1, not " +
                std::to_string(value));
  }
}

}  // namespace

Integers window_list(const Operands& in, const std::string& name, std::size_t size,
                     std::int64_t least) {
  const auto* given = in.find<Integers>(name);
  Integers values = given == nullptr ? Integers(size, least) : *given;
  if (values.size() != size) {
    throw Error(name + " must have length " + std::to_string(size) + ", not " +
                std::to_string(values.size()));
  }
  for (const std::int64_t value : values) check_range(name, value, least);
  return values;
}

AutoPad auto_pad(const Operands& in) {
  return named_option<AutoPad>(in, "auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

std::vector<Parameter> window_parameters(std::vector<Parameter> own) {
  own.push_back({"auto_pad", AttributeType::string, "NOTSET"});
  for (const char* name : {"dilations", "kernel_shape", "pads", "strides"}) {
    own.push_back({name, AttributeType::integers});
  }
  return own;
}

// The window's attributes, checked.
class Window::Settings {
 public:
  Settings(const Operands& in, std::size_t rank, Use use)
      : strides_{window_list(in, "strides", rank, 1)},
        dilations_{window_list(in, "dilations", rank, 1)},
        pads_{window_list(in, "pads", 2 * rank, 0)},
        mode_{auto_pad(in)},
        is_pool_{use == Use::pooling},
        round_up_{is_pool_ && flag(in, "ceil_mode")} {
    if (mode_ == AutoPad::not_set) return;
    if (pads_ != Integers(2 * rank, 0)) throw Error("pads and auto_pad cannot be used together");
    round_up_ = false;  // The sizes that auto_pad gives are the same in both modes.
  }

  Axis axis(std::size_t index, std::int64_t input, std::int64_t kernel) const {
    Axis axis{
        element_count({input}),         kernel, strides_[index], dilations_[index], pads_[index],
        pads_[strides_.size() + index], 0};
    const std::int64_t extent = (kernel - 1) * axis.dilation + 1;
    if (pads_to_fit(mode_)) {
      axis.output = divide_up(input, axis.stride);
      std::int64_t padding = (axis.output - 1) * axis.stride + extent - input;
      // Where strides leave some of the input over, a pool is centred and a convolution is not.
      // Halves round toward zero, as in ONNX Runtime.
      if (!is_pool_) padding = std::max<std::int64_t>(padding, 0);
      axis.before = (mode_ == AutoPad::same_upper ? padding : padding + 1) / 2;
      axis.after = padding - axis.before;
      return axis;
    }
    const std::int64_t slack = axis.before + input + axis.after - extent;
    axis.output = round_up_ ? divide_up(slack, axis.stride) + 1 : divide_up(slack + 1, axis.stride);
    if (axis.output < 1) throw Error("the window is larger than the padded input");
    // Rounding up never keeps a last window that starts in the padding at the end.
    if (round_up_ && (axis.output - 1) * axis.stride >= axis.before + input) --axis.output;
    return axis;
  }

  // Whether the output is as long as the input along an axis, whatever that length is.
  bool keeps_size(std::size_t index, std::optional<std::int64_t> kernel) const {
    if (strides_[index] != 1) return false;
    if (pads_to_fit(mode_)) return true;
    return kernel &&
           pads_[index] + pads_[strides_.size() + index] == (*kernel - 1) * dilations_[index];
  }

 private:
  Integers strides_;
  Integers dilations_;
  Integers pads_;
  AutoPad mode_;
  bool is_pool_;
  bool round_up_;
};

Dimensions Window::output_shape(const Operands& in, const Dimensions& input,
                                const Dimensions& kernel, Use use) {
  if (input.size() < 3) throw Error("the input needs a batch, a channel and a spatial axis");
  if (input.size() != kernel.size() + 2) {
    throw Error("the kernel must have one dimension for each spatial axis");
  }
  const Settings settings{in, kernel.size(), use};
  Dimensions result(kernel.size());
  for (std::size_t index = 0; index < kernel.size(); ++index) {
    const auto input_size = fixed(input[index + 2]);
    const auto kernel_size = fixed(kernel[index]);
    if (kernel_size) check_range("the kernel's size", *kernel_size, 1);
    if (input_size && kernel_size) {
      result[index] = settings.axis(index, *input_size, *kernel_size).output;
    } else if (settings.keeps_size(index, kernel_size)) {
      result[index] = input[index + 2];
    }
  }
  return result;
}

Window::Window(const Operands& in, const Shape& kernel, Use use) : taps_{element_count(kernel)} {
  const Settings settings{in, kernel.size(), use};
  for (std::size_t index = 0; index < kernel.size(); ++index) {
    axes_.push_back(settings.axis(index, in[0].shape()[index + 2], kernel[index]));
    most_reads_ *= std::min(axes_.back().kernel, axes_.back().input);
    input_size_ *= axes_.back().input;
    output_size_ *= axes_.back().output;
  }
}

bool Window::pointwise() const {
  return std::all_of(axes_.begin(), axes_.end(), [](const Axis& axis) { return axis.pointwise(); });
}

std::pair<std::int64_t, std::int64_t> Window::Axis::taps_between(std::int64_t at, std::int64_t low,
                                                                 std::int64_t high) const {
  const auto first_from = [&](std::int64_t position) {
    return std::clamp<std::int64_t>(divide_up(position + before - at * stride, dilation), 0,
                                    kernel);
  };
  return {first_from(low), first_from(high)};
}

// The counts along each axis multiply. They are built from the last axis outwards, and backwards
// along each, so that the counts so far are overwritten last.
void Window::count_taps(bool padded, double* counts) const {
  counts[0] = 1;
  std::int64_t size = 1;
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); size *= axis->output, ++axis) {
    for (std::int64_t at = axis->output - 1; at >= 0; --at) {
      const auto [begin, end] =
          padded ? axis->taps_between(at, -axis->before, axis->input + axis->after)
                 : axis->taps_between(at, 0, axis->input);
      const auto count = static_cast<double>(end - begin);
      for (std::int64_t index = 0; index < size; ++index)
        counts[at * size + index] = count * counts[index];
    }
  }
}

// A row has at most one run for each tap, and each run holds at least one read.
std::span<Window::Run> Window::room(std::int64_t outputs, Results& out) const {
  const std::int64_t row = axes_.back().output;
  const std::int64_t rows = std::min({outputs / row + 2, outputs, output_size_ / row});
  const std::int64_t reads = std::min(outputs, output_size_) * most_reads_;
  return out.scratch<Run>(taps_ > reads / rows ? reads : rows * taps_);
}

// Adds the runs along the last axis, from the row of taps and the row of inputs in `base`.
Window::Run* Window::add_row(Run base, const Segment& segment, Run* next) const {
  const Axis& axis = axes_.back();
  for (std::int64_t tap = 0; tap < axis.kernel;) {
    // Along the row, output i reads input i * stride + shift.
    const std::int64_t shift = tap * axis.dilation - axis.before;
    const std::int64_t begin = std::max(segment.low, divide_up(-shift, axis.stride));
    const std::int64_t end = std::min(segment.high, divide_up(axis.input - shift, axis.stride));
    if (end <= segment.low) break;
    if (begin >= end) {
      // The next tap to read anything is no earlier than the first that output `end - 1` can use.
      tap = axis.taps_between(end - 1, 0, axis.input).first;
      continue;
    }
    *next++ = {.tap = base.tap * axis.kernel + tap++,
               .input = base.input * axis.input + begin * axis.stride + shift,
               .output = segment.start + begin,
               .count = end - begin};
  }
  return next;
}

// Adds the runs for the taps along the axes from `index` on, over which `row` is one of `rows`.
// `base` holds the tap and the input that the earlier axes have reached.
Window::Run* Window::add_rows(std::size_t index, std::int64_t rows, std::int64_t row, Run base,
                              const Segment& segment, Run* next) const {
  if (index + 1 == axes_.size()) return add_row(base, segment, next);
  const Axis& axis = axes_[index];
  rows /= axis.output;
  const std::int64_t at = row / rows;
  const auto [begin, end] = axis.taps_between(at, 0, axis.input);
  for (std::int64_t tap = begin; tap < end; ++tap) {
    Run deeper = base;
    deeper.tap = base.tap * axis.kernel + tap;
    deeper.input = base.input * axis.input + at * axis.stride + tap * axis.dilation - axis.before;
    next = add_rows(index + 1, rows, row % rows, deeper, segment, next);
  }
  return next;
}

std::span<const Window::Run> Window::runs(std::int64_t first, std::int64_t last,
                                          std::span<Run> room) const {
  const std::int64_t width = axes_.back().output;
  Run* next = room.data();
  for (std::int64_t row = first / width; row * width < last; ++row) {
    const std::int64_t start = row * width;
    const Segment segment{.low = std::max(first, start) - start,
                          .high = std::min(last - start, width),
                          .start = start - first};
    next = add_rows(0, output_size_ / width, row, {}, segment, next);
  }
  return {room.data(), next};
}

}  // namespace pleach::tensor::operators

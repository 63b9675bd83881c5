#include "tensor/operators/math/window.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace pleach::tensor::operators {
namespace {

// With settings below this, and dimensions that a tensor can have, nothing here overflows.
constexpr std::int64_t max_setting = (std::int64_t{1} << 31) - 1;

std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

void check_range(const std::string& name, std::int64_t value, std::int64_t least) {
  if (value < least || value > max_setting) {
    throw Error(name + " must be from " + std::to_string(least) + " to 2^31 - 1, not " +
                std::to_string(value));
  }
}

// A list whose elements default to the least that they may be.
Integers list(const Operands& in, const std::string& name, std::size_t size, std::int64_t least) {
  const auto* given = in.find<Integers>(name);
  Integers values = given == nullptr ? Integers(size, least) : *given;
  if (values.size() != size) {
    throw Error(name + " must have length " + std::to_string(size) + ", not " +
                std::to_string(values.size()));
  }
  for (const std::int64_t value : values) check_range(name, value, least);
  return values;
}

}  // namespace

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
  Settings(const Operands& in, std::size_t rank, bool round_up)
      : strides_{list(in, "strides", rank, 1)},
        dilations_{list(in, "dilations", rank, 1)},
        pads_{list(in, "pads", 2 * rank, 0)},
        mode_{in.get<std::string>("auto_pad")},
        round_up_{round_up} {
    if (mode_ == "NOTSET") return;
    if (mode_ != "VALID" && mode_ != "SAME_UPPER" && mode_ != "SAME_LOWER") {
      throw Error("auto_pad must be NOTSET, VALID, SAME_UPPER or SAME_LOWER, not " +
                  to_text(mode_));
    }
    if (pads_ != Integers(2 * rank, 0)) throw Error("pads and auto_pad cannot be used together");
    round_up_ = false;  // The sizes that auto_pad gives are the same in both modes.
  }

  Axis axis(std::size_t index, std::int64_t input, std::int64_t kernel) const {
    check_range("the kernel's size", kernel, 1);
    Axis axis{element_count({input}), kernel, strides_[index], dilations_[index], pads_[index], 0};
    const std::int64_t extent = (kernel - 1) * axis.dilation + 1;
    if (mode_.starts_with("SAME")) {
      axis.output = divide_up(input, axis.stride);
      const auto padding =
          std::max<std::int64_t>((axis.output - 1) * axis.stride + extent - input, 0);
      axis.before = mode_ == "SAME_UPPER" ? padding / 2 : padding - padding / 2;
      return axis;
    }
    const std::int64_t slack = axis.before + input + pads_[strides_.size() + index] - extent;
    axis.output = round_up_ ? divide_up(slack, axis.stride) + 1 : divide_up(slack + 1, axis.stride);
    if (axis.output < 1) throw Error("the window is larger than the padded input");
    // Rounding up never keeps a last window that starts in the padding at the end.
    if (round_up_ && (axis.output - 1) * axis.stride >= axis.before + input) --axis.output;
    return axis;
  }

 private:
  Integers strides_;
  Integers dilations_;
  Integers pads_;
  std::string mode_;
  bool round_up_;
};

Dimensions Window::output_shape(const Operands& in, const Dimensions& kernel, bool round_up) {
  const Dimensions& input = in.type(0).shape;
  if (input.size() < 3) throw Error("the input needs a batch, a channel and a spatial axis");
  if (input.size() != kernel.size() + 2) {
    throw Error("the kernel must have one dimension for each spatial axis");
  }
  const Settings settings{in, kernel.size(), round_up};
  Dimensions result(kernel.size());
  for (std::size_t index = 0; index < kernel.size(); ++index) {
    const auto input_size = fixed(input[index + 2]);
    const auto kernel_size = fixed(kernel[index]);
    if (input_size && kernel_size) {
      result[index] = settings.axis(index, *input_size, *kernel_size).output;
    }
  }
  return result;
}

Window::Window(const Operands& in, const Shape& kernel, bool round_up)
    : taps_{element_count(kernel)} {
  const Settings settings{in, kernel.size(), round_up};
  for (std::size_t index = 0; index < kernel.size(); ++index) {
    axes_.push_back(settings.axis(index, in[0].shape()[index + 2], kernel[index]));
    input_size_ *= axes_.back().input;
    output_size_ *= axes_.back().output;
  }
}

bool Window::pointwise() const {
  return std::all_of(axes_.begin(), axes_.end(), [](const Axis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.output == axis.input;
  });
}

// Rows run along the last axis. Gives nothing for a row that lies in the padding.
std::optional<std::int64_t> Window::input_row(std::int64_t output_row, std::int64_t tap_row) const {
  std::int64_t row = 0;
  std::int64_t step = 1;
  for (auto axis = axes_.rbegin() + 1; axis != axes_.rend(); ++axis) {
    const std::int64_t position = output_row % axis->output * axis->stride +
                                  tap_row % axis->kernel * axis->dilation - axis->before;
    if (position < 0 || position >= axis->input) return std::nullopt;
    row += position * step;
    step *= axis->input;
    output_row /= axis->output;
    tap_row /= axis->kernel;
  }
  return row;
}

std::span<Window::Run> Window::room(std::int64_t outputs, Results& out) const {
  const std::int64_t row = axes_.back().output;
  return out.scratch<Run>(std::min({outputs / row + 2, outputs, output_size_ / row}) * taps_);
}

std::span<const Window::Run> Window::runs(std::int64_t first, std::int64_t last,
                                          std::span<Run> room) const {
  const Axis& axis = axes_.back();
  std::size_t used = 0;
  for (std::int64_t row = first / axis.output; row * axis.output < last; ++row) {
    const std::int64_t start = row * axis.output;
    const std::int64_t low = std::max(first, start) - start;
    const std::int64_t high = std::min(last - start, axis.output);
    for (std::int64_t tap_row = 0; tap_row * axis.kernel < taps_; ++tap_row) {
      const std::optional<std::int64_t> source = input_row(row, tap_row);
      for (std::int64_t tap = 0; source && tap < axis.kernel; ++tap) {
        // Along the row, output i reads input i * stride + shift.
        const std::int64_t shift = tap * axis.dilation - axis.before;
        const std::int64_t begin = std::max(low, divide_up(-shift, axis.stride));
        const std::int64_t end = std::min(high, divide_up(axis.input - shift, axis.stride));
        if (begin >= end) continue;
        room[used++] = {.tap = tap_row * axis.kernel + tap,
                        .input = *source * axis.input + begin * axis.stride + shift,
                        .output = start + begin - first,
                        .count = end - begin};
      }
    }
  }
  return room.first(used);
}

}  // namespace pleach::tensor::operators

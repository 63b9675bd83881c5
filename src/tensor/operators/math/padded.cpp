#include "tensor/operators/math/padded.hpp"

#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/vectors.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace pleach::tensor::operators {
namespace {

// Turns the first `size` offsets into `size * count`, for one more axis inside those so far. It
// goes backwards, so that each is read before it is overwritten.
template <class Item, class Refine>
std::int64_t add_axis(std::span<Item> items, std::int64_t size, std::int64_t count,
                      const Refine& refine) {
  for (std::int64_t outer = size - 1; outer >= 0; --outer) {
    const Item item = items[outer];
    for (std::int64_t inner = 0; inner < count; ++inner) {
      items[outer * count + inner] = refine(item, inner);
    }
  }
  return size * count;
}

// Rows of one output would leave vectors empty.
const Window::Axis& row_axis_of(std::span<const Window::Axis> axes) {
  const auto found = std::find_if(axes.rbegin(), axes.rend(),
                                  [](const Window::Axis& axis) { return axis.output > 1; });
  return found == axes.rend() ? axes.back() : *found;
}

// Rows are short, so the last vector overlaps the one before it, which costs less than a loop over
// what is left.
template <int Stride, class T>
void copy_vectors(const T* from, std::int64_t count, T* to) {
  constexpr std::int64_t lanes = Vectors<T, 16>::lanes;
  const auto copy_from = [=](std::int64_t first) {
    using V = Vectors<T, 16>;
    typename V::Vector low;
    V::load(low, from + first * Stride);
    if constexpr (Stride == 2) {
      // This one ends with the last element that is wanted.
      typename V::Vector high;
      V::load(high, from + first * Stride + lanes - 1);
      if constexpr (lanes == 4) {
        low = __builtin_shufflevector(low, high, 0, 2, 5, 7);
      } else {
        low = __builtin_shufflevector(low, high, 0, 3);
      }
    }
    V::store(to + first, low);
  };
  for (std::int64_t first = 0; first < count - lanes; first += lanes) copy_from(first);
  copy_from(count - lanes);
}

}  // namespace

// One axis of the layout.
class PaddedLayout::Strips {
 public:
  explicit Strips(const Window::Axis& axis)
      : axis_{axis},
        length_{axis.output + (axis.kernel - 1) * axis.dilation / axis.stride},
        by_tap_{axis.stride * length_ / axis.output >= axis.kernel} {
    if (by_tap_) length_ = axis.output;
  }

  std::int64_t count() const { return by_tap_ ? axis_.kernel : axis_.stride; }
  std::int64_t length() const { return length_; }
  std::int64_t size() const { return element_count({count(), length_}); }

  // Where the first output finds a tap.
  std::int64_t place_of(std::int64_t tap) const {
    const std::int64_t reach = tap * axis_.dilation;
    return by_tap_ ? tap * length_ : reach % axis_.stride * length_ + reach / axis_.stride;
  }

  // The part of a strip that is not padding.
  Move move_of(std::int64_t strip) const {
    const std::int64_t start = strip * (by_tap_ ? axis_.dilation : 1) - axis_.before;
    const std::int64_t first = std::max<std::int64_t>(divide_up(-start, axis_.stride), 0);
    const std::int64_t last = std::min(divide_up(axis_.input - start, axis_.stride), length_);
    if (first >= last) return {0, 0, 0};
    return {start + first * axis_.stride, strip * length_ + first, last - first};
  }

  // The one element at a place, or none if it is padding.
  Move move_at(std::int64_t place) const {
    const Move strip = move_of(place / length_);
    if (place < strip.to || place >= strip.to + strip.count) return {0, 0, 0};
    return {strip.from + (place - strip.to) * axis_.stride, place, 1};
  }

 private:
  Window::Axis axis_;
  std::int64_t length_;
  bool by_tap_;
};

double PaddedLayout::size_for(const Window& window) {
  double size = 1;
  for (const Window::Axis& axis : window.axes()) {
    const Strips strips{axis};
    size *= static_cast<double>(strips.count()) * static_cast<double>(strips.length());
  }
  return size;
}

PaddedLayout::PaddedLayout(const Window& window, Results& out) {
  const std::span<const Window::Axis> axes = window.axes();
  const Window::Axis& row_axis = row_axis_of(axes);
  const Strips row_strips{row_axis};
  Shape sizes;
  for (const Window::Axis& axis : axes) sizes.push_back(Strips{axis}.size());
  size_ = element_count(sizes);
  width_ = row_axis.output;
  taps_ = out.scratch<std::int64_t>(window.taps());
  rows_ = out.scratch<std::int64_t>(window.output_size() / width_);
  moves_ = out.scratch<Move>(size_ / row_strips.size() * row_strips.count());

  taps_[0] = rows_[0] = 0;
  moves_[0] = {0, 0, 1};
  std::int64_t taps = 1;
  std::int64_t rows = 1;
  std::int64_t moves = 1;
  std::int64_t input_step = window.input_size();
  std::int64_t outer_step = size_;
  for (const Window::Axis& axis : axes) {
    const Strips strips{axis};
    const bool is_row = &axis == &row_axis;
    input_step /= axis.input;
    if (is_row) {
      stride_ = std::min(axis.stride, axis.input) * input_step;
    } else {
      outer_step /= strips.size();
    }
    const std::int64_t step = is_row ? 1 : outer_step;
    taps = add_axis(taps_, taps, axis.kernel, [&](std::int64_t outer, std::int64_t tap) {
      return outer + strips.place_of(tap) * step;
    });
    rows = add_axis(rows_, rows, is_row ? 1 : axis.output,
                    [&](std::int64_t outer, std::int64_t at) { return outer + at * step; });
    moves = add_axis(moves_, moves, is_row ? strips.count() : strips.size(),
                     [&](const Move& outer, std::int64_t index) {
                       const Move inner = is_row ? strips.move_of(index) : strips.move_at(index);
                       return Move{outer.from + inner.from * input_step, outer.to + inner.to * step,
                                   outer.count * inner.count};
                     });
  }
}

template <class T>
T* PaddedLayout::room(std::int64_t planes, Results& out) const {
  const std::span<T> all = out.scratch<T>(element_count({planes, size_}) + most_lanes<T>);
  std::fill(all.begin(), all.end(), T{});
  return all.data();
}

template <class T>
void PaddedLayout::copy(const T* plane, T* to) const {
  for (const Move move : moves_) {
    const T* from = plane + move.from;
    if (stride_ > 2 || move.count < Vectors<T, 16>::lanes) {
      for (std::int64_t at = 0; at < move.count; ++at) to[move.to + at] = from[at * stride_];
    } else if (stride_ == 2) {
      copy_vectors<2>(from, move.count, to + move.to);
    } else {
      copy_vectors<1>(from, move.count, to + move.to);
    }
  }
}

std::span<const PaddedLayout::Chunk> PaddedLayout::chunks(std::int64_t first, std::int64_t count,
                                                          std::int64_t lanes, Chunk* room) const {
  Chunk* next = room;
  std::int64_t row = first / width_;
  std::int64_t column = first % width_;
  for (std::int64_t output = 0; output < count;) {
    *next++ = {rows_[row] + column, output};
    const std::int64_t taken = std::min(lanes, width_ - column);
    output += taken;
    column += taken;
    if (column == width_) {
      column = 0;
      ++row;
    }
  }
  return {room, next};
}

std::int64_t PaddedLayout::most_chunks(std::int64_t count, std::int64_t lanes) const {
  return std::min(count, count / lanes + count / width_ + 2);
}

template float* PaddedLayout::room(std::int64_t, Results&) const;
template double* PaddedLayout::room(std::int64_t, Results&) const;
template void PaddedLayout::copy(const float*, float*) const;
template void PaddedLayout::copy(const double*, double*) const;

}  // namespace pleach::tensor::operators

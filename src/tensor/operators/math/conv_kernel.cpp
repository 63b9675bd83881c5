#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/gemm.hpp"
#include "tensor/operators/math/padded.hpp"
#include "tensor/operators/math/products.hpp"
#include "tensor/operators/operands.hpp"

#include <algorithm>
#include <iterator>

// Convolution as matrix multiplication: the patch that each output reads is one column of a matrix,
// which the filters multiply. Where a group has one channel and few filters, a patch is used too
// seldom to be worth gathering, and the sums are taken directly.

namespace pleach::tensor::operators {
namespace {

using Chunk = PaddedLayout::Chunk;

constexpr std::int64_t most_direct_filters = 3;

// A padded copy may have this many times the elements of its input and output, and a few more.
constexpr double most_padded_ratio = 4;
constexpr double spare_padded_elements = 1 << 14;

// Both loops store a whole vector for each chunk, in order, so that a short chunk's excess is
// overwritten by those after it.

// Gathers a block of patches. It has a row for each tap of each plane.
template <class T>
struct Gather {
  const PaddedLayout& layout;
  const T* planes;
  std::span<const Chunk> chunks;
  Block block;
  T* to;
  std::int64_t step;

  template <class V>
  [[gnu::always_inline]] void run() const {
    const std::span<const std::int64_t> taps = layout.taps();
    const T* plane = planes + block.first_row / std::ssize(taps) * layout.size();
    std::size_t tap = block.first_row % taps.size();
    for (std::int64_t row = 0; row < block.rows; ++row) {
      const T* source = plane + taps[tap];
      T* target = to + row * step;
      for (const Chunk chunk : chunks) {
        typename V::Vector elements;
        V::load(elements, source + chunk.offset);
        V::store(target + chunk.output, elements);
      }
      if (++tap == taps.size()) {
        tap = 0;
        plane += layout.size();
      }
    }
  }
};

// Applies one filter to one plane.
template <class T>
struct Depthwise {
  const T* plane;
  std::span<const std::int64_t> taps;
  std::span<const Chunk> chunks;
  const T* weights;
  T bias;
  std::span<T> result;

  template <class V>
  [[gnu::always_inline]] void run() const {
    constexpr std::size_t together = 8;  // so that no sum waits for the one before
    std::size_t first = 0;
    for (; first + together <= chunks.size(); first += together) sum<V, together>(&chunks[first]);
    for (; first < chunks.size(); ++first) sum<V, 1>(&chunks[first]);
  }

  template <class V, int Count>
  [[gnu::always_inline]] void sum(const Chunk* some) const {
    typename V::Vector sums[Count];
#pragma GCC unroll 8
    for (int index = 0; index < Count; ++index) V::fill(sums[index], bias);
    for (std::size_t tap = 0; tap < taps.size(); ++tap) {
#pragma GCC unroll 8
      for (int index = 0; index < Count; ++index) {
        typename V::Vector elements;
        V::load(elements, plane + some[index].offset + taps[tap]);
        sums[index] += weights[tap] * elements;
      }
    }
#pragma GCC unroll 8
    for (int index = 0; index < Count; ++index) {
      const std::span<T> rest = result.subspan(some[index].output);
      if (std::ssize(rest) >= V::lanes) {
        V::store(rest.data(), sums[index]);
      } else {
        T last[V::lanes];
        V::store(last, sums[index]);
        V::copy_first(last, static_cast<int>(rest.size()), rest.data());
      }
    }
  }
};

// The matrix of the patches of some planes.
template <class T>
class Patches final : public Packer<T> {
 public:
  Patches(const Window& window, std::int64_t channels, InstructionSet set, Results& out)
      : layout_{window, out},
        channels_{channels},
        plane_size_{window.input_size()},
        set_{set},
        padded_{layout_.room<T>(channels, out)},
        room_{out
                  .scratch<Chunk>(layout_.most_chunks(
                      std::min(window.output_size(), most_block_columns), lanes_of<T>(set)))
                  .data()} {}

  void read(const T* planes) {
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      layout_.copy(planes + channel * plane_size_, padded_ + channel * layout_.size());
    }
  }

  void pack(const Block& block, T* to, std::int64_t step) const override {
    const auto chunks = layout_.chunks(block.first_column, block.columns, lanes_of<T>(set_), room_);
    with_vectors<T>(set_, Gather<T>{layout_, padded_, chunks, block, to, step});
  }

 private:
  PaddedLayout layout_;
  std::int64_t channels_;
  std::int64_t plane_size_;
  InstructionSet set_;
  T* padded_;
  Chunk* room_;
};

// The same matrix, read from the planes where they lie. It is slower, but needs no padded copy.
template <class T>
class UnpaddedPatches final : public Packer<T> {
 public:
  UnpaddedPatches(const Window& window, Results& out)
      : window_{window},
        width_{window.axes().back().output},
        room_{window.room(std::min(width_, most_block_columns), out)} {}

  void read(const T* planes) { planes_ = planes; }

  void pack(const Block& block, T* to, std::int64_t step) const override {
    for (std::int64_t row = 0; row < block.rows; ++row) {
      std::fill_n(to + row * step, block.columns, T{});
    }
    // A row of outputs at a time, so that there are no more runs than taps.
    const std::int64_t end = block.first_column + block.columns;
    for (std::int64_t first = block.first_column; first < end;) {
      const std::int64_t last = std::min((first / width_ + 1) * width_, end);
      for (const Window::Run& run : window_.runs(first, last, room_)) {
        copy(run, block, to + (first - block.first_column), step);
      }
      first = last;
    }
  }

 private:
  // Copies a run from each plane that has a row for its tap in the block.
  void copy(const Window::Run& run, const Block& block, T* to, std::int64_t step) const {
    const std::int64_t taps = window_.taps();
    const std::int64_t stride = window_.stride();
    std::int64_t plane = divide_up(block.first_row - run.tap, taps);
    for (std::int64_t row = plane * taps + run.tap - block.first_row; row < block.rows;
         row += taps, ++plane) {
      const T* source = planes_ + plane * window_.input_size() + run.input;
      T* target = to + row * step + run.output;
      for (std::int64_t at = 0; at < run.count; ++at) target[at] = source[at * stride];
    }
  }

  const Window& window_;
  std::int64_t width_;
  std::span<Window::Run> room_;
  const T* planes_ = nullptr;
};

// A *part* is one group of one image: its channels meet its filters and no others.
template <class T>
class Convolution {
 public:
  Convolution(const Operands& in, Results& out, InstructionSet set)
      : out_{out},
        set_{set},
        window_{in, {in[1].shape().begin() + 2, in[1].shape().end()}, Window::Use::convolution},
        groups_{in.get<std::int64_t>("group")},
        parts_{in[0].shape()[0] * groups_},
        channels_{in[1].shape()[1]},
        filters_{in[1].shape()[0] / groups_},
        depth_{channels_ * window_.taps()},
        outputs_{window_.output_size()},
        input_{in[0].elements<T>()},
        weights_{in[1].elements<T>().data()},
        bias_{in.given(2) ? in[2].elements<T>().data() : nullptr},
        result_{out.elements<T>()} {}

  void run() const {
    if (input_.empty()) return fill_with_bias();
    const bool pads = can_pad();
    if (pads && channels_ == 1 && filters_ <= most_direct_filters) return sum_directly();
    Multiplier<T> multiplier{depth_, outputs_, set_, out_};
    const auto multiply = [&](std::int64_t part, const auto& patches) {
      const std::int64_t first = part % groups_ * filters_;
      multiplier.multiply({weights_ + first * depth_, filters_, depth_}, patches,
                          &result_[part * filters_ * outputs_],
                          bias_ == nullptr ? nullptr : bias_ + first);
    };
    if (window_.pointwise() || reads_all_once()) {
      for (std::int64_t part = 0; part < parts_; ++part) {
        multiply(part, Matrix<T>{planes_of(part), depth_, outputs_});
      }
      return;
    }
    const auto multiply_all = [&](auto patches) {
      for (std::int64_t part = 0; part < parts_; ++part) {
        patches.read(planes_of(part));
        multiply(part, patches);
      }
    };
    if (pads) return multiply_all(Patches<T>{window_, channels_, set_, out_});
    multiply_all(UnpaddedPatches<T>{window_, out_});
  }

 private:
  // Whether the one patch is the planes as they are.
  bool reads_all_once() const {
    return std::all_of(window_.axes().begin(), window_.axes().end(), [](const Window::Axis& axis) {
      return axis.output == 1 && axis.kernel == axis.input && axis.before == 0 &&
             axis.dilation == 1;
    });
  }

  bool can_pad() const {
    const auto own = static_cast<double>(channels_ * window_.input_size() + filters_ * outputs_);
    return static_cast<double>(channels_) * PaddedLayout::size_for(window_) <=
           most_padded_ratio * own + spare_padded_elements;
  }

  const T* planes_of(std::int64_t part) const {
    return &input_[part * channels_ * window_.input_size()];
  }

  // Planes of the result are counted through all images.
  std::int64_t filter_of(std::int64_t plane) const { return plane % (groups_ * filters_); }
  T bias_of(std::int64_t plane) const { return bias_ == nullptr ? T{} : bias_[filter_of(plane)]; }

  void fill_with_bias() const {
    for (std::int64_t plane = 0; plane < parts_ * filters_; ++plane) {
      std::fill_n(&result_[plane * outputs_], outputs_, bias_of(plane));
    }
  }

  void sum_directly() const {
    const PaddedLayout layout{window_, out_};
    T* padded = layout.room<T>(1, out_);
    const std::int64_t lanes = lanes_of<T>(set_);
    const std::span<const Chunk> chunks = layout.chunks(
        0, outputs_, lanes, out_.scratch<Chunk>(layout.most_chunks(outputs_, lanes)).data());
    for (std::int64_t part = 0; part < parts_; ++part) {
      layout.copy(planes_of(part), padded);
      for (std::int64_t plane = part * filters_; plane < (part + 1) * filters_; ++plane) {
        with_vectors<T>(set_, Depthwise<T>{.plane = padded,
                                           .taps = layout.taps(),
                                           .chunks = chunks,
                                           .weights = weights_ + filter_of(plane) * depth_,
                                           .bias = bias_of(plane),
                                           .result = result_.subspan(plane * outputs_)});
      }
    }
  }

  Results& out_;
  InstructionSet set_;
  Window window_;
  std::int64_t groups_;
  std::int64_t parts_;
  std::int64_t channels_;  // of one group
  std::int64_t filters_;   // of one group
  std::int64_t depth_;
  std::int64_t outputs_;
  std::span<const T> input_;
  const T* weights_;
  const T* bias_;
  std::span<T> result_;
};

}  // namespace

void conv_kernel(const Operands& in, Results& out, InstructionSet set) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { Convolution<T>{in, out, set}.run(); });
}

}  // namespace pleach::tensor::operators

#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/loops.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

// Operators that scale each element by statistics of others.

namespace pleach::tensor::operators {
namespace {

// The axes that have statistics of their own run from the second up to this one. With `spatial`
// at 0, which only opsets 7 and 8 have, they are all but the batch.
std::size_t end_of_features(const Operands& in) {
  const std::size_t rank = in.type(0).shape.size();
  return flag(in, "spatial") ? std::min<std::size_t>(rank, 2) : rank;
}

void check_statistics(const Operands& in) {
  const Dimensions& shape = in.type(0).shape;
  if (shape.empty()) throw Error("the input is a scalar");
  Dimensions features(shape.begin() + 1, shape.begin() + end_of_features(in));
  if (features.empty()) features = {1};
  constexpr std::array names = {"the scale", "the bias", "the mean", "the variance"};
  for (std::size_t index = 1; index < in.size(); ++index) {
    check_shape(in.type(index), features, names.at(index - 1));
  }
}

std::vector<Type> batch_type_rule(const Operands& in) {
  if (flag(in, "training_mode") || in.output_count() > 1) {
    throw Error("training mode, which gives the outputs after the first, is not supported");
  }
  flag(in, "spatial");
  Reals::check(in.type(0), "the element type");
  if (Reals::check(in.type(1), "the scale's type") != in.type(2).element) {
    throw Error("the element types of the scale and the bias differ");
  }
  if (Reals::check(in.type(3), "the mean's type") != in.type(4).element) {
    throw Error("the element types of the mean and the variance differ");
  }
  if (in.type(0).ranked) check_statistics(in);
  return {in.type(0)};
}

template <class T>
void normalize_batch(const Operands& in, Results& out) {
  const auto [images, features, inner] = AroundAxes{in[0].shape(), 1, end_of_features(in)};
  const double epsilon = in.get<float>("epsilon");
  T* factor = out.scratch<T>(3 * features).data();
  T* bias = factor + features;
  T* mean = bias + features;
  for (std::int64_t at = 0; at < features; ++at) {
    factor[at] = static_cast<T>(real_at(in[1], at) / std::sqrt(real_at(in[4], at) + epsilon));
    bias[at] = static_cast<T>(real_at(in[2], at));
    mean[at] = static_cast<T>(real_at(in[3], at));
  }

  const T* x = in[0].elements<T>().data();
  T* y = out.elements<T>().data();
  for (std::int64_t image = 0; image < images; ++image) {
    for (std::int64_t at = 0; at < features; ++at, x += inner, y += inner) {
      std::transform(x, x + inner, y, [m = mean[at], f = factor[at], b = bias[at]](T each) {
        return (each - m) * f + b;
      });
    }
  }
}

void batch_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { normalize_batch<T>(in, out); });
}

std::vector<Type> layer_type_rule(const Operands& in) {
  Reals::check(in, 2);
  if (const std::int64_t stash = in.get<std::int64_t>("stash_type"); stash != 1) {
    throw Error("stash_type " + std::to_string(stash) + " is not supported; 1, float32, is");
  }
  const Type& x = in.type(0);
  Type statistic{ElementType::float32, x.shape, x.ranked};
  if (x.ranked) {
    std::fill(statistic.shape.begin() + stated_axis(in), statistic.shape.end(), Dimension{1});
    check_stretches(in.type(1), x.shape, "the scale");
    if (in.given(2)) check_stretches(in.type(2), x.shape, "the bias");
  }
  std::vector<Type> types(in.output_count(), statistic);
  types.front() = x;
  return types;
}

struct Moments {
  double mean;
  double inverse_deviation;
};

template <class T>
Moments moments_of(const T* x, std::int64_t size, double epsilon) {
  const auto count = static_cast<double>(size);
  const double mean = fold_row(x, size, 0.0, Plus{}) / count;
  const auto square = [mean](T each) { return (each - mean) * (each - mean); };
  return {mean, 1 / std::sqrt(fold_row(x, size, 0.0, Plus{}, square) / count + epsilon)};
}

template <class T>
void normalize_layer(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const AroundAxes axes{shape, stated_axis(in), shape.size()};
  const float epsilon = in.get<float>("epsilon");
  const T* x = in[0].elements<T>().data();
  T* y = out.elements<T>().data();
  float* means = in.output_count() > 1 ? out.elements<float>(1).data() : nullptr;
  float* inverses = in.output_count() > 2 ? out.elements<float>(2).data() : nullptr;
  for (std::int64_t row = 0; row < axes.outer; ++row) {
    const std::int64_t at = row * axes.size;
    const Moments moments = moments_of(x + at, axes.size, epsilon);
    std::transform(x + at, x + at + axes.size, y + at, [moments](T each) {
      return static_cast<T>((each - moments.mean) * moments.inverse_deviation);
    });
    if (means != nullptr) means[row] = static_cast<float>(moments.mean);
    if (inverses != nullptr) inverses[row] = static_cast<float>(moments.inverse_deviation);
  }
  if (axes.size == 0) return;
  update_elements(shape, y, in[1], Times{});
  if (in.given(2)) update_elements(shape, y, in[2], Plus{});
}

void layer_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { normalize_layer<T>(in, out); });
}

// InstanceNormalization is GroupNormalization with a group for each channel. The scale and the bias
// have an element for each channel, or before opset 21, for each group.
std::vector<Type> groups_type_rule(const Operands& in) {
  Reals::check(in, 3);
  const Dimensions x = shape_or_unknown(in.type(0), 2);
  if (x.size() < 2) throw Error("the input needs a batch and a channel axis");
  Dimension parameters = x[1];
  if (in.find<std::int64_t>("per_group") != nullptr) {
    const std::int64_t groups = in.get<std::int64_t>("num_groups");
    if (groups < 1 || fixed(x[1]).value_or(0) % groups != 0) {
      throw Error("the channels do not divide into " + std::to_string(groups) + " groups");
    }
    if (flag(in, "per_group")) parameters = groups;
  }
  check_shape(in.type(1), {parameters}, "the scale");
  check_shape(in.type(2), {parameters}, "the bias");
  return {in.type(0)};
}

template <class T>
void normalize_groups(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const auto* stated = in.find<std::int64_t>("num_groups");
  const std::int64_t groups = stated != nullptr ? *stated : shape[1];
  const std::int64_t size = stride(shape, 0) / groups;
  const std::int64_t parts = in[1].shape()[0] / groups, part = size / parts;
  const double epsilon = in.get<float>("epsilon");
  const T* x = in[0].elements<T>().data();
  T* y = out.elements<T>().data();
  for (std::int64_t block = 0; block < shape[0] * groups; ++block) {
    const Moments moments = moments_of(x, size, epsilon);
    for (std::int64_t index = 0; index < parts; ++index, x += part, y += part) {
      const std::int64_t at = block % groups * parts + index;
      const double factor = moments.inverse_deviation * in[1].elements<T>()[at];
      const double mean = moments.mean, bias = in[2].elements<T>()[at];
      std::transform(x, x + part, y,
                     [=](T each) { return static_cast<T>((each - mean) * factor + bias); });
    }
  }
}

void groups_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { normalize_groups<T>(in, out); });
}

std::vector<Type> local_type_rule(const Operands& in) {
  Reals::check(in);
  if (const std::int64_t size = in.get<std::int64_t>("size"); size < 1) {
    throw Error("size must be positive, not " + std::to_string(size));
  }
  if (in.type(0).ranked && in.type(0).shape.size() < 2) {
    throw Error("the input needs a batch and a channel axis");
  }
  return {in.type(0)};
}

// Sums of squares over runs of channels. The channels are cut into blocks as wide as the window,
// so a window is the end of one block and the start of the next: any width costs the same, and
// nothing is subtracted.
template <class T>
class SquareSums {
 public:
  SquareSums(const AroundAxes& axes, std::int64_t width, Results& out)
      : channels_{axes.size},
        plane_{axes.inner},
        width_{width},
        from_start_{out.scratch<T>(channels_ * plane_).data()},
        to_end_{out.scratch<T>(channels_ * plane_).data()} {}

  void read(const T* image) {
    for (std::int64_t at = 0; at < channels_ * plane_; ++at) {
      from_start_[at] = to_end_[at] = image[at] * image[at];
    }
    for (std::int64_t channel = 1; channel < channels_; ++channel) {
      if (channel % width_ != 0)
        add(from_start_ + (channel - 1) * plane_, from_start_ + channel * plane_);
    }
    for (std::int64_t channel = channels_ - 1; channel > 0; --channel) {
      if (channel % width_ != 0) add(to_end_ + channel * plane_, to_end_ + (channel - 1) * plane_);
    }
  }

  // The run includes both ends, and is as wide as a block unless the channels end first.
  void sum(std::int64_t first, std::int64_t last, T* result) const {
    const bool starts_block = first % width_ == 0;
    std::copy_n(starts_block ? from_start_ + last * plane_ : to_end_ + first * plane_, plane_,
                result);
    if (first / width_ != last / width_) add(from_start_ + last * plane_, result);
  }

 private:
  void add(const T* from, T* to) const {
    for (std::int64_t index = 0; index < plane_; ++index) to[index] += from[index];
  }

  std::int64_t channels_;
  std::int64_t plane_;
  std::int64_t width_;
  T* from_start_;
  T* to_end_;
};

template <class T>
void normalize_locally(const Operands& in, Results& out) {
  const AroundAxes axes{in[0].shape(), 1, 2};
  const std::int64_t size = in.get<std::int64_t>("size");
  const T scale = in.get<float>("alpha") / static_cast<T>(size);
  const T beta = in.get<float>("beta");
  const T bias = in.get<float>("bias");
  const T* x = in[0].elements<T>().data();
  T* y = out.elements<T>().data();
  SquareSums<T> sums{axes, size, out};
  for (std::int64_t image = 0; image < axes.outer; ++image) {
    sums.read(x);
    for (std::int64_t channel = 0; channel < axes.size; ++channel) {
      sums.sum(std::max<std::int64_t>(channel - (size - 1) / 2, 0),
               std::min(channel + size / 2, axes.size - 1), y);
      y = std::transform(x, x + axes.inner, y, y,
                         [=](T each, T sum) { return each / std::pow(bias + scale * sum, beta); });
      x += axes.inner;
    }
  }
}

void local_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { normalize_locally<T>(in, out); });
}

}  // namespace

std::vector<Operator> normalizing_operators() {
  using enum AttributeType;
  const Parameter epsilon{"epsilon", real, 1e-5F};
  return {{.name = "BatchNormalization",
           .inputs = {5},
           .outputs = {1, 5},
           .attributes = {epsilon,
                          {"momentum", real, 0.9F},
                          {"spatial", integer, 1},
                          {"training_mode", integer, 0}},
           .type_rule = batch_type_rule,
           .kernel = batch_kernel},
          {.name = "LayerNormalization",
           .inputs = {2, 3},
           .outputs = {1, 3},
           .attributes = {{"axis", integer, -1}, epsilon, {"stash_type", integer, 1}},
           .type_rule = layer_type_rule,
           .kernel = layer_kernel},
          {.name = "InstanceNormalization",
           .inputs = {3},
           .attributes = {epsilon},
           .type_rule = groups_type_rule,
           .kernel = groups_kernel},
          {.name = "GroupNormalization",
           .inputs = {3},
           .attributes = {epsilon,
                          {"num_groups", integer},
                          {"per_group", integer, 0},
                          {"stash_type", integer, 1}},
           .type_rule = groups_type_rule,
           .kernel = groups_kernel},
          {.name = "LRN",
           .attributes = {{"alpha", real, 1e-4F},
                          {"beta", real, 0.75F},
                          {"bias", real, 1.0F},
                          {"size", integer}},
           .type_rule = local_type_rule,
           .kernel = local_kernel}};
}

}  // namespace pleach::tensor::operators

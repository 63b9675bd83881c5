#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/loops.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

// Operators that choose among the elements of several inputs, and Sum and Mean, which are built
// like them.

namespace pleach::tensor::operators {
namespace {

Type broadcast_inputs(const Operands& in, ElementType element) {
  Dimensions shape;
  bool ranked = true;
  for (std::size_t index = 0; index < in.size(); ++index) {
    ranked = ranked && in.type(index).ranked;
    shape = broadcast(shape, in.type(index).shape);
  }
  return ranked ? Type{element, std::move(shape)} : unranked(element);
}

template <class T>
void stretch(const Tensor& source, const Shape& shape, T* result) {
  const Broadcast walk{shape, source.shape()};
  const T* from = raw<T>(source).data();
  walk.for_each_row([&](std::int64_t result_at, std::int64_t, std::int64_t source_at) {
    if (walk.row().b_step == 0) {
      std::fill_n(result + result_at, walk.row().size, from[source_at]);
    } else {
      std::copy_n(from + source_at, walk.row().size, result + result_at);
    }
  });
}

template <class Supported>
std::vector<Type> variadic_type_rule(const Operands& in) {
  return {broadcast_inputs(in, Supported::check(in, in.size()))};
}

template <class Supported, class Combine>
void variadic_kernel(const Operands& in, Results& out) {
  if (in.size() == 1) return out.share(in[0]);
  Supported::dispatch(in.type(0), [&]<class T>(T) {
    T* result = out.elements<T>().data();
    std::size_t index = 1;
    if (in[0].shape() == out.shape()) {
      combine_elements({in[0].shape(), in[1].shape()}, in[0].elements<T>().data(),
                       in[index++].elements<T>().data(), result, Combine{});
    } else {
      stretch(in[0], out.shape(), result);
    }
    for (; index < in.size(); ++index) {
      update_elements(out.shape(), result, in[index], Combine{});
    }
  });
}

template <class Supported, class Combine>
Operator variadic(std::string name) {
  return {.name = std::move(name),
          .inputs = {1, std::numeric_limits<std::int32_t>::max()},
          .type_rule = variadic_type_rule<Supported>,
          .kernel = variadic_kernel<Supported, Combine>};
}

void mean_kernel(const Operands& in, Results& out) {
  variadic_kernel<Reals, Plus>(in, out);
  if (in.size() == 1) return;
  Reals::dispatch(in.type(0), [&]<class T>(T) {
    for (T& sum : out.elements<T>()) sum /= static_cast<T>(in.size());
  });
}

Operator mean() {
  Operator result = variadic<Reals, Plus>("Mean");
  result.kernel = mean_kernel;
  return result;
}

std::vector<Type> where_type_rule(const Operands& in) {
  if (in.type(0).element != ElementType::boolean) throw Error("the condition must be bool");
  if (in.type(1).element != in.type(2).element) throw Error("the element types differ");
  return {broadcast_inputs(in, in.type(1).element)};
}

// Replaces the elements of `result` for which `holds`, which has the same shape, is true.
template <class T>
void overwrite(const Shape& shape, T* result, const bool* holds, const Tensor& source) {
  const Broadcast walk{shape, source.shape()};
  const T* elements = raw<T>(source).data();
  walk.for_each_row([&](std::int64_t result_at, std::int64_t, std::int64_t source_at) {
    // g++ vectorises a choice by bytes, but not one by bools.
    const auto* mask = reinterpret_cast<const unsigned char*>(holds + result_at);
    const T* from = elements + source_at;
    T* to = result + result_at;
    const auto choose = [=, size = walk.row().size](auto element) {
      for (std::int64_t index = 0; index < size; ++index) {
        const T chosen = element(index);
        const T other = to[index];
        to[index] = mask[index] != 0 ? chosen : other;
      }
    };
    if (walk.row().b_step == 0) {
      choose([same = *from](std::int64_t) { return same; });
    } else {
      choose([from](std::int64_t index) { return from[index]; });
    }
  });
}

void where_kernel(const Operands& in, Results& out) {
  const bool* holds = in[0].elements<bool>().data();
  if (in[0].shape() != out.shape()) {
    bool* stretched = out.scratch<bool>(element_count(out.shape())).data();
    stretch(in[0], out.shape(), stretched);
    holds = stretched;
  }
  by_width(in.type(1).element, [&]<class T>(T) {
    T* result = raw<T>(out.bytes()).data();
    stretch(in[2], out.shape(), result);
    overwrite(out.shape(), result, holds, in[1]);
  });
}

void check_scalar(const Operands& in, std::size_t index, const std::string& what) {
  if (in.given(index) && !may_be_single(in.type(index))) throw Error(what + " must be a scalar");
}

// Before opset 11 the bounds were attributes, which are floats whatever the input is.
std::vector<Type> clip_type_rule(const Operands& in) {
  Numbers::check(in);
  check_scalar(in, 1, "min");
  check_scalar(in, 2, "max");
  if (in.find<float>("min") != nullptr || in.find<float>("max") != nullptr) {
    if (in.size() > 1) throw Error("the bounds cannot be both attributes and inputs");
    Reals::check(in);
  }
  return {in.type(0)};
}

template <class T>
T bound(const Operands& in, std::size_t index, std::string_view attribute, T otherwise) {
  if (in.given(index)) return in[index].elements<T>().front();
  const auto* value = in.find<float>(attribute);
  return value == nullptr ? otherwise : converted<T>(*value);
}

void clip_kernel(const Operands& in, Results& out) {
  Numbers::dispatch(in.type(0), [&]<class T>(T) {
    const T low = bound(in, 1, "min", std::numeric_limits<T>::lowest());
    const T high = bound(in, 2, "max", std::numeric_limits<T>::max());
    const std::span<const T> x = in[0].elements<T>();
    std::transform(x.data(), x.data() + x.size(), out.elements<T>().data(),
                   [low, high](T each) { return Smaller{}(Larger{}(each, low), high); });
  });
}

// Before opset 10 the mask had the type of the data, which `numeric_mask` asks for.
ElementType mask_element(const Operands& in) {
  return flag(in, "numeric_mask") ? in.type(0).element : ElementType::boolean;
}

std::vector<Type> dropout_type_rule(const Operands& in) {
  Reals::check(in.type(0), "the element type");
  if (in.given(1)) Reals::check(in.type(1), "the type of ratio");
  if (in.given(2) && in.type(2).element != ElementType::boolean) {
    throw Error("training_mode must be bool");
  }
  check_scalar(in, 1, "ratio");
  check_scalar(in, 2, "training_mode");
  const ElementType mask = mask_element(in);
  std::vector<Type> types(in.output_count(), in.type(0));
  if (types.size() == 2) types.back().element = mask;
  return types;
}

bool drops_elements(const Operands& in) {
  return in.given(2) && in[2].elements<bool>().front() && (!in.given(1) || real_at(in[1], 0) != 0);
}

void dropout_kernel(const Operands& in, Results& out) {
  if (drops_elements(in)) throw Error("training mode is not supported, unless ratio is 0");
  out.share(in[0]);
  if (in.output_count() == 1) return;
  dispatch(mask_element(in), [&]<class T>(T) {
    const std::span<T> mask = out.elements<T>(1);
    std::fill_n(mask.data(), mask.size(), T{1});
  });
}

}  // namespace

std::vector<Operator> selecting_operators() {
  return {variadic<Numbers, Larger>("Max"),
          variadic<Numbers, Smaller>("Min"),
          variadic<Reals, Plus>("Sum"),
          mean(),
          {.name = "Where", .inputs = {3}, .type_rule = where_type_rule, .kernel = where_kernel},
          {.name = "Clip",
           .inputs = {1, 3},
           .attributes = {{"max", AttributeType::real}, {"min", AttributeType::real}},
           .type_rule = clip_type_rule,
           .kernel = clip_kernel},
          {.name = "Dropout",
           .inputs = {1, 3},
           .outputs = {1, 2},
           .attributes = {{"numeric_mask", AttributeType::integer, 0},
                          {"seed", AttributeType::integer}},
           .type_rule = dropout_type_rule,
           .kernel = dropout_kernel}};
}

}  // namespace pleach::tensor::operators

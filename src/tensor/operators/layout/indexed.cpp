#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/layout/walk.hpp"
#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/operands.hpp"

// The operators that read or write their first input at the places that their second lists. Those
// are first turned into offsets, each the start of a run of elements.

namespace pleach::tensor::operators {
namespace {

struct Places {
  std::span<std::int64_t> offsets;
  std::int64_t run;
};

// By one index an element, which stands for its place along one axis.
struct ByElements {
  // The shape of what is read or written there.
  static Type picked(const Operands& in) {
    const Type &data = in.type(0), &indices = in.type(1);
    check_index_type(indices, "the indices");
    if (data.ranked) {
      const std::size_t axis = stated_axis(in);
      check_shape(indices, Dimensions(data.shape.size()), "the indices");
      for (std::size_t other = 0; other < indices.shape.size(); ++other) {
        if (other != axis && fixed(data.shape[other]) &&
            fixed(indices.shape[other]) > fixed(data.shape[other])) {
          throw Error("the indices are longer than the data along axis " + std::to_string(other));
        }
      }
    }
    return {data.element, indices.shape, indices.ranked};
  }

  static Places places(const Operands& in, Results& out) {
    const Shape &data = in[0].shape(), &shape = in[1].shape();
    const std::size_t axis = stated_axis(in);
    const Indices indices{in[1]};
    const std::span<std::int64_t> offsets = out.scratch<std::int64_t>(indices.size());
    Shape steps(data.size()), position(data.size());
    for (std::size_t each = 0; each < data.size(); ++each)
      steps[each] = each == axis ? 0 : stride(data, each);
    const std::int64_t step = stride(data, axis);
    std::int64_t start = 0;
    for (std::size_t at = 0; at < offsets.size(); ++at) {
      offsets[at] = start + checked_index(indices[at], data[axis]) * step;
      for (std::size_t each = data.size(); each-- != 0;
           start -= std::exchange(position[each], 0) * steps[each]) {
        start += steps[each];
        if (++position[each] < shape[each]) break;
      }
    }
    return {offsets, 1};
  }
};

// By the last axis of the indices, which gives a place along some leading axes.
struct ByRows {
  static std::int64_t batch_axes(const Operands& in) {
    const auto* stated = in.find<std::int64_t>("batch_dims");
    return stated != nullptr ? *stated : 0;
  }

  static Type picked(const Operands& in) {
    const Type &data = in.type(0), &indices = in.type(1);
    check_index_type(indices, "the indices");
    if (!data.ranked || !indices.ranked) return unranked(data.element);
    const std::int64_t batch = batch_axes(in);
    if (batch < 0 || batch >= std::ssize(indices.shape) || batch > std::ssize(data.shape) ||
        !may_agree({data.shape.begin(), data.shape.begin() + batch},
                   {indices.shape.begin(), indices.shape.begin() + batch})) {
      throw Error("the indices must have the batch axes of the data, and at least one more");
    }
    const std::optional<std::int64_t> depth = extent(indices.shape.back());
    if (!depth) return unranked(data.element);
    if (batch + *depth > std::ssize(data.shape))
      throw Error("an index has more entries than the data have axes");
    Type result{data.element, {indices.shape.begin(), indices.shape.end() - 1}};
    result.shape.insert(result.shape.end(), data.shape.begin() + batch + *depth, data.shape.end());
    checked_rank(result.shape.size());
    return result;
  }

  static Places places(const Operands& in, Results& out) {
    const Shape &data = in[0].shape(), &shape = in[1].shape();
    const auto batch = static_cast<std::size_t>(batch_axes(in)),
               depth = static_cast<std::size_t>(shape.back());
    const Indices indices{in[1]};
    const Places found{out.scratch<std::int64_t>(count_between(shape, 0, shape.size() - 1)),
                       count_between(data, batch + depth, data.size())};
    const auto in_batch = static_cast<std::size_t>(count_between(shape, batch, shape.size() - 1));
    for (std::size_t row = 0; row < found.offsets.size(); ++row) {
      auto offset = static_cast<std::int64_t>(row / in_batch);
      for (std::size_t at = 0; at < depth; ++at) {
        offset =
            offset * data[batch + at] + checked_index(indices[row * depth + at], data[batch + at]);
      }
      found.offsets[row] = offset * found.run;
    }
    return found;
  }
};

void gather_from(const Places& places, const Tensor& data, Results& out) {
  by_width(data.element_type(), [&]<class T>(T) {
    T* target = raw<T>(out.bytes()).data();
    const T* const source = raw<T>(data).data();
    for (const std::int64_t offset : places.offsets)
      target = copy_run(source + offset, places.run, target);
  });
}

enum class Reduction { none, add, mul, max, min };

Reduction reduction_of(const Operands& in) {
  return named_option<Reduction>(in, "reduction", {"none", "add", "mul", "max", "min"});
}

template <class T>
T reduced(Reduction reduction, T old, T update) {
  if (reduction == Reduction::none) return update;
  if constexpr (!std::is_same_v<T, bool>) {
    if (reduction <= Reduction::mul)
      return reduction == Reduction::add ? Plus{}(old, update) : Times{}(old, update);
  }
  return reduction == Reduction::add || reduction == Reduction::max ? Larger{}(old, update)
                                                                    : Smaller{}(old, update);
}

// Where places repeat, the updates apply in order.
void scatter_to(const Places& places, const Operands& in, Results& out) {
  std::copy(in[0].bytes().begin(), in[0].bytes().end(), out.bytes().begin());
  const Reduction reduction = reduction_of(in);
  Comparable::dispatch(in.type(0), [&]<class T>(T) {
    const T* update = in[2].elements<T>().data();
    T* const target = out.elements<T>().data();
    for (const std::int64_t offset : places.offsets) {
      for (std::int64_t at = offset; at < offset + places.run; ++at)
        target[at] = reduced(reduction, target[at], *update++);
    }
  });
}

template <class By>
Operator gathering(std::string name, const char* attribute) {
  return {.name = std::move(name),
          .inputs = {2},
          .attributes = {{attribute, AttributeType::integer, 0}},
          .type_rule = [](const Operands& in) { return std::vector{By::picked(in)}; },
          .kernel = [](const Operands& in,
                       Results& out) { gather_from(By::places(in, out), in[0], out); }};
}

template <class By>
std::vector<Type> scatter_rule(const Operands& in) {
  reduction_of(in);
  const Type picked = By::picked(in);
  if (picked.element != in.type(2).element) throw Error("the element types differ");
  if (picked.ranked) check_shape(in.type(2), picked.shape, "the updates");
  return {in.type(0)};
}

template <class By>
Operator scattering(std::string name, std::vector<Parameter> attributes) {
  attributes.push_back({"reduction", AttributeType::string, "none"});
  return {
      .name = std::move(name),
      .inputs = {3},
      .attributes = std::move(attributes),
      .type_rule = scatter_rule<By>,
      .kernel = [](const Operands& in, Results& out) { scatter_to(By::places(in, out), in, out); },
      .widens = true};
}

}  // namespace

std::vector<Operator> indexed_operators() {
  return {gathering<ByElements>("GatherElements", "axis"),
          gathering<ByRows>("GatherND", "batch_dims"),
          scattering<ByElements>("ScatterElements", {{"axis", AttributeType::integer, 0}}),
          scattering<ByRows>("ScatterND", {})};
}

}  // namespace pleach::tensor::operators

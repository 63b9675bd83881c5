#include "tensor/helpers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

using namespace pleach::tensor;
using namespace pleach::test;

namespace {

constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
constexpr float infinity = std::numeric_limits<float>::infinity();

Tensor run(const std::string& name, const std::vector<Tensor>& inputs,
           const Attributes& attributes = {}) {
  const Operation operation{name, std::vector<Expr>(inputs.size()), attributes};
  return standard_operators().at(name).run(operation, inputs).front();
}

template <class T>
Tensor scalar(T value) {
  return Tensor::of<T>({}, {value});
}

Tensor row(std::initializer_list<float> elements) {
  return floats({std::ssize(elements)}, elements);
}

// Every element is different.
Tensor counting(const Shape& shape) {
  return Tensor::build<float>(shape, [](auto all) { std::iota(all.begin(), all.end(), 1.0F); });
}

// The oracles give each element of a result from its position.
Tensor tabulate(const Shape& shape, const std::function<float(Shape)>& element) {
  return Tensor::build<float>(shape, [&](std::span<float> all) {
    for (std::size_t index = 0; index < all.size(); ++index) {
      Shape position(shape.size());
      auto rest = static_cast<std::int64_t>(index);
      for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
        position[axis] = rest % shape[axis];
      }
      all[index] = element(position);
    }
  });
}

float at(const Tensor& x, const Shape& position) {
  std::int64_t index = 0;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    index = index * x.shape()[axis] + position[axis];
  }
  return x.elements<float>()[index];
}

// Takes the listed indices along one axis, and 0 where an index is -1.
Tensor take(const Tensor& x, std::int64_t axis, const Integers& indices) {
  Shape shape = x.shape();
  shape[axis] = std::ssize(indices);
  return tabulate(shape, [&](Shape position) {
    position[axis] = indices[position[axis]];
    return position[axis] < 0 ? 0 : at(x, position);
  });
}

bool close(const Tensor& a, const Tensor& b) {
  const auto near = [](float x, float y) { return std::abs(x - y) < 1e-3F; };
  const std::span<const float> all = a.elements<float>();
  return a.shape() == b.shape() &&
         std::equal(all.begin(), all.end(), b.elements<float>().begin(), near);
}

Tensor resized(const Tensor& x, float scale, const Attributes& attributes) {
  return run("Resize", {x, Tensor{}, row({scale})}, attributes);
}

}  // namespace

TEST_CASE("Transpose and Expand agree with their definitions") {
  Random random{1};
  for (int round = 0; round < 200; ++round) {
    const Tensor x = counting(random.shape(random.between(0, 4), round % 9 == 0 ? 0 : 1, 3));
    Integers perm;
    for (std::int64_t axis = 0; axis < std::ssize(x.shape()); ++axis) {
      perm.insert(perm.begin() + random.between(0, axis), axis);
    }
    Shape shape;
    for (const std::int64_t axis : perm) shape.push_back(x.shape()[axis]);
    REQUIRE(run("Transpose", {x}, {{"perm", perm}}) == tabulate(shape, [&](const Shape& position) {
              Shape source(perm.size());
              for (std::size_t axis = 0; axis < perm.size(); ++axis)
                source[perm[axis]] = position[axis];
              return at(x, source);
            }));

    Shape wide = x.shape();
    std::replace(wide.begin(), wide.end(), std::int64_t{1}, random.between(1, 3));
    wide.insert(wide.begin(), 2);
    const Tensor zeros = run("ConstantOfShape", {integers(wide)});
    REQUIRE(run("Expand", {x, integers(wide)}) == run("Add", {x, zeros}));
  }
}

TEST_CASE("Slice, Gather and Concat agree with taking indices one at a time") {
  Random random{2};
  for (int round = 0; round < 400; ++round) {
    const Tensor x = counting(random.shape(3, 1, 4));
    const std::int64_t axis = random.between(0, 2);
    const std::int64_t size = x.shape()[axis];
    const std::int64_t start = random.between(-size, size - 1);
    const std::int64_t end = random.between(-6, 6);
    const std::int64_t step = random.between(1, 3) * (round % 2 == 0 ? 1 : -1);
    Integers indices;
    const std::int64_t stop = end < 0 ? end + size : end;
    for (std::int64_t index = (start + size) % size;
         index >= 0 && index < size && (stop - index) * step > 0; index += step) {
      indices.push_back(index);
    }
    const Tensor part = take(x, axis, indices);
    REQUIRE(run("Slice", {x, integers({start}), integers({end}), integers({axis - 3}),
                          integers({step})}) == part);
    REQUIRE(run("Gather", {x, integers(indices)}, {{"axis", axis}}) == part);
    for (std::int64_t index = 0; index < size; ++index) indices.push_back(index);
    REQUIRE(run("Concat", {part, x}, {{"axis", axis}}) == take(x, axis, indices));
  }
}

TEST_CASE("Pad removes elements, then makes a border from the rest, along each axis") {
  const Tensor x = row({1, 2, 3});
  const auto pad = [](const Tensor& data, const Integers& pads, const char* mode) {
    return run("Pad", {data, integers(pads)}, {{"mode", mode}});
  };
  CHECK(pad(x, {5, 1}, "reflect") == row({2, 1, 2, 3, 2, 1, 2, 3, 2}));
  CHECK(pad(x, {-1, 3}, "wrap") == row({2, 3, 2, 3, 2}));
  CHECK(pad(x, {2, -1}, "edge") == row({1, 1, 1, 2}));
  CHECK(pad(x, {-4, 3}, "constant") == row({0, 0}));
  CHECK(run("Pad", {x, integers({1, 0})}, {{"value", 7.0F}}) == row({7, 1, 2, 3}));
  CHECK(run("Pad", {integers({}), integers({1, 1}), scalar<std::int64_t>(9), integers({-1})}) ==
        integers({9, 9}));

  Random random{3};
  for (int round = 0; round < 200; ++round) {
    const char* mode = std::array{"constant", "reflect", "edge", "wrap"}[round % 4];
    const Tensor data = counting(random.shape(3, 3, 4));
    const Integers pads = random.shape(6, -1, 2);
    Tensor expected = data;
    for (std::int64_t axis = 0; axis < 3; ++axis) {
      const Tensor line = pad(counting({data.shape()[axis]}), {pads[axis], pads[axis + 3]}, mode);
      Integers indices;
      for (const float each : line.elements<float>()) indices.push_back(std::lround(each) - 1);
      expected = take(expected, axis, indices);
    }
    REQUIRE(pad(data, pads, mode) == expected);
  }
}

TEST_CASE("the extremes of int64 are ordinary bounds and steps") {
  const Tensor x = row({1, 2, 3});
  const auto slice = [&](std::int64_t start, std::int64_t end, std::int64_t step) {
    return run("Slice", {x, integers({start}), integers({end}), Tensor{}, integers({step})});
  };
  CHECK(slice(lowest, highest, 1) == x);
  CHECK(slice(highest, lowest, -1) == row({3, 2, 1}));
  CHECK(slice(highest, lowest, lowest) == row({3}));
  CHECK(slice(lowest, highest, highest) == row({1}));
  CHECK(run("Shape", {x}, {{"start", lowest}, {"end", highest}}) == integers({3}));
  CHECK(run("Range", {scalar(lowest), scalar(highest), scalar(highest)}) ==
        integers({lowest, -1, highest - 1}));
  CHECK(run("Range", {scalar(highest), scalar(lowest), scalar(lowest)}) == integers({highest, -1}));
}

TEST_CASE("operators describe tensors, make them, and change only their shapes") {
  const Tensor x = counting({2, 1, 3});
  CHECK(run("Shape", {x}, {{"start", -2}}) == integers({1, 3}));
  CHECK(run("Shape", {x}, {{"start", 2}, {"end", 1}}) == integers({}));
  CHECK(run("Size", {x}) == scalar<std::int64_t>(6));
  CHECK(run("Range", {scalar(1.0F), scalar(0.0F), scalar(-0.5F)}) == row({1, 0.5F}));
  CHECK(run("Range", {scalar(3), scalar(1), scalar(1)}).shape() == Shape{0});
  CHECK(run("ConstantOfShape", {integers({})}, {{"value", Tensor::of<bool>({1}, {true})}}) ==
        scalar(true));
  CHECK(run("Flatten", {x}, {{"axis", 3}}) == x.reshaped({6, 1}));
  CHECK(run("Squeeze", {x}) == x.reshaped({2, 3}));
  CHECK(run("Squeeze", {x, integers({})}) == x);
  CHECK(run("Gather", {row({1, 2}), scalar(-1)}) == scalar(2.0F));
  CHECK(run("Identity", {x}).bytes().data() == x.bytes().data());
  CHECK(run("If", {scalar(false), row({1}), x}).bytes().data() == x.bytes().data());
}

TEST_CASE("Resize places and rounds its samples as it is told") {
  const Tensor x = row({1, 2, 3, 4});
  const auto linear = [&](float scale, const char* coordinates) {
    return resized(x, scale, {{"mode", "linear"}, {"coordinate_transformation_mode", coordinates}});
  };
  CHECK(linear(0.5F, "half_pixel") == row({1.5F, 3.5F}));
  CHECK(linear(0.5F, "asymmetric") == row({1, 3}));
  CHECK(linear(0.5F, "align_corners") == row({1, 4}));
  CHECK(linear(0.5F, "tf_half_pixel_for_nn") == row({2, 4}));
  CHECK(linear(0.25F, "pytorch_half_pixel") == row({1}));
  CHECK(linear(0.3F, "half_pixel_symmetric") == row({2.5F}));

  CHECK(resized(x, 0.5F, {}) == row({1, 3}));
  CHECK(resized(x, 0.5F, {{"nearest_mode", "round_prefer_ceil"}}) == row({2, 4}));
  CHECK(resized(x, 1.25F, {{"nearest_mode", "floor"}}) == row({1, 1, 2, 3, 4}));
  CHECK(resized(x, 1.25F, {{"nearest_mode", "ceil"}}) == row({1, 2, 3, 4, 4}));
  CHECK(resized(x, 0.5F, {{"nearest_mode", "floor"}, {"ceil_when_shrinking", 1}}) == row({2, 4}));
  CHECK(resized(counting({10}), 0.7F, {}).shape() == Shape{7});
  CHECK(resized(integers({highest - 1}), 2, {}) == integers({highest - 1, highest - 1}));
}

TEST_CASE("Resize filters, crops and keeps proportions") {
  const Tensor x = row({0, 8, 16, 0});
  CHECK(resized(x, 0.5F, {{"mode", "linear"}, {"antialias", 1}}) == row({5, 7}));
  CHECK(close(resized(x, 0.5F, {{"mode", "linear"}, {"antialias", 1}, {"exclude_outside", 1}}),
              row({40.0F / 7, 8})));
  CHECK(resized(x, 0.25F, {{"mode", "cubic"}, {"cubic_coeff_a", -0.5F}}) == row({13.5F}));
  CHECK(resized(Tensor::of<std::uint8_t>({4}, {0, 255, 255, 0}), 0.25F, {{"mode", "cubic"}}) ==
        Tensor::of<std::uint8_t>({1}, {255}));
  CHECK(run("Resize", {row({1, 2, 3}), row({0.25F, 1.25F}), Tensor{}, integers({3})},
            {{"mode", "linear"},
             {"coordinate_transformation_mode", "tf_crop_and_resize"},
             {"extrapolation_value", 9.0F}}) == row({1.5F, 2.5F, 9}));
  const auto fitted = [](const char* policy) {
    return run("Resize", {counting({3, 2, 4}), Tensor{}, Tensor{}, integers({5, 5})},
               {{"axes", Integers{-1, 1}}, {"keep_aspect_ratio_policy", policy}})
        .shape();
  };
  CHECK(fitted("not_larger") == Shape{3, 3, 5});
  CHECK(fitted("not_smaller") == Shape{3, 5, 10});
}

TEST_CASE("linear Resize keeps a ramp straight, along any number of axes") {
  Random random{4};
  for (int round = 0; round < 60; ++round) {
    const Shape from = random.shape(3, 2, 5);
    const Shape to = round == 0 ? Shape{2, 5000, 2} : random.shape(3, 2, 7);
    const auto ramp = [](const Shape& shape) {
      return tabulate(shape, [&](const Shape& position) {
        float sum = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
          sum = 3 * sum + static_cast<float>(position[axis]) / static_cast<float>(shape[axis] - 1);
        }
        return sum;
      });
    };
    REQUIRE(close(run("Resize", {ramp(from), Tensor{}, Tensor{}, integers(to)},
                      {{"mode", "linear"}, {"coordinate_transformation_mode", "align_corners"}}),
                  ramp(to)));
  }
}

TEST_CASE("Resize makes nothing larger on the way than its input or output") {
  const Tensor result =
      run("Resize", {counting({100'000, 1}), Tensor{}, Tensor{}, integers({1, 100'000})});
  CHECK(result == tabulate({1, 100'000}, [](const Shape&) { return 50'000.0F; }));
}

TEST_CASE("layout operators say what is wrong with their operands") {
  struct Case {
    std::string name;
    std::vector<Tensor> inputs;
    Attributes attributes;
    std::string cause;
  };
  const Tensor x = counting({2, 3});
  const Tensor none;
  const Tensor one = integers({1});
  const Attributes crop = {{"coordinate_transformation_mode", "tf_crop_and_resize"}};
  const std::vector<Case> cases = {
      {"Concat", {x, x}, {}, "axis is required"},
      {"Concat", {x, counting({2, 2})}, {{"axis", 0}}, "sizes of axis 1 differ"},
      {"Concat", {x, row({1})}, {{"axis", 0}}, "ranks differ"},
      {"ConstantOfShape", {integers({-1})}, {}, "negative"},
      {"ConstantOfShape", {one}, {{"value", x}}, "one element"},
      {"Expand", {x, integers({2})}, {}, "do not broadcast"},
      {"Expand", {x, integers({highest, 1, 1})}, {}, "too large"},
      {"Flatten", {x}, {{"axis", 3}}, "out of range"},
      {"Gather", {x, integers({2})}, {}, "index 2 is out of range"},
      {"Gather", {x, integers(Integers(100, lowest))}, {}, "out of range"},
      {"Gather", {counting({0, 2}), integers(Integers(100, 2))}, {{"axis", 1}}, "out of range"},
      {"If", {Tensor::of<bool>({2}, {true, true}), x, x}, {}, "one element"},
      {"If", {scalar(true), x, x, x}, {}, "a value from each branch"},
      {"Pad", {x, integers({1, 1})}, {}, "must be 4 pads"},
      {"Pad", {x, integers({lowest, 0, highest, 0})}, {}, "out of range"},
      {"Pad", {x, integers({-3, 0, 0, 0})}, {}, "remove more"},
      {"Pad", {x, integers({-2, 0, 1, 0})}, {{"mode", "edge"}}, "no elements"},
      {"Pad", {x, integers({0, 0, 0, 0})}, {{"mode", "mirror"}}, "mode must be one of"},
      {"Range", {scalar(0), scalar(1), scalar(0)}, {}, "must not be 0"},
      {"Range", {scalar(0.0F), scalar(infinity), scalar(1.0F)}, {}, "out of range"},
      {"Range", {scalar(lowest), scalar(highest), one}, {}, "too long"},
      {"Resize", {x}, {}, "the scales or the sizes"},
      {"Resize", {x, none, row({1, 1}), integers({2, 3})}, {}, "not both"},
      {"Resize", {x, none, row({1})}, {}, "must have 2 elements"},
      {"Resize", {x, none, row({1, 0})}, {}, "positive and finite"},
      {"Resize", {x, none, row({1, 1e38F})}, {}, "out of range"},
      {"Resize", {x, none, row({1, 1})}, crop, "needs the roi"},
      {"Resize", {x, row({0, 0, 1, infinity}), row({1, 1})}, crop, "must be finite"},
      {"Resize", {none, none, none, one}, {}, "empty axis"},
      {"Slice", {x, one, one, one, integers({0})}, {}, "must not be 0"},
      {"Slice", {x, one, integers({1, 1})}, {}, "same length"},
      {"Squeeze", {x, one}, {}, "size is not 1"},
      {"Transpose", {x}, {{"perm", Integers{0, 0}}}, "listed twice"},
      {"Transpose", {x}, {{"perm", Integers{-1, 0}}}, "counted from 0"},
  };
  for (const Case& each : cases) {
    CAPTURE(each.name);
    CHECK_THROWS_WITH(run(each.name, each.inputs, each.attributes), ContainsSubstring(each.cause));
  }
}

TEST_CASE("a program checks the sizes of an Expand whose result it knew without them") {
  pleach::Factory nodes;
  const Type list{ElementType::int64, {1}};
  const auto sizes = nodes.make<Variable>("sizes", list);
  const Expr expanded = call("Expand", {constant(nodes, row({1, 2})), sizes});
  Program program = compile(nodes.make(Function{{sizes}, {expanded}}), {list});
  CHECK(program.run({integers({1})}).front() == row({1, 2}));
  CHECK_THROWS_WITH(program.run({integers({3})}), ContainsSubstring("do not broadcast"));
}

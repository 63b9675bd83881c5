#include "tensor/math.hpp"
#include "tensor/operators/math/products.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

using namespace pleach;
using namespace pleach::tensor;
using namespace pleach::test;
using namespace pleach::test::math;

namespace {

using operators::InstructionSet;

template <auto Kernel, InstructionSet Set>
void kernel_on(const Operands& in, Results& out) {
  Kernel(in, out, Set);
}

// The result of an operator on each instruction set that this processor has.
template <auto Kernel>
std::vector<Tensor> on_every_set(const std::string& name, const std::vector<Tensor>& inputs,
                                 const Attributes& attributes = {}) {
  constexpr std::array kernels{kernel_on<Kernel, InstructionSet::baseline>,
                               kernel_on<Kernel, InstructionSet::avx2>,
                               kernel_on<Kernel, InstructionSet::avx512>};
  const Operation operation{name, std::vector<Expr>(inputs.size()), attributes};
  Operator definition = standard_operators().at(name);
  std::vector<Tensor> results;
  while (results.size() <= static_cast<std::size_t>(operators::widest_instructions())) {
    definition.kernel = kernels.at(results.size());
    results.push_back(definition.run(operation, inputs).front());
  }
  return results;
}

// Whether two tensors are the same, but for the signs of zeros and the bits of NaNs.
template <class T>
bool same_numbers(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() &&
         std::equal(a.elements<T>().begin(), a.elements<T>().end(), b.elements<T>().begin(),
                    [](T x, T y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

// Random elements, of which one may be an infinity or a NaN.
template <class T>
Tensor with_a_special(Random& random, const Shape& shape) {
  return Tensor::build<T>(shape, [&](std::span<T> all) {
    for (T& each : all) each = static_cast<T>(random.between(-4, 4));
    if (all.empty()) return;
    all[random.between(0, std::ssize(all) - 1)] =
        std::array<T, 4>{0, infinity, -infinity, std::nanf("")}[random.between(0, 3)];
  });
}

// A random window, with its outputs counted by sliding it.
struct Sliding {
  Shape input, kernel, strides, dilations, before, after, output;
  Attributes attributes;

  // The input is longer than the window by `extra`. No size or stride is above `most`.
  // Only a pool has a `ceil_mode`.
  Sliding(Random& random, const Shape& extra, std::optional<std::int64_t> ceil_mode,
          std::int64_t most = 3) {
    const std::int64_t rank = std::ssize(extra);
    kernel = random.shape(rank, 1, most);
    strides = random.shape(rank, 1, most);
    dilations = random.shape(rank, 1, 2);
    const std::string mode =
        std::array{"NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}[random.between(0, 4)];
    before = random.shape(rank, 0, mode == "NOTSET" ? 2 : 0);
    after = random.shape(rank, 0, mode == "NOTSET" ? 2 : 0);
    attributes = {{"auto_pad", mode}, {"strides", strides}, {"dilations", dilations}};
    if (mode == "NOTSET") attributes["pads"] = before + after;

    for (std::int64_t axis = 0; axis < rank; ++axis) {
      const std::int64_t extent = (kernel[axis] - 1) * dilations[axis] + 1;
      const std::int64_t size = input.emplace_back(extent + extra[axis]);
      const std::int64_t stride = strides[axis];
      std::int64_t count = 0;
      if (mode.starts_with("SAME")) {
        while (count * stride < size) ++count;
        std::int64_t padding = (count - 1) * stride + extent - size;
        if (padding < 0 && !ceil_mode) padding = 0;
        before[axis] = (padding + (mode == "SAME_LOWER" ? 1 : 0)) / 2;
        after[axis] = padding - before[axis];
      } else {
        const bool overhang = ceil_mode == 1 && mode == "NOTSET";
        const std::int64_t room = before[axis] + size + after[axis] + (overhang ? stride - 1 : 0);
        while (count * stride + extent <= room) ++count;
        if (overhang && (count - 1) * stride >= before[axis] + size) --count;
      }
      output.push_back(count);
    }
  }

  // Calls `visit(tap, source)` for the taps of the output at `position` that fall on the input.
  template <class Visit>
  void for_each_tap(const Shape& position, const Visit& visit) const {
    for (std::int64_t index = 0; index < element_count(kernel); ++index) {
      const Shape tap = position_of(index, kernel);
      Shape source;
      for (std::size_t axis = 0; axis < tap.size(); ++axis) {
        const auto place = position[axis + 2] * strides[axis] + tap[axis] * dilations[axis];
        if (place < before[axis] || place >= before[axis] + input[axis]) break;
        source.push_back(place - before[axis]);
      }
      if (source.size() == tap.size()) visit(tap, source);
    }
  }
};

// `channels` and `filters` are those of one group.
template <class T>
void check_conv(Random& random, Sliding window, std::int64_t channels, std::int64_t filters) {
  const std::int64_t batch = random.between(1, 2);
  const std::int64_t groups = random.between(1, 3);
  window.attributes["group"] = groups;
  const Tensor x = with_a_special<T>(random, Shape{batch, groups * channels} + window.input);
  const Tensor w = random.tensor<T>(Shape{groups * filters, channels} + window.kernel);
  std::vector<Tensor> inputs = {x, w};
  if (random.between(0, 1) == 1) inputs.push_back(random.tensor<T>({groups * filters}));

  const std::int64_t plane = element_count(window.input);
  const std::int64_t taps = element_count(window.kernel);
  std::vector<std::vector<std::pair<std::int64_t, std::int64_t>>> reads;
  while (std::ssize(reads) < element_count(window.output)) {
    const Shape position = Shape{0, 0} + position_of(std::ssize(reads), window.output);
    auto& found = reads.emplace_back();
    window.for_each_tap(position, [&](const Shape& tap, const Shape& source) {
      found.emplace_back(index_of(tap, window.kernel), index_of(source, window.input));
    });
  }
  const auto element = [&](const Shape& p) {
    const T* image = x.elements<T>().data() + (p[0] * groups + p[1] / filters) * channels * plane;
    const T* filter = w.elements<T>().data() + p[1] * channels * taps;
    T sum = inputs.size() == 3 ? at<T>(inputs[2], {p[1]}) : 0;
    for (const auto& [tap, source] : reads[index_of(p, window.output)]) {
      for (std::int64_t c = 0; c < channels; ++c) {
        sum += image[c * plane + source] * filter[c * taps + tap];
      }
    }
    return sum;
  };
  const Tensor expected = tabulate<T>(Shape{batch, groups * filters} + window.output, element);
  CAPTURE(x, w, to_text(window.attributes), expected);
  for (const Tensor& y : on_every_set<operators::conv_kernel>("Conv", inputs, window.attributes)) {
    CHECK(same_numbers<T>(y, expected));
  }
}

template <class T>
void check_gemm(Random& random, std::int64_t rows, std::int64_t depth, std::int64_t columns) {
  const bool turn_a = random.between(0, 1) == 1;
  const bool turn_b = random.between(0, 1) == 1;
  const Tensor a = with_a_special<T>(random, turn_a ? Shape{depth, rows} : Shape{rows, depth});
  const Tensor b =
      with_a_special<T>(random, turn_b ? Shape{columns, depth} : Shape{depth, columns});
  const auto element = [&, x = a.elements<T>().data(), y = b.elements<T>().data()](const Shape& p) {
    const std::int64_t row = p[0];
    const std::int64_t column = p[1];
    T sum = 0;
    for (std::int64_t k = 0; k < depth; ++k) {
      sum += x[turn_a ? k * rows + row : row * depth + k] *
             y[turn_b ? column * depth + k : k * columns + column];
    }
    return sum;
  };
  const Tensor expected = tabulate<T>({rows, columns}, element);
  const Attributes attributes{{"transA", turn_a ? 1 : 0}, {"transB", turn_b ? 1 : 0}};
  CAPTURE(a, b, turn_a, turn_b);
  for (const Tensor& y : on_every_set<operators::gemm_kernel>("Gemm", {a, b}, attributes)) {
    CHECK(same_numbers<T>(y, expected));
  }
}

void check_max_pool(Random& random, const Shape& extra) {
  const std::int64_t round_up = random.between(0, 1);
  const std::int64_t column_major = random.between(0, 1);
  Sliding window{random, extra, round_up};
  window.attributes.insert(
      {{"kernel_shape", window.kernel}, {"ceil_mode", round_up}, {"storage_order", column_major}});
  const Shape planes = random.shape(2, 1, 2);
  const Tensor x = random.tensor(planes + window.input);

  const auto best = [&](const Shape& p) {
    std::optional<Shape> found;
    window.for_each_tap(p, [&](const Shape&, const Shape& source) {
      const Shape place = Shape{p[0], p[1]} + source;
      if (!found || at<float>(x, place) > at<float>(x, *found)) found = place;
    });
    return found;
  };
  const auto value = [&](const Shape& p) { return best(p) ? at<float>(x, *best(p)) : -infinity; };
  const auto index = [&](const Shape& p) -> std::int64_t {
    std::optional<Shape> place = best(p);
    if (!place) return -1;
    Shape shape = x.shape();
    if (column_major == 1) {
      std::reverse(place->begin() + 2, place->end());
      std::reverse(shape.begin() + 2, shape.end());
    }
    return index_of(*place, shape);
  };
  const std::vector<Tensor> expected = {tabulate<float>(planes + window.output, value),
                                        tabulate<std::int64_t>(planes + window.output, index)};
  CAPTURE(x, to_text(window.attributes));
  CHECK(run("MaxPool", {x}, window.attributes) == expected.front());
  CHECK(run_all("MaxPool", {x}, window.attributes, 2) == expected);
}

void check_average_pool(Random& random, const Shape& extra) {
  const std::int64_t round_up = random.between(0, 1);
  const std::int64_t padded = random.between(0, 1);
  Sliding window{random, extra, round_up};
  window.attributes.insert(
      {{"kernel_shape", window.kernel}, {"ceil_mode", round_up}, {"count_include_pad", padded}});
  const Shape planes = random.shape(2, 1, 2);
  const Tensor x = random.tensor(planes + window.input);

  Sliding over_padding = window;
  for (std::size_t axis = 0; axis < extra.size(); ++axis) {
    over_padding.input[axis] += std::exchange(over_padding.before[axis], 0) + window.after[axis];
  }
  const auto mean = [&](const Shape& p) {
    float sum = 0;
    float count = 0;
    window.for_each_tap(p, [&](const Shape&, const Shape& source) {
      sum += at<float>(x, Shape{p[0], p[1]} + source);
    });
    (padded == 1 ? over_padding : window).for_each_tap(p, [&](const Shape&, const Shape&) {
      ++count;
    });
    return sum / count;
  };
  CAPTURE(x, to_text(window.attributes));
  CHECK(close(run("AveragePool", {x}, window.attributes),
              tabulate<float>(planes + window.output, mean)));
}

}  // namespace

TEMPLATE_TEST_CASE("Add agrees with its definition on random shapes", "", float, std::int64_t,
                   std::uint8_t) {
  Random random{1};
  for (int round = 0; round < 300; ++round) {
    const Shape shape = random.shape(random.between(0, 5), round % 10 == 0 ? 0 : 1, 4);
    const auto [a_shape, b_shape] = broadcasting_to(shape, random);
    const Tensor a = random.tensor<TestType>(a_shape);
    const Tensor b = random.tensor<TestType>(b_shape);
    CAPTURE(a, b);
    CHECK(run("Add", {a, b}) == tabulate<TestType>(shape, [&](const Shape& p) {
            return at<TestType>(a, p) + at<TestType>(b, p);
          }));
  }
}

TEMPLATE_TEST_CASE("MatMul agrees with its definition on random shapes", "", float, double,
                   std::int32_t) {
  Random random{2};
  for (int round = 0; round < 300; ++round) {
    const Shape stack = random.shape(random.between(0, 3), 1, 3);
    const auto [a_stack, b_stack] = broadcasting_to(stack, random);
    const Shape sides = random.shape(3, 0, 5);
    const Tensor a = random.tensor<TestType>(a_stack + Shape{sides[0], sides[1]});
    const Tensor b = random.tensor<TestType>(b_stack + Shape{sides[1], sides[2]});
    const auto element = [&](const Shape& p) {
      const Shape which(p.begin(), p.end() - 2);
      TestType sum = 0;
      for (std::int64_t k = 0; k < sides[1]; ++k) {
        sum += at<TestType>(a, which + Shape{p.end()[-2], k}) *
               at<TestType>(b, which + Shape{k, p.back()});
      }
      return sum;
    };
    CAPTURE(a, b);
    CHECK(run("MatMul", {a, b}) == tabulate<TestType>(stack + Shape{sides[0], sides[2]}, element));
  }
}

TEMPLATE_TEST_CASE("Conv agrees with its definition on random windows", "", float, double) {
  Random random{3};
  for (int round = 0; round < 300; ++round) {
    const Shape extra = random.shape(random.between(1, 3), 0, 4);
    const Sliding window{random, extra, {}};
    const Shape sizes = random.shape(2, 1, 4);
    check_conv<TestType>(random, window, sizes[0] - 1, sizes[1]);
  }
}

TEMPLATE_TEST_CASE("Conv is right on rows of several vectors, and for any number of filters", "",
                   float, double) {
  Random random{7};
  for (int round = 0; round < 120; ++round) {
    Shape extra = random.shape(round % 2, 0, 2);
    extra.push_back(random.between(0, 70));
    const Sliding window{random, extra, {}, 1 + round % 3};
    const Shape sizes = random.shape(2, 1, round % 5 < 2 ? 2 : 13);
    check_conv<TestType>(random, window, sizes[0], sizes[1]);
  }
}

TEST_CASE("Conv is right where its last axes have one output") {
  Random random{11};
  for (int round = 0; round < 100; ++round) {
    const Shape extra = Shape{round % 4 == 0 ? 0 : random.between(1, 40)} + Shape(1 + round % 2, 0);
    const Sliding window{random, extra, {}};
    check_conv<float>(random, window, 1 + round % 3, random.between(1, 5));
  }
}

TEST_CASE("Conv is right where its last axes have one element") {
  Random random{8};
  for (int round = 0; round < 20; ++round) {
    Sliding window{random, {40}, {}};
    const Tensor x = random.tensor(Shape{1, 1 + round % 2} + window.input);
    const Tensor w = random.tensor(Shape{2, 1 + round % 2} + window.kernel);
    const Tensor flat = run("Conv", {x, w}, window.attributes);
    window.attributes["strides"] = window.strides + Shape{1, 2};
    window.attributes["dilations"] = window.dilations + Shape{2, 1};
    if (window.attributes.contains("pads")) {
      window.attributes["pads"] = window.before + Shape{0, 0} + window.after + Shape{0, 0};
    }
    const auto widened = [](const Tensor& value) {
      return value.reshaped(value.shape() + Shape{1, 1});
    };
    CHECK(run("Conv", {widened(x), widened(w)}, window.attributes) == widened(flat));
  }
}

TEST_CASE("Conv spends nothing on the padding that its taps step over") {
  const std::int64_t far = 1 << 30;
  const Attributes window = {
      {"dilations", Integers(2, far)}, {"pads", Integers(4, far)}, {"strides", Integers(2, far)}};
  const Tensor w = floats({1, 1, 2, 2}, {1, 2, 3, 4});
  CHECK(run("Conv", {floats({1, 1, 1, 1}, {10}), w}, window) ==
        floats({1, 1, 2, 2}, {40, 30, 20, 10}));
}

TEMPLATE_TEST_CASE("Conv is right where its window is mostly on padding", "", float, double) {
  Random random{10};
  for (int round = 0; round < 12; ++round) {
    Sliding window{random, random.shape(1 + round % 2, 0, 4), {}};
    // Whole strides of padding add outputs, and leave the others as they are.
    for (std::size_t axis = 0; axis < window.input.size(); ++axis) {
      const Shape added = random.shape(2, 0, round % 2 == 0 ? 300 : 12);
      window.before[axis] += added[0] * window.strides[axis];
      window.after[axis] += added[1] * window.strides[axis];
      window.output[axis] += added[0] + added[1];
    }
    window.attributes["auto_pad"] = std::string{"NOTSET"};
    window.attributes["pads"] = window.before + window.after;
    check_conv<TestType>(random, window, random.between(100, 300), random.between(1, 2));
  }
}

TEST_CASE("Conv's working memory does not grow with the padding of every channel") {
  const auto run_in_a_megabyte = [](const Shape& x, const Shape& w, const Attributes& window) {
    const Operation operation{"Conv", std::vector<Expr>(2), window};
    return standard_operators().at("Conv").run(operation, {any(x), any(w)}, 1 << 20)[0].shape();
  };
  CHECK(run_in_a_megabyte({1, 300, 1, 1}, {1, 300, 1, 1}, {{"pads", Integers(4, 30)}}) ==
        Shape{1, 1, 61, 61});
  CHECK(run_in_a_megabyte({1, 64, 33, 33}, {2, 64, 3, 3},
                          {{"pads", Integers(4, 36)}, {"dilations", Integers(2, 36)}}) ==
        Shape{1, 2, 33, 33});
}

TEMPLATE_TEST_CASE("Gemm is right at the edges of its tiles and blocks", "", float, double) {
  Random random{9};
  for (int round = 0; round < 200; ++round) {
    const std::int64_t rows = round % 7 == 0 ? 1 : random.between(1, 18);
    const std::int64_t depth = random.between(0, round % 4 == 0 ? 600 : 40);
    const std::int64_t columns = round % 3 == 0 ? 16 * random.between(1, 5) : random.between(1, 70);
    check_gemm<TestType>(random, rows, depth, round % 11 == 0 ? 1 : columns);
  }
  for (int round = 0; round < 4; ++round) {
    check_gemm<TestType>(random, 3, 300, 530);
    check_gemm<TestType>(random, 3, 5, 2080);
    check_gemm<TestType>(random, 1, 260, 1030);
  }
}

TEST_CASE("a deep product loses little to rounding") {
  const std::int64_t depth = 200'000;
  const Shape sides = GENERATE(Shape{2, 2}, Shape{1, 2}, Shape{2, 1});
  const auto filled = [](const Shape& shape, float value) {
    return Tensor::build<float>(
        shape, [=](std::span<float> all) { std::fill(all.begin(), all.end(), value); });
  };
  for (const Tensor& y : on_every_set<operators::gemm_kernel>(
           "Gemm", {filled({sides[0], depth}, 0.1F), filled({depth, sides[1]}, 1)})) {
    for (const float sum : y.elements<float>()) CHECK(std::abs(sum / 20'000 - 1) < 2e-5F);
  }
}

TEST_CASE("equal rows and equal columns give a product whose elements have equal bits") {
  const Shape sides = GENERATE(Shape{1, 37}, Shape{13, 1}, Shape{13, 37});
  const std::int64_t turned = GENERATE(0, 1);
  const auto along = [](const Shape& shape, std::int64_t axis) {
    return tabulate<float>(shape,
                           [=](const Shape& p) { return 1 / static_cast<float>(p[axis] + 3); });
  };
  const Tensor b = along(turned == 1 ? Shape{sides[1], 300} : Shape{300, sides[1]}, turned);
  for (const Tensor& y : on_every_set<operators::gemm_kernel>(
           "Gemm", {along({sides[0], 300}, 1), b}, {{"transB", turned}})) {
    const std::span<const float> all = y.elements<float>();
    CHECK(std::count(all.begin(), all.end(), all[0]) == std::ssize(all));
  }
}

TEST_CASE("MaxPool and its indices agree with the definition on random windows") {
  Random random{4};
  for (int round = 0; round < 300; ++round) {
    check_max_pool(random, random.shape(random.between(1, 3), 0, 4));
  }
}

TEST_CASE("AveragePool agrees with its definition on random windows") {
  Random random{6};
  for (int round = 0; round < 200; ++round) {
    check_average_pool(random, random.shape(random.between(1, 3), 0, 4));
  }
}

TEST_CASE("a pool whose strides leave some input over is centred, and a Conv is not") {
  struct Case {
    std::int64_t size, kernel, stride;
    std::int64_t upper, lower;  // where ONNX Runtime starts the first window
  };
  for (const auto& [size, kernel, stride, upper, lower] :
       {Case{4, 1, 2, 0, 0}, Case{6, 1, 3, 1, 0}, Case{8, 1, 4, 1, 1}, Case{10, 1, 5, 2, 1},
        Case{12, 1, 6, 2, 2}, Case{8, 2, 4, 1, 0}}) {
    const Tensor x =
        tabulate<float>({1, 1, size}, [](const Shape& p) { return static_cast<float>(p[2]); });
    for (const auto& [mode, start] : {std::pair{"SAME_UPPER", upper}, {"SAME_LOWER", lower}}) {
      Attributes window{
          {"auto_pad", mode}, {"kernel_shape", Integers{kernel}}, {"strides", Integers{stride}}};
      const auto from = [step = static_cast<float>(stride)](double first) {
        return floats({1, 1, 2}, {static_cast<float>(first), static_cast<float>(first) + step});
      };
      const auto first = static_cast<double>(start);
      const auto reach = static_cast<double>(kernel - 1);
      INFO(to_text(window));
      CHECK(run("MaxPool", {x}, window) == from(first + reach));
      const Tensor first_tap =
          tabulate<float>({1, 1, kernel}, [](const Shape& p) { return p[2] == 0 ? 1.0F : 0.0F; });
      CHECK(run("Conv", {x, first_tap}, window) == from(0));
      for (const std::int64_t padded : {0, 1}) {
        window["count_include_pad"] = padded;
        CHECK(run("AveragePool", {x}, window) == from(first + reach / 2));
      }
    }
  }
}

TEST_CASE("a pool takes several blocks where its windows are wide") {
  const Tensor x =
      tabulate<float>({1, 1, 600}, [](const Shape& p) { return static_cast<float>(p[2]); });
  CHECK(
      run("MaxPool", {x}, {{"kernel_shape", Integers{300}}}) ==
      tabulate<float>({1, 1, 301}, [](const Shape& p) { return static_cast<float>(p[2] + 299); }));
}

TEST_CASE("pooling spends nothing on the taps that fall on padding") {
  const std::int64_t side = 1 << 27;
  const Attributes window = {{"kernel_shape", Integers(2, side)},
                             {"pads", Integers(4, side - 1)},
                             {"strides", Integers(2, side / 2)}};
  const Tensor x = floats({1, 1, 2, 2}, {1, 2, 3, 6});
  CHECK(run("MaxPool", {x}, window) == floats({1, 1, 3, 3}, {1, 2, 2, 3, 6, 6, 3, 6, 6}));
  CHECK(run("AveragePool", {x}, window) == floats({1, 1, 3, 3}, {1, 1.5, 2, 2, 3, 4, 3, 4.5, 6}));
}

TEST_CASE("Conv and MaxPool are right on inputs that take several blocks") {
  Random random{5};
  check_conv<float>(random, {random, {36, 40}, {}}, 200, 2);
  check_conv<float>(random, {random, {36, 40}, {}, 1}, 300, 2);
  check_conv<double>(random, {random, {70, 70}, {}, 2}, 2, 5);
  check_max_pool(random, is_sanitized ? Shape{20, 30} : Shape{200, 300});
}

TEST_CASE("MatMul takes a vector on either side") {
  const Tensor vector = floats({2}, {1, 10});
  const Tensor stack = floats({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  CHECK(run("MatMul", {vector, vector}) == floats({}, {101}));
  CHECK(run("MatMul", {vector, stack}) == floats({2, 2}, {31, 42, 75, 86}));
  CHECK(run("MatMul", {stack, vector}) == floats({2, 2}, {21, 43, 65, 87}));
}

TEST_CASE("integers wrap around") {
  using Limits = std::numeric_limits<std::int32_t>;
  const auto one = [](std::int32_t value) { return Tensor::of<std::int32_t>({1, 1}, {value}); };
  CHECK(run("Add", {one(Limits::max()), one(1)}) == one(Limits::min()));
  CHECK(run("MatMul", {one(Limits::max()), one(2)}) == one(-2));
}

TEST_CASE("Relu and MaxPool keep a NaN") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(run("Relu", {floats({4}, {-1, 2, nan, -infinity})}) == floats({4}, {0, 2, nan, 0}));
  const auto outputs = GENERATE(1, 2);
  const Tensor x = floats({1, 1, 4}, {1, nan, 3, 2});
  CHECK(run_all("MaxPool", {x}, {{"kernel_shape", Integers{2}}}, outputs).front() ==
        floats({1, 1, 3}, {nan, nan, 3}));
}

TEST_CASE("the old form of Add lines its second input up with an axis") {
  const Tensor a = floats({2, 2}, {1, 2, 3, 4});
  const Tensor b = floats({2}, {10, 20});
  CHECK(run("Add", {a, b}, {{"broadcast", 1}}) == floats({2, 2}, {11, 22, 13, 24}));
  CHECK(run("Add", {a, b}, {{"broadcast", 1}, {"axis", 0}}) == floats({2, 2}, {11, 12, 23, 24}));
}

TEST_CASE("Reshape copies a 0, infers a -1, and shares the elements") {
  const Tensor x = any({2, 3, 4});
  CHECK(run("Reshape", {x, integers({0, -1})}) == x.reshaped({2, 12}));
  CHECK(run("Reshape", {x, integers({-1})}).bytes().data() == x.bytes().data());
  CHECK(run("Reshape", {any({1, 1}), integers({})}).shape().empty());
  CHECK(run("Reshape", {any({0, 3}), integers({3, 0})}, {{"allowzero", 1}}).shape() == Shape{3, 0});
}

TEST_CASE("type rules carry symbolic and unknown dimensions") {
  Factory nodes;
  const Dimension n = symbol(nodes, "N");
  const auto of = [](std::vector<Dimension> shape) {
    return Operand{{ElementType::float32, std::move(shape)}};
  };
  const Tensor sizes = integers({0, -1, 2});
  CHECK(infer("Add", {of({n, n, n, n}), of({1, n, 5, Unknown{}})}) == "float32[N, N, 5, ?]");
  CHECK(infer("MatMul", {of({n, 2, Unknown{}}), of({3, 4})}) == "float32[N, 2, 4]");
  CHECK(infer("Conv", {of({n, 3, 8, n}), of({4, 3, 3, 3})}) == "float32[N, 4, 6, ?]");
  CHECK(infer("Reshape", {of({n, 6}), {type_of(sizes), sizes}}) == "float32[N, 3, 2]");
  CHECK(infer("Reshape", {of({n, 6}), {type_of(sizes)}}) == "float32[?, ?, ?]");
}

TEST_CASE("an error names the operator and the types of its inputs") {
  CHECK_THROWS_WITH(run("Add", {any({2, 3}), any({4})}),
                    "Add(float32[2, 3], float32[4]): the shapes do not broadcast");
}

TEST_CASE("operators refuse what they cannot do") {
  struct Refusal {
    std::string name;
    std::vector<Tensor> inputs;
    Attributes attributes;
    std::string cause;
  };
  const Tensor x = any({1, 2, 4, 4});
  const Tensor w = any({2, 2, 3, 3});
  const std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  const std::vector<Refusal> refusals = {
      {"Add", {x}, {}, "2 inputs, not 1"},
      {"Add", {x, integers({1})}, {}, "element types differ"},
      {"Add", {any({50'000, 1}), any({50'000})}, {}, "limit of 4 GiB"},
      {"Add", {x, any({4})}, {{"broadcast", 0}}, "must be the same"},
      {"Add", {any({4}), x}, {{"broadcast", 1}}, "only the second"},
      {"Add", {x, any({4})}, {{"broadcast", 1}, {"axis", 4}}, "out of range"},
      {"Relu", {x}, {{"alpha", 0.1F}}, "\"alpha\" is not supported"},
      {"Relu", {Tensor::of<bool>({}, {true})}, {}, "must be one of float32"},
      {"MatMul", {any({}), x}, {}, "scalar"},
      {"MatMul", {x, w}, {}, "inner dimensions"},
      {"Conv", {x, w}, {{"group", 2.0F}}, "must be an integer, not a float"},
      {"Conv", {x, w}, {{"group", 0}}, "must be positive"},
      {"Conv", {x, w}, {{"group", 2}}, "channels"},
      {"Conv", {x, any({3, 1, 1, 1})}, {{"group", 2}}, "do not divide"},
      {"Conv", {x, w, any({3})}, {}, "bias"},
      {"Conv", {any({4}), w}, {}, "spatial axis"},
      {"Conv", {x, any({2, 2, 3})}, {}, "spatial axis"},
      {"Conv", {x, w}, {{"kernel_shape", Integers{2, 2}}}, "not the shape of the weights"},
      {"Conv", {x, w}, {{"strides", Integers{1}}}, "length 2"},
      {"Conv", {x, w}, {{"strides", Integers{1, 0}}}, "strides must be from 1"},
      {"Conv", {x, w}, {{"pads", Integers{huge, 0, huge, 0}}}, "pads must be from 0"},
      {"Conv", {x, w}, {{"pads", Integers(4, 1 << 30)}}, "too large"},
      {"Conv", {x, w}, {{"dilations", Integers{2, 2}}}, "larger than the padded input"},
      {"Conv", {x, w}, {{"auto_pad", "SAME"}}, "auto_pad must be"},
      {"Conv", {x, w}, {{"auto_pad", "VALID"}, {"pads", Integers(4, 1)}}, "together"},
      {"MaxPool", {x}, {}, "kernel_shape is required"},
      {"MaxPool", {x}, {{"kernel_shape", Integers{0, 1}}}, "size must be from 1"},
      {"MaxPool", {x}, {{"kernel_shape", Integers{1 << 20, 1 << 20}}}, "larger than the padded"},
      {"MaxPool", {x}, {{"kernel_shape", Integers{1, 1}}, {"ceil_mode", 2}}, "0 or 1"},
      {"Reshape", {x, any({1})}, {}, "vector of int64"},
      {"Reshape", {x, integers({5, -1})}, {}, "32 elements as [5, -1]"},
      {"Reshape", {x, integers({-1, -1})}, {}, "more than one -1"},
      {"Reshape", {x, integers({-2, -16})}, {}, "negative"},
      {"Reshape", {x, integers({huge, huge})}, {}, "too large"},
      {"Reshape", {any({1}), integers({1, 0})}, {}, "no dimension to copy"},
      {"Reshape", {any({0}), integers({0, -1})}, {{"allowzero", 1}}, "cannot arrange"},
  };
  for (const Refusal& each : refusals) {
    CHECK_THROWS_WITH(run(each.name, each.inputs, each.attributes), ContainsSubstring(each.cause));
  }
}

#include "tensor/math.hpp"

#include <numeric>

using namespace pleach;
using namespace pleach::tensor;
using namespace pleach::test;
using namespace pleach::test::math;

namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();

template <class T = float>
Tensor list(std::initializer_list<std::type_identity_t<T>> elements) {
  return Tensor::of<T>({std::ssize(elements)}, elements);
}

template <class T>
Tensor scalar(T value) {
  return Tensor::of<T>({}, {value});
}

// A shape that broadcasts to `shape`.
Shape part_of(const Shape& shape, Random& random) { return broadcasting_to(shape, random).first; }

// The elements of `x` that differ from `position` only along `axes`, in order.
std::vector<double> along(const Tensor& x, const Shape& position, const Integers& axes) {
  std::vector<double> found;
  for (std::int64_t index = 0; index < element_count(x.shape()); ++index) {
    Shape other = position_of(index, x.shape());
    for (const std::int64_t axis : axes) other[axis] = position[axis];
    if (other == position) found.push_back(x.elements<float>()[index]);
  }
  return found;
}

Integers axes_from(std::int64_t first, std::int64_t rank) {
  Integers axes(rank - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean_of(const std::vector<double>& values) {
  return sum_of(values) / static_cast<double>(values.size());
}

}  // namespace

TEST_CASE("functions of one element give known values") {
  const Tensor x = list({-1, 0, 4});
  const std::vector<std::pair<std::string, Tensor>> table = {
      {"Abs", list({1, 0, 4})},
      {"Erf", list({-0.8427008F, 0, 1})},
      {"Exp", list({0.3678794F, 1, 54.59815F})},
      {"LeakyRelu", list({-0.01F, 0, 4})},
      {"Log", list({not_a_number, -infinity, 1.386294F})},
      {"Neg", list({1, 0, -4})},
      {"Reciprocal", list({-1, infinity, 0.25})},
      {"Sigmoid", list({0.2689414F, 0.5, 0.9820138F})},
      {"Sqrt", list({not_a_number, 0, 2})},
      {"Tanh", list({-0.7615942F, 0, 0.9993293F})}};
  for (const auto& row : table) {
    CAPTURE(row.first);
    CHECK(close(run(row.first, {x}), row.second));
  }
  CHECK(run("Sigmoid", {list({-1000, 1000})}) == list({0, 1}));
  CHECK(run("Not", {list<bool>({true, false})}) == list<bool>({false, true}));
}

TEST_CASE("integer arithmetic is defined at the ends of the range") {
  CHECK(run("Abs", {integers({least, -3, 3})}) == integers({least, 3, 3}));
  CHECK(run("Neg", {integers({least, most})}) == integers({least, -most}));
  CHECK(run("Div", {integers({least, -7, 7}), integers({-1, 2, -2})}) == integers({least, -3, -3}));
  CHECK(run("Div", {list<std::uint8_t>({7, 255}), scalar<std::uint8_t>(255)}) ==
        list<std::uint8_t>({0, 1}));
  CHECK(run("Pow", {integers({3, 2, -1, -1, 5, 0}), integers({39, 64, most, least, -1, 0})}) ==
        integers({4'052'555'153'018'976'267, 0, -1, 1, 0, 1}));
}

TEST_CASE("Pow gives the type of its base") {
  CHECK(run("Pow", {list({-2, 3}), integers({3, 2})}) == list({-8, 9}));
  CHECK(run("Pow", {integers({10, 10, -1}), list({0.5, 30, 0.5})}) == integers({3, most, 0}));
}

TEST_CASE("Cast saturates floats and wraps integers") {
  const auto to = [](ElementType type, const Tensor& x) {
    return run("Cast", {x}, {{"to", static_cast<std::int64_t>(type)}});
  };
  const Tensor x = list({not_a_number, -infinity, 0x1p63F, -1.9F, -0.0F, 300});
  CHECK(to(ElementType::int64, x) == integers({0, least, most, -1, 0, 300}));
  CHECK(to(ElementType::uint8, x) == list<std::uint8_t>({0, 0, 255, 0, 0, 255}));
  CHECK(to(ElementType::boolean, x) == list<bool>({true, true, true, true, false, true}));
  CHECK(to(ElementType::uint8, integers({-1, 300})) == list<std::uint8_t>({255, 44}));
  CHECK(to(ElementType::float32, list<double>({1e300})) == list({infinity}));
  CHECK(to(ElementType::float32, x).bytes().data() == x.bytes().data());
}

TEST_CASE("Clip takes either bound or both, as inputs or as attributes") {
  const Tensor x = integers({-5, 0, 5});
  const auto bound = scalar<std::int64_t>;
  CHECK(run("Clip", {x}) == x);
  CHECK(run("Clip", {x, bound(-1)}) == integers({-1, 0, 5}));
  CHECK(run("Clip", {x, Tensor{}, bound(1)}) == integers({-5, 0, 1}));
  CHECK(run("Clip", {x, bound(2), bound(1)}) == integers({1, 1, 1}));
  CHECK(run("Clip", {list<double>({-5, 5})}, {{"max", 0.5F}}) == list<double>({-5, 0.5}));
}

TEST_CASE("comparisons, Where, Max, Min and Sum agree with their definitions on random shapes") {
  Random random{1};
  for (int round = 0; round < 150; ++round) {
    const Shape shape = random.shape(random.between(0, 4), round % 10 == 0 ? 0 : 1, 3);
    std::vector<Tensor> in = {random.tensor(shape), random.tensor(part_of(shape, random)),
                              random.tensor(part_of(shape, random))};
    std::swap(in[0], in[random.between(0, 2)]);
    CAPTURE(in);
    const auto expect = [&](const auto& of) {
      return tabulate<float>(shape, [&](const Shape& p) {
        return of(at<float>(in[0], p), at<float>(in[1], p), at<float>(in[2], p));
      });
    };
    CHECK(run("Max", in) == expect([](float a, float b, float c) { return std::max({a, b, c}); }));
    CHECK(run("Min", in) == expect([](float a, float b, float c) { return std::min({a, b, c}); }));
    CHECK(run("Sum", in) == expect([](float a, float b, float c) { return a + b + c; }));
    const auto choose = [&](const std::string& name) {
      return run("Where", {run(name, {in[0], scalar(1.0F)}), in[1], in[2]});
    };
    CHECK(choose("Less") == expect([](float a, float b, float c) { return a < 1 ? b : c; }));
    CHECK(choose("Equal") == expect([](float a, float b, float c) { return a == 1 ? b : c; }));
    CHECK(choose("Greater") == expect([](float a, float b, float c) { return a > 1 ? b : c; }));
  }
}

TEST_CASE("nothing that chooses an element hides a NaN") {
  const std::int64_t place = GENERATE(0, 5, 10);
  const Tensor x =
      tabulate<float>({11}, [&](const Shape& p) { return p[0] == place ? not_a_number : 1; });
  CHECK(close(run("Max", {x, scalar(0.0F)}), x));
  CHECK(close(run("Min", {scalar(2.0F), x}), x));
  CHECK(close(run("Clip", {x, scalar(0.0F), scalar(2.0F)}), x));
  CHECK(close(run("ReduceMax", {x}), list({not_a_number})));
  CHECK(close(run("ReduceMin", {x}), list({not_a_number})));
  CHECK(run("ArgMax", {x}) == integers({place}));
}

TEST_CASE("reductions agree with their definitions on random axes") {
  Random random{2};
  for (int round = 0; round < 150; ++round) {
    const std::int64_t rank = random.between(1, 4);
    const Tensor x = random.tensor(random.shape(rank, round % 5 == 0 ? 0 : 1, 3));
    Integers axes;
    Integers spelt;
    Shape kept = x.shape();
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      if (random.between(0, 1) == 0 && (axis + 1 < rank || !axes.empty())) continue;
      axes.push_back(axis);
      spelt.insert(spelt.begin(), axis - rank * random.between(0, 1));
      kept[axis] = 1;
    }
    CAPTURE(x, spelt);
    const auto agrees = [&](const std::string& name, const auto& of) {
      return close(run(name, {x, integers(spelt)}), tabulate<float>(kept, [&](const Shape& p) {
                     return static_cast<float>(of(along(x, p, axes)));
                   }));
    };
    const auto sorted = [](std::vector<double> values, double identity) {
      values.push_back(identity);
      std::sort(values.begin(), values.end());
      return values;
    };
    CHECK(agrees("ReduceSum", sum_of));
    CHECK(agrees("ReduceMean", mean_of));
    CHECK(agrees("ReduceMax", [&](const auto& all) { return sorted(all, -infinity).back(); }));
    CHECK(agrees("ReduceMin", [&](const auto& all) { return sorted(all, infinity).front(); }));
  }
}

TEST_CASE("a reduction with no axes takes all of them, or none") {
  const Tensor x = floats({1, 2, 2}, {1, 2, 3, 6});
  CHECK(run("ReduceSum", {x}, {{"keepdims", 0}}) == scalar(12.0F));
  CHECK(run("ReduceSum", {x, integers({})}) == floats({1, 1, 1}, {12}));
  CHECK(run("ReduceSum", {x, integers({})}, {{"noop_with_empty_axes", 1}}) == x);
  CHECK(run("ReduceMax", {scalar(2.0F)}) == scalar(2.0F));
}

TEST_CASE("the extreme of no elements is that of their own type, not of a wider one") {
  const auto check = []<class T>(T) {
    CHECK(run("ReduceMax", {list<T>({})}) == list<T>({std::numeric_limits<T>::min()}));
    CHECK(run("ReduceMin", {list<T>({})}) == list<T>({std::numeric_limits<T>::max()}));
    CHECK(run("ReduceMin", {list<T>({5, 3})}) == list<T>({3}));
  };
  check(std::int8_t{});
  check(std::int16_t{});
  check(std::uint16_t{});
  check(std::uint32_t{});
  check(std::uint64_t{});
  // The two taps straddle the one element.
  CHECK(
      run("MaxPool", {list<std::int8_t>({7}).reshaped({1, 1, 1})},
          {{"kernel_shape", Integers{2}}, {"dilations", Integers{2}}, {"pads", Integers{1, 1}}}) ==
      list<std::int8_t>({-128}).reshaped({1, 1, 1}));
}

TEST_CASE("reductions take integers and bools, and lose nothing in a long sum") {
  CHECK(run("ReduceMean", {integers({-3, -4})}) == integers({-3}));
  CHECK(run("ReduceMean", {integers({})}) == integers({0}));
  CHECK(run("ReduceSum", {integers({most, 1})}) == integers({least}));
  CHECK(run("ReduceMin", {integers({})}) == integers({most}));
  CHECK(run("ReduceMax", {list<bool>({false, true})}) == list<bool>({true}));
  CHECK(run("ReduceMax", {list<bool>({})}) == list<bool>({false}));
  CHECK(run("ReduceMin", {list<bool>({})}) == list<bool>({true}));
  CHECK(run("ReduceSum", {list({0x1p24F, 1, 1})}) == list({0x1p24F + 2}));
}

TEST_CASE("global pools reduce each plane") {
  const Tensor x = floats({1, 2, 1, 2}, {1, 2, 3, 6});
  CHECK(run("GlobalAveragePool", {x}) == floats({1, 2, 1, 1}, {1.5, 4.5}));
  CHECK(run("GlobalMaxPool", {x}) == floats({1, 2, 1, 1}, {2, 6}));
}

TEST_CASE("ArgMax, Softmax and LayerNormalization agree with their definitions on any axis") {
  Random random{3};
  for (int round = 0; round < 60; ++round) {
    const std::int64_t rank = random.between(1, 3);
    const std::int64_t axis = random.between(0, rank - 1);
    const std::int64_t variant = random.between(0, 1);
    const Shape shape = random.shape(rank, 1, rank == 1 ? 20 : 4);
    const Tensor x = random.tensor(shape);
    CAPTURE(x, axis, variant);

    Shape kept = shape;
    kept[axis] = 1;
    CHECK(run("ArgMax", {x}, {{"axis", axis}, {"select_last_index", variant}}) ==
          tabulate<std::int64_t>(kept, [&](const Shape& p) {
            const std::vector<double> all = along(x, p, {axis});
            return variant == 0 ? std::max_element(all.begin(), all.end()) - all.begin()
                                : all.rend() - std::max_element(all.rbegin(), all.rend()) - 1;
          }));

    const Integers later = axes_from(axis, rank);
    const auto share = [&](const Shape& p) {
      double sum = 0;
      for (const double each : along(x, p, variant == 1 ? later : Integers{axis}))
        sum += std::exp(each);
      return static_cast<float>(std::exp(at<float>(x, p)) / sum);
    };
    CHECK(close(run("Softmax", {x}, {{"axis", axis - rank}, {"flatten", variant}}),
                tabulate<float>(shape, share)));

    const Tensor scale = random.tensor(part_of(shape, random));
    const Tensor bias = random.tensor(part_of(shape, random));
    const auto mean = [&](const Shape& p) {
      return static_cast<float>(mean_of(along(x, p, later)));
    };
    const auto inverse = [&](const Shape& p) {
      std::vector<double> all = along(x, p, later);
      const double middle = mean_of(all);
      for (double& each : all) each = std::pow(each - middle, 2);
      return static_cast<float>(1 / std::sqrt(mean_of(all) + 1e-5));
    };
    const auto outputs = run_all("LayerNormalization", {x, scale, bias}, {{"axis", axis}}, 3);
    std::fill(kept.begin() + axis, kept.end(), 1);
    CHECK(close(outputs[0], tabulate<float>(shape, [&](const Shape& p) {
                  return (at<float>(x, p) - mean(p)) * inverse(p) * at<float>(scale, p) +
                         at<float>(bias, p);
                })));
    CHECK(close(outputs[1], tabulate<float>(kept, mean)));
    CHECK(close(outputs[2], tabulate<float>(kept, inverse)));
  }
  CHECK(run("Softmax", {list({1000, 1000, -infinity})}) == list({0.5, 0.5, 0}));
}

TEST_CASE("LRN agrees with its definition for any size") {
  Random random{4};
  for (int round = 0; round < 100; ++round) {
    const std::int64_t size = round == 0 ? most : random.between(1, 12);
    const Shape shape = {2, random.between(1, 10), random.between(1, 3)};
    const Tensor x = random.tensor(shape);
    const auto element = [&](const Shape& p) {
      float sum = 0;
      for (std::int64_t c = 0; c < shape[1]; ++c) {
        const float each = at<float>(x, {p[0], c, p[2]});
        if (p[1] - c <= (size - 1) / 2 && c - p[1] <= size / 2) sum += each * each;
      }
      return at<float>(x, p) / std::pow(1 + 2 * sum / static_cast<float>(size), 0.75F);
    };
    CAPTURE(x, size);
    CHECK(
        close(run("LRN", {x}, {{"size", size}, {"alpha", 2.0F}}), tabulate<float>(shape, element)));
  }
}

TEST_CASE("BatchNormalization has statistics for each channel, or for each activation") {
  const Tensor x = floats({1, 2, 2}, {1, 3, 5, 9});
  CHECK(run("BatchNormalization",
            {x, list({1, 2}), list({0, 10}), list<double>({1, 5}), list<double>({3, 15})},
            {{"epsilon", 1.0F}}) == floats({1, 2, 2}, {0, 1, 10, 12}));
  const Tensor ones = floats({2, 2}, {1, 1, 1, 1});
  CHECK(run("BatchNormalization", {x, ones, ones, floats({2, 2}, {1, 2, 3, 4}), ones},
            {{"epsilon", 0.0F}, {"spatial", 0}}) == floats({1, 2, 2}, {1, 2, 3, 6}));
  CHECK(run("BatchNormalization", {list({1, 3}), list({2}), list({0}), list({1}), list({1})},
            {{"epsilon", 0.0F}}) == list({0, 4}));
}

TEMPLATE_TEST_CASE("Gemm agrees with its definition on random shapes", "", float, std::int32_t) {
  Random random{5};
  for (int round = 0; round < 300; ++round) {
    const Shape sides = random.shape(3, 0, 4);
    const Shape turned = random.shape(2, 0, 1);
    const auto ordered = [&](int which, std::int64_t row, std::int64_t column) {
      return turned[which] == 1 ? Shape{column, row} : Shape{row, column};
    };
    const Shape shape = {sides[0], sides[2]};
    const float alpha = static_cast<float>(random.between(1, 4)) / 2;
    const float beta = static_cast<float>(random.between(-2, 2)) / 2;
    std::vector<Tensor> in = {random.tensor<TestType>(ordered(0, sides[0], sides[1])),
                              random.tensor<TestType>(ordered(1, sides[1], sides[2]))};
    if (round % 4 != 0) in.push_back(random.tensor<TestType>(part_of(shape, random)));
    const auto element = [&](const Shape& p) {
      TestType sum = 0;
      for (std::int64_t k = 0; k < sides[1]; ++k) {
        sum += at<TestType>(in[0], ordered(0, p[0], k)) * at<TestType>(in[1], ordered(1, k, p[1]));
      }
      return static_cast<TestType>(alpha * sum +
                                   (in.size() == 3 ? beta * at<TestType>(in[2], p) : 0));
    };
    const Attributes attributes = {
        {"alpha", alpha}, {"beta", beta}, {"transA", turned[0]}, {"transB", turned[1]}};
    CAPTURE(in, to_text(attributes));
    CHECK(run("Gemm", in, attributes) == tabulate<TestType>(shape, element));
  }
}

TEST_CASE("Dropout passes its input on, and masks nothing") {
  const Tensor x = list({1, 2});
  const std::vector<Tensor> expected = {x, list<bool>({true, true})};
  CHECK(run_all("Dropout", {x, Tensor{}, scalar(false)}, {}, 2) == expected);
  CHECK(run_all("Dropout", {x, scalar(0.0), scalar(true)}, {}, 2) == expected);
  CHECK(run_all("Dropout", {x}, {{"numeric_mask", 1}}, 2).back() == list({1, 1}));
}

TEST_CASE("type rules keep what they can of a type that is partly known") {
  Factory nodes;
  const Dimension n = symbol(nodes, "N");
  const auto of = [](std::vector<Dimension> shape, ElementType element = ElementType::float32) {
    return Operand{{element, std::move(shape)}};
  };
  const Operand unranked{{ElementType::float32, {}, false}};
  const Operand last{type_of(integers({-1})), integers({-1})};
  const Operand two_axes = of({2}, ElementType::int64);
  const Attributes drop = {{"keepdims", 0}};
  CHECK(infer("Less", {of({n, 1}), of({3})}) == "bool[N, 3]");
  CHECK(infer("Max", {of({n, 1}), unranked}) == "float32[...]");
  CHECK(infer("ReduceSum", {of({n, 3}), last}, drop) == "float32[N]");
  CHECK(infer("ReduceSum", {of({n, 1, 3}), two_axes}) == "float32[?, 1, ?]");
  CHECK(infer("ReduceSum", {of({n, 1, 3}), two_axes}, drop) == "float32[?]");
  CHECK(infer("ReduceSum", {of({n, 3}), of({n}, ElementType::int64)}, drop) == "float32[...]");
  CHECK(infer("ReduceSum", {unranked}, drop) == "float32[]");
  CHECK(infer("ArgMax", {of({3, n})}, drop) == "int64[N]");
  CHECK(infer("Gemm", {of({3, n}), unranked}, {{"transA", 1}}) == "float32[N, ?]");
  CHECK(infer("Conv", {unranked, of({4, 3, 3})}) == "float32[?, 4, ?]");
  CHECK(infer("AveragePool", {of({n, 2, n, n})},
              {{"kernel_shape", Integers{3, 3}}, {"pads", Integers{1, 0, 1, 1}}}) ==
        "float32[N, 2, N, ?]");
}

TEST_CASE("operators that compute refuse training, and operands that mean nothing") {
  struct Refusal {
    std::string name;
    std::vector<Tensor> inputs;
    Attributes attributes;
    std::string cause;
  };
  const Tensor x = any({2, 3});
  const Tensor row = any({3});
  const std::vector<Refusal> refusals = {
      {"Div", {integers({1}), integers({1, 0})}, {}, "divided by zero"},
      {"Pow", {integers({0}), integers({-1})}, {}, "negative power"},
      {"Pow", {x, scalar(true)}, {}, "exponent's type"},
      {"Cast", {x}, {{"to", 17}}, "element type 17 is not supported"},
      {"Cast", {x}, {{"to", 257}}, "element type 257 is not supported"},
      {"Cast", {x}, {{"to", 1}, {"round_mode", "even"}}, "round_mode"},
      {"Clip", {x, row}, {}, "min must be a scalar"},
      {"Clip", {x, scalar(1.0)}, {}, "element types differ"},
      {"Clip", {x, scalar(1.0F)}, {{"max", 1.0F}}, "both attributes and inputs"},
      {"Max", {integers({1}), Tensor{}}, {}, "element types differ"},
      {"Where", {x, x, x}, {}, "must be bool"},
      {"ReduceSum", {x, integers({1, -1})}, {}, "listed twice"},
      {"ReduceSum", {x, integers({least})}, {}, "out of range"},
      {"ArgMax", {any({0, 2})}, {}, "axis 0 is empty"},
      {"GlobalMaxPool", {row}, {}, "channel axis"},
      {"Softmax", {x}, {{"axis", 2}}, "out of range"},
      {"LRN", {x}, {{"size", 0}}, "must be positive"},
      {"Gemm", {x, x}, {}, "inner dimensions"},
      {"Gemm", {x, row}, {}, "matrices"},
      {"Gemm", {x, x, row}, {{"transB", 1}}, "does not broadcast"},
      {"Gemm", {x, x, row}, {{"transA", 1}, {"broadcast", 0}}, "broadcast is 0"},
      {"LayerNormalization", {row, x}, {}, "does not broadcast"},
      {"LayerNormalization", {x, row}, {{"stash_type", 16}}, "stash_type 16"},
      {"BatchNormalization", {x, row, row, row, x}, {}, "the variance must"},
      {"BatchNormalization", {x, row, row, row, row}, {{"training_mode", 1}}, "training mode"},
      {"Dropout", {x, Tensor{}, scalar(true)}, {}, "training mode"},
      {"Dropout", {x, scalar(0.1F), scalar(true)}, {}, "training mode"},
  };
  for (const Refusal& each : refusals) {
    CHECK_THROWS_WITH(run(each.name, each.inputs, each.attributes), ContainsSubstring(each.cause));
  }
  CHECK_THROWS_WITH(run_all("BatchNormalization", {x, row, row, row, row}, {}, 3),
                    ContainsSubstring("training mode"));
}

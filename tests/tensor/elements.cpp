// The element types that kernels do not compute in, and calls of every operator at random.
#include "tensor/helpers.hpp"
#include "tensor/widening.hpp"

#include <cmath>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

using namespace pleach::tensor;
using namespace pleach::test;

namespace {

Tensor run(const std::string& name, const std::vector<Tensor>& values, Attributes attributes = {}) {
  const Operation operation{name, std::vector<Expr>(values.size()), std::move(attributes)};
  return standard_operators().at(name).run(operation, values).front();
}

template <class Half>
Half with_bits(unsigned bits) {
  return std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
}

// Between two neighbours, each float goes to the nearer, and the one halfway to the even one.
template <class Half>
int misrounded(unsigned infinity_bits) {
  int wrong = 0;
  for (unsigned bits = 0; bits + 1 < infinity_bits; ++bits) {
    const float low = with_bits<Half>(bits), high = with_bits<Half>(bits + 1),
                middle = low + (high - low) / 2;
    wrong += !(low < high) || Half{low}.bits != bits || Half{-low}.bits != (bits | 0x8000U) ||
             Half{std::nextafter(middle, low)}.bits != bits ||
             Half{std::nextafter(middle, high)}.bits != bits + 1 ||
             Half{middle}.bits != bits + bits % 2;
  }
  return wrong;
}

}  // namespace

TEST_CASE("floats of 16 bits round to the nearest, with ties to even") {
  CHECK(misrounded<Float16>(0x7c00) == 0);
  CHECK(misrounded<BFloat16>(0x7f80) == 0);
  CHECK(float{with_bits<Float16>(0x3c00)} == 1);
  CHECK(float{with_bits<Float16>(1)} == 0x1p-24F);
  CHECK(float{Float16{65519.0F}} == 65504);
  CHECK(std::isinf(float{Float16{65520.0F}}));
  CHECK(std::isnan(float{Float16{NAN}}));
  CHECK(std::isnan(float{BFloat16{std::bit_cast<float>(0x7f80'0001U)}}));
}

TEST_CASE("a narrow type is computed in a wider one, and keeps its own type and its wrapping") {
  const auto bytes = [](std::initializer_list<std::int8_t> all) {
    return Tensor::of<std::int8_t>({std::ssize(all)}, all);
  };
  CHECK(run("Add", {bytes({100, -3}), bytes({100, 1})}) == bytes({-56, -2}));
  CHECK(run("ArgMin", {bytes({5, -7})}) == integers({1}));
  CHECK(run("Concat", {bytes({1}), bytes({2})}, {{"axis", 0}}) == bytes({1, 2}));

  const Tensor halves = converted(floats({2}, {2048, 3}), ElementType::float16);
  CHECK(converted(run("ReduceSum", {halves}), ElementType::float32) == floats({1}, {2052}));
  CHECK(pleach::Leaf<Tensor>::text(halves) == "float16[2] {2048.0, 3.0}");
  CHECK_THROWS_WITH(run("Add", {halves, floats({}, {1})}),
                    ContainsSubstring("element types differ"));

  const Tensor huge = Tensor::of<std::uint64_t>({1}, {std::uint64_t{1} << 63U});
  CHECK(run("Cast", {huge}, {{"to", 1}}) == floats({1}, {0x1p63F}));
  CHECK_THROWS_WITH(run("Greater", {huge, huge}), ContainsSubstring("below 2^63"));
}

TEST_CASE_METHOD(Scratch, "each element type goes through a .npy file, bfloat16 as float32") {
  using enum ElementType;
  for (const ElementType type : {int8, int16, uint16, uint32, uint64, float16, bfloat16}) {
    const Tensor value = converted(floats({3}, {0, 1, 96}), type);
    write_npy(*this / "a.npy", value);
    CHECK(read_npy(*this / "a.npy") == (type == bfloat16 ? converted(value, float32) : value));
  }
}

TEST_CASE(
    "a compiled program runs operators that widen, and those whose shapes depend on their work") {
  pleach::Factory nodes;
  const Expr x = variable(nodes, "x", {ElementType::int8, {3}});
  const auto function = nodes.make<Function>(
      std::vector{pleach::cast<Variable>(x)},
      std::vector<Expr>{call("NonZero", {x * x}) + constant(nodes, integers({10}))});
  Program program = compile(function, {Type{ElementType::int8, {3}}});
  CHECK(program.run({Tensor::of<std::int8_t>({3}, {16, 1, 2})}).front() ==
        integers({11, 12}).reshaped({1, 2}));
}

TEST_CASE("a result that is too large is refused before it is made") {
  const std::int64_t large = std::int64_t{1} << 40;
  const Tensor one = floats({1, 1, 1}, {1}), two = floats({1, 1, 2}, {1, 2}),
               long_and_empty = floats({large, 1, 0}, {});
  const auto refused = ContainsSubstring("over the limit");
  CHECK_THROWS_WITH(run("Tile", {one, integers({1, large, 1})}), refused);
  CHECK_THROWS_WITH(run("OneHot", {one, integers({large}), floats({2}, {0, 1})}), refused);
  CHECK_THROWS_WITH(run("ConvTranspose", {two, one}, {{"strides", Integers{(1U << 31U) - 1}}}),
                    refused);
  CHECK_THROWS_WITH(run("RNN", {long_and_empty, floats({1, 1, 0}, {}), one}), refused);
  CHECK_THROWS_WITH(run("Einsum", {long_and_empty}, {{"equation", "abc->a"}}), refused);
}

// The target aborts if a result is not as the type rule has said.
TEST_CASE("random calls of every operator are refused, or fit their types") {
  std::mt19937 random{3};
  std::array<std::uint8_t, 200> bytes{};
  int status = 0;
  for (int trial = 0; trial != scaled(30'000); ++trial) {
    for (std::uint8_t& byte : bytes)
      byte = random() % 2 == 0 && &byte != bytes.data() ? 0 : random() % 256;
    status |= LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  CHECK(status == 0);
}

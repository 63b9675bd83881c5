#include "tensor/helpers.hpp"

#include <array>
#include <limits>
#include <thread>

using namespace pleach;
using namespace pleach::tensor;
using namespace pleach::test;
using namespace std::string_literals;

namespace {

std::string npy(const std::string& dictionary, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(dictionary.size());
  return "\x93NUMPY"s + version + '\0' + length + dictionary + data;
}

std::string header(const std::string& type, const std::string& shape, bool fortran = false) {
  return "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }\n";
}

Tensor read(const std::string& contents) {
  const Scratch scratch;
  return read_npy(scratch.write("a.npy", contents));
}

}  // namespace

TEST_CASE("tensors are equal when their type, shape and bits are") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(floats({2}, {1, nan}) == floats({2}, {1, nan}));
  CHECK(floats({2}, {1, nan}).hash() == floats({2}, {1, nan}).hash());

  const std::vector<Tensor> distinct = {floats({}, {0.0F}),  floats({}, {-0.0F}),
                                        floats({1}, {0.0F}), Tensor::of<std::int32_t>({}, {0}),
                                        floats({0, 2}, {}),  floats({2, 0}, {})};
  for (const Tensor& a : distinct) {
    for (const Tensor& b : distinct) {
      CHECK((a == b) == (&a == &b));
      CHECK((a.hash() == b.hash()) == (&a == &b));
    }
  }
}

TEST_CASE("a reshaped tensor shares its elements, and hashes as one made in that shape") {
  const Tensor flat = floats({4}, {1, 2, 3, 4});
  const Tensor square = flat.reshaped({2, 2});
  CHECK(square.bytes().data() == flat.bytes().data());
  CHECK(square != flat);
  CHECK(square.hash() == floats({2, 2}, {1, 2, 3, 4}).hash());
  CHECK_THROWS_WITH(flat.reshaped({3}), "cannot reshape float32[4] to [3]");
}

TEST_CASE("threads that hash one tensor agree") {
  const Tensor shared = Random{1}.tensor({100'000});
  std::array<std::size_t, 4> hashes{};
  std::vector<std::thread> threads;
  for (std::size_t& hash : hashes) threads.emplace_back([&] { hash = shared.hash(); });
  for (std::thread& thread : threads) thread.join();
  for (const std::size_t hash : hashes) CHECK(hash == Random{1}.tensor({100'000}).hash());
}

TEST_CASE("a tensor refuses shapes and types that its elements do not have") {
  CHECK_THROWS_WITH(floats({3}, {1, 2}), "float32[3] needs 12 bytes, but the data has 8");
  CHECK_THROWS_WITH(floats({-1}, {}), ContainsSubstring("negative"));
  CHECK_THROWS_WITH(floats({1LL << 32, 1LL << 32}, {}), ContainsSubstring("too large"));
  CHECK_THROWS_WITH(floats({0, 1LL << 62}, {}), ContainsSubstring("too large"));
  CHECK_THROWS_WITH(floats(Shape(65, 1), {1}), ContainsSubstring("at most 64 axes"));
  CHECK_THROWS_WITH(floats({}, {1}).elements<double>(), ContainsSubstring("not float64"));
}

TEST_CASE("tensors and types print briefly") {
  Factory nodes;
  CHECK(to_text(floats({2}, {1, 2.5})) == "float32[2] {1.0, 2.5}");
  CHECK_THAT(to_text(Random{1}.tensor({1000, 1000})), ContainsSubstring(", ...}"));
  CHECK(to_string({ElementType::int64, {symbol(nodes, "N"), Unknown{}, 3}}) == "int64[N, ?, 3]");
  CHECK(to_string({.element = ElementType::boolean, .ranked = false}) == "bool[...]");
}

TEMPLATE_TEST_CASE("a .npy file gives back what was written", "", float, double, std::int32_t,
                   std::int64_t, std::uint8_t, bool) {
  const Scratch scratch;
  for (const Shape& shape : {Shape{}, Shape{0}, Shape{5}, Shape{2, 3, 4}, Shape(64, 1)}) {
    const Tensor value = Random{2}.tensor<TestType>(shape);
    write_npy(scratch / "a.npy", value);
    CHECK(read_npy(scratch / "a.npy") == value);
  }
  CHECK(scratch.count() == 1);
}

TEST_CASE("a .npy file is written as NumPy writes it") {
  const Scratch scratch;
  write_npy(scratch / "a.npy", Tensor::of<std::uint8_t>({2}, {'h', 'i'}));
  const std::string text = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }";
  CHECK(scratch.read("a.npy") == npy(text + std::string(117 - text.size(), ' ') + '\n', "hi"));
}

TEST_CASE(".npy files are read in any order, byte order and version") {
  const Tensor pair = Tensor::of<std::int32_t>({2}, {1, 258});
  for (const char version : {'\1', '\2', '\3'}) {
    CHECK(read(npy(header("<i4", "(2,)"), "\1\0\0\0\2\1\0\0"s, version)) == pair);
    CHECK(read(npy(header(">i4", "(2,)"), "\0\0\0\1\0\0\1\2"s, version)) == pair);
  }
  CHECK(read(npy(header("|u1", "(2, 3, 2)", true), "\0\6\2\10\4\12\1\7\3\11\5\13"s)) ==
        Tensor::of<std::uint8_t>({2, 3, 2}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
  CHECK(read(npy(R"({"shape":(2L,),"fortran_order":False,"descr":"|b1"})", "\0\7"s)) ==
        Tensor::of<bool>({2}, {false, true}));
}

TEST_CASE("a bad .npy file is refused with its name and the cause") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {"1, 2, 3", "not a .npy file"},
      {npy(header("<f4", "()"), "abcd", 4), "version 4"},
      {npy(header("<c8", "()"), "ab"), "\"<c8\" is not supported"},
      {npy("{'descr': [('a', '<f4')]}", ""), "structured"},
      {npy("{'descr': '<f4'}", "abcd"), "malformed"},
      {npy(header("<f4", "(99999999999999999999,)"), ""), "malformed"},
      {npy(header("<f4", "(-1,)"), ""), "negative"},
      {npy(header("<f4", "(1000000, 1000000)"), "abcd"), "but the data has 4"},
  }));
  CHECK_THROWS_WITH(read(contents), ContainsSubstring("a.npy: ") && ContainsSubstring(cause));
}

TEST_CASE("a .npy file that is cut short anywhere is refused") {
  const std::string whole = npy(header("<f4", "(2,)"), "abcdefgh");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(read(whole.substr(0, size)), Error);
  }
}

TEST_CASE("a write that fails leaves nothing behind") {
  const Scratch scratch;
  scratch.write("taken.npy/file", "kept");
  CHECK_THROWS_WITH(write_npy(scratch / "taken.npy", {}), ContainsSubstring("cannot write"));
  CHECK(scratch.count() == 1);
}

// How `run` and `compare` get models and inputs, and what `compare` finds.
#include "cli/shell.hpp"
#include "onnx/text.hpp"

#include <regex>

using namespace pleach::tensor;
using namespace pleach::test;

namespace {

struct Desk : Shell {
  void model(const std::string& file, const std::string& text) const {
    write(file, parsed(text).SerializeAsString());
  }
};

const std::string layers =
    R"((float[n, 2] x) => (float[n, 2] y) <float[2] w = {1, 2}, float[2] v = {3, 4}> {
  stem = Sigmoid (x)
  scaled = Mul (stem, w)
  shifted = Add (scaled, v)
  y = Sqrt (shifted)
})";

const std::string three_inputs =
    R"((float[n, ?] audio, int64 sr, int8[n] mask) => (float[n, ?] y, int64 rate, int8[n] same) {
  y = Identity (audio)
  rate = Identity (sr)
  same = Identity (mask)
})";

}  // namespace

TEST_CASE_METHOD(Desk, "compare names the first value that differs, whatever each file calls it") {
  model("a.onnx", layers);
  model("b.onnx", std::regex_replace(edited(layers, "{1, 2}", "{1, 2.5}"),
                                     std::regex{"\\b(x|stem|scaled|shifted|y)\\b"}, "$1_b"));
  save("x.npy", floats({1, 2}, {0, 0}));
  const Outcome outcome = pleach("compare a.onnx b.onnx -i x=x.npy");
  CHECK(outcome.status == 1);
  CHECK(
      outcome.out ==
      "first at \"scaled\" -> \"scaled_b\", from the Mul node that gives \"scaled_b\": float32[1, "
      "2], off by at most 0.25 among values up to 1; 1 of 2 elements beyond the tolerance\n"
      "output \"y\" -> \"y_b\": float32[1, 2], off by at most 0.0552 among values up to 2.24; 1 of "
      "2 elements beyond the tolerance\n"
      "the models differ in 3 of 4 values\n");
  CHECK(outcome.err == "a.onnx: computed 4 of 4 nodes\nb.onnx: computed 3 of 4 nodes\n");
  CHECK(pleach("compare a.onnx b.onnx --random 1 --dim n=3 --atol 0.5").status == 0);
  refuses("compare a.onnx b.onnx --random 1 --rtol -1", "--rtol");
}

TEST_CASE_METHOD(
    Desk, "compare sees through a fusion, either way round, and reports other shapes and outputs") {
  model("a.onnx",
        R"((float[1, 2] x) => (float[1, 2] y) <float[2, 2] w = {1, 2, 3, 4}, float[2] v = {3, 4}> {
    p = MatMul (x, w)  s = Add (p, v)  y = Sqrt (s) })");
  REQUIRE_THAT(pleach("optimize a.onnx -o b.onnx").out, EndsWith("3 -> 2\n"));
  CHECK_THAT(pleach("compare a.onnx b.onnx --random 1").out,
             EndsWith("the models agree in 2 values\n"));
  CHECK_THAT(pleach("compare b.onnx a.onnx --random 1").out,
             EndsWith("the models agree in 2 values\n"));

  model("c.onnx",
        "(float[1, 2] x) => (float[2, 1] y, float[1, 2] z) { y = Transpose (x)  z = Neg (x) }");
  const Outcome other = pleach("compare a.onnx c.onnx --random 1");
  CHECK(other.status == 1);
  CHECK_THAT(other.out, ContainsSubstring("float32[1, 2] -> float32[2, 1], another shape") &&
                            ContainsSubstring("output \"z\": only one model has it"));
}

TEST_CASE_METHOD(
    Desk, "compare is not misled by a name that has moved, an open size or a dropped output") {
  const std::string head = " x) => (float[2] y) <float step = {0.01}> { ";
  model("a.onnx",
        "(float[n]" + head + "l = Log (x)  t = Neg (l)  s = Sin (t)  r = Relu (s)  y = Exp (r) }");
  model("b.onnx", "(float[64]" + head +
                      "l = Log (x)  t = Neg (l)  r = Sin (t)  q = QuantizeLinear (r, step)  d = "
                      "DequantizeLinear (q, step)  y = Exp (d) }");
  CHECK(pleach("compare a.onnx b.onnx --random 1 --atol 0.02").status == 0);

  model("c.onnx", "(float[n]" + head + "l = Log (x)  t = Neg (l)  s = Sin (t)  y = Exp (s) }");
  CHECK_THAT(pleach("compare a.onnx c.onnx --random 1 --dim n=64").out,
             ContainsSubstring("it reads \"r\", which has no counterpart"));

  model("two.onnx", "(float[2] x) => (float[2] y, float[2] z) { y = Neg (x)  z = Exp (x) }");
  model("one.onnx", "(float[2] x) => (float[2] q) { q = Exp (x) }");
  CHECK_THAT(pleach("compare two.onnx one.onnx --random 1").out,
             StartsWith("output \"z\" -> \"q\": float32[2], the same\n"));
}

TEST_CASE_METHOD(Desk, "compare follows the layers of a quantised copy that has lost its Relus") {
  const std::string head =
      "(float[8, 2] x) => (float[8, 2] y) <float step = {0.02}, float[2, 2] w = {1, -1, -1, 1}> { ";
  const auto rounded = [](const std::string& name) {
    return name + "q = QuantizeLinear (" + name + ", step)  " + name + "d = DequantizeLinear (" +
           name + "q, step)  ";
  };
  model("a.onnx", head +
                      "g = Gemm (x, w)  r = Relu (g)  h = Gemm (r, w)  s = Relu (h)  "
                      "y = Gemm (s, w) }");
  model("b.onnx", head + "r = Gemm (x, w)  " + rounded("r") + "s = Gemm (rd, w)  " + rounded("s") +
                      "y = Gemm (sd, w) }");
  CHECK_THAT(pleach("compare a.onnx b.onnx --random 1 --atol 0.05").out,
             ContainsSubstring("the models agree in 3 values"));
}

TEST_CASE_METHOD(Desk, "run gives an inner value as one more output") {
  model("a.onnx", layers);
  save("x.npy", floats({1, 2}, {0, 0}));
  CHECK_THAT(pleach("run a.onnx -i x.npy --value scaled -o out").out,
             EndsWith("\nscaled = float32[1, 2] {0.5, 1.0}\n"));
  CHECK(load("out/scaled.npy") == floats({1, 2}, {0.5, 1}));
  refuses("run a.onnx -i x.npy --value other", "no value \"other\"");
}

TEST_CASE_METHOD(Desk,
                 "inputs may be drawn, be numbers or be cast, and all that are missing are named") {
  model("a.onnx", three_inputs);
  refuses(
      "run a.onnx",
      "the inputs \"audio\", float32[n, ?], \"sr\", int64[], and \"mask\", int8[n], have no value"
      "; give --input NAME=FILE, or --random SEED");
  const std::string drawn = "run a.onnx -i sr=16000 --dim n=2 --dim audio:1=3 --random ";
  const Outcome first = pleach(drawn + "1");
  CHECK_THAT(first.out, StartsWith("y = float32[2, 3] {0.") &&
                            ContainsSubstring("rate = int64[] {16000}\nsame = int8[2]"));
  CHECK(first.out == pleach(drawn + "1").out);
  CHECK(first.out != pleach(drawn + "2").out);
  refuses(drawn + "1 --dim batch=2",
          "no input that is drawn at random has an open dimension \"batch\"; the open ones are "
          "\"audio:1\", \"n\"");
  refuses(drawn + "1 --dim n", "is not like batch=2");
  refuses(drawn + "1 --dim =3", "is not like batch=2");
  refuses(drawn + "-1", "--random");
  refuses("run a.onnx --random 1 -i sr=0.5", "cannot hold that number");

  save("mask.npy", Tensor::of<double>({3}, {1, 2, 3}));
  refuses("run a.onnx --random 1 -i mask=mask.npy", "--cast converts it");
  CHECK_THAT(pleach("run a.onnx --random 1 -i mask=mask.npy --cast").out,
             StartsWith("y = float32[3, 1]") && EndsWith("int8[3] {1, 2, 3}\n"));
}

TEST_CASE_METHOD(Desk,
                 "a folder or a pipe is a model, and a file of another kind is told what it is") {
  std::filesystem::create_directory(*this / "folder");
  model("folder/model.onnx", layers);
  const std::string expected = pleach("run folder/model.onnx --random 1").out;
  CHECK_THAT(expected, StartsWith("y = "));
  CHECK(pleach("run folder --random 1").out == expected);
  CHECK(pleach("run /dev/stdin --random 1", "cat folder/model.onnx |").out == expected);

  write("a.gz", std::string{"\x1f\x8b\x08\0\0\0", 6});
  write("a.ort", std::string{"\x14\0\0\0ORTM\0\0", 10});
  write("a.npz", std::string{"PK\3\4\0\0x.npy", 11});
  refuses("show a.gz", "gzip file; unpack it");
  refuses("hash a.ort", "give the .onnx file");
  refuses("run folder -i a.npz", ".npz archive");
  refuses("compar a b", "did you mean compare?");
  refuses("help run", "there is no command \"help\"");
  refuses("folder", "the commands are run, check, compare");
}

// Debian's cases of bfloat16 hold their data as uint16.
TEST_CASE_METHOD(Desk, "each of ONNX's cases passes, or needs what Pleach says it lacks",
                 "[.every case]") {
  const std::string data = "/usr/share/libonnx-testdata/data";
  if (!std::filesystem::exists(data)) skip("there is no " + data);
  const std::regex excused{
      "unsupported operator|training mode|BFLOAT16|type (string|sequence|optional)"};
  std::istringstream lines{pleach("check " + data + "/node/* " + data + "/pytorch-*/*").out};
  int passed = 0;
  for (std::string line; std::getline(lines, line); passed += line.starts_with("PASS")) {
    CAPTURE(line);
    CHECK((!line.starts_with("FAIL") || std::regex_search(line, excused)));
  }
  CHECK(passed >= 940);
}

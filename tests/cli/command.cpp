#include "cli/progress.hpp"
#include "cli/shell.hpp"
#include "support/redis_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <limits>
#include <sstream>

using namespace pleach::tensor;
using namespace pleach::test;
using pleach::cli::Progress;
using namespace std::chrono_literals;
using namespace std::string_literals;

namespace {

// A pseudo-terminal of 20 columns.
struct Terminal {
  int screen = posix_openpt(O_RDWR | O_NOCTTY);
  int file = -1;

  Terminal() {
    REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
    file = open(ptsname(screen), O_WRONLY | O_NOCTTY);
    const winsize size{24, 20, 0, 0};
    REQUIRE(ioctl(file, TIOCSWINSZ, &size) == 0);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    close(file);
    close(screen);
  }

  void print(const std::string& text) const { REQUIRE(write(file, text.data(), text.size()) > 0); }

  // Waits for `end`, and returns what has come since the last call, up to there.
  std::string until(const std::string& end) {
    std::string text;
    pollfd waiting{screen, POLLIN, 0};
    for (char next = 0;
         !text.ends_with(end) && poll(&waiting, 1, 20'000) == 1 && read(screen, &next, 1) == 1;) {
      text += next;
    }
    return text;
  }
};

// y = relu(x) + b
Builder shifted(float bias, const std::string& x = "x", const std::string& b = "b") {
  return Builder{}
      .input(x, {2})
      .initializer(b, floats({}, {bias}))
      .node("Relu", {x}, {"positive"})
      .node("Add", {"positive", b}, {"y"})
      .output("y");
}

#ifdef PLEACH_TEST_REDIS
constexpr bool has_redis = true;
#else
constexpr bool has_redis = false;
#endif

const Tensor x = floats({2}, {-1, 2});

std::string existing_or_skip(const std::string& folder) {
  if (!std::filesystem::is_directory(folder)) skip("there is no " + folder);
  return folder;
}

std::string shared_or_skip() {
  const char* shared = std::getenv("PLEACH_SHARED");
  if (shared == nullptr) skip("PLEACH_SHARED is not set");
  return std::filesystem::absolute(existing_or_skip(shared));
}

}  // namespace

TEST_CASE_METHOD(Shell, "run reads .npy and .pb, writes .npy, and says what it computed") {
  save("m.onnx", shifted(10));
  save("x.npy", x);
  save("x.pb", x);
  const Outcome outcome = pleach(GENERATE("run m.onnx --input x=x.npy --output new/out",
                                          "run --input x.pb m.onnx --output new/out"));
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "y = float32[2] {10.0, 12.0}\n");
  CHECK_THAT(outcome.err, Matches(R"(m\.onnx: computed 2 of 2 nodes in \d+\.\d\d ms\n)"));
  CHECK(load("new/out/y.npy") == floats({2}, {10, 12}));
  CHECK(count("new/out") == 1);
}

TEST_CASE_METHOD(Shell, "models run together compute what they share once") {
  Builder renamed = shifted(10, "image", "bias");
  renamed.graph().clear_input();
  save("a.onnx", shifted(10));
  save("edited.onnx", shifted(20));
  save("renamed.onnx", renamed.input("image", {-1}).input("bias", {}));
  save("x.npy", x);
  const Outcome outcome = pleach("run a.onnx edited.onnx renamed.onnx --input x.npy --output out");
  CHECK_THAT(outcome.err, ContainsSubstring("a.onnx: computed 2 of 2") &&
                              ContainsSubstring("edited.onnx: computed 1 of 2") &&
                              ContainsSubstring("renamed.onnx: computed 0 of 2"));
  CHECK(load("out/1/y.npy") == floats({2}, {10, 12}));
  CHECK(load("out/2/y.npy") == floats({2}, {20, 22}));
  CHECK(load("out/3/y.npy") == floats({2}, {10, 12}));
}

TEST_CASE_METHOD(Shell, "--memory bounds what is kept for later models") {
  save("a.onnx", shifted(10));
  save("b.onnx", shifted(20));
  save("x.npy", x);
  const std::string run = "run a.onnx b.onnx --input x.npy --memory ";
  const Outcome none = pleach(run + "0");
  CHECK(none.out == "y = float32[2] {10.0, 12.0}\ny = float32[2] {20.0, 22.0}\n");
  CHECK_THAT(none.err, ContainsSubstring("a.onnx: computed 2 of 2") &&
                           ContainsSubstring("b.onnx: computed 2 of 2"));
  CHECK_THAT(pleach(run + "1KB").err, ContainsSubstring("b.onnx: computed 1 of 2"));
  for (const char* size : {"-1", "''", "lots", "1.5GB", "9zb", "99999999999GB"}) {
    refuses(run + size, "--memory");
  }
  refuses(run + "0 --cache c.db", "excludes");
}

TEST_CASE_METHOD(Shell, "--threads changes no result") {
  save("a.onnx", shifted(10));
  save("x.npy", x);
  const std::string run = "run a.onnx --input x.npy --threads ";
  const Outcome several = pleach(run + "3");
  CHECK(several.out == "y = float32[2] {10.0, 12.0}\n");
  CHECK_THAT(several.err, ContainsSubstring("computed 2 of 2"));
  for (const char* count : {"0", "-1", "many", "1025"}) {
    refuses(run + count, "--threads");
  }
  refuses(run + "2 --cache c.db", "excludes");
}

TEST_CASE_METHOD(Shell, "--max-result sets the limit on a result") {
  save("m.onnx", shifted(10));
  save("x.npy", x);
  const std::string run = GENERATE("run m.onnx -i x.npy"s, "run m.onnx -i x.npy --cache c.db"s);
  CHECK(pleach(run + " --max-result 8").status == 0);
  refuses(run + " --max-result 7", "over the limit of 7 bytes; raise it with --max-result");

  save("case/model.onnx", shifted(10));
  save("case/test_data_set_0/input_0.pb", x);
  save("case/test_data_set_0/output_0.pb", floats({2}, {10, 12}));
  CHECK(pleach("check case --max-result 1kib").status == 0);
  CHECK_THAT(pleach("check case --max-result 7").out, ContainsSubstring("limit of 7 bytes"));
}

TEST_CASE_METHOD(Shell, "--max-result limits a sparse tensor wherever it is made dense") {
  const std::string place = GENERATE("initializer"s, "default"s, "attribute"s);
  const auto sparse_model = [&](std::int64_t size) {
    onnx::SparseTensorProto sparse;
    *sparse.mutable_values() = to_proto(floats({1}, {7}), "y");
    *sparse.mutable_indices() = to_proto(integers({2}));
    sparse.add_dims(size);
    Builder model = Builder{}.output("y");
    if (place == "default") model.input("y", {size});
    if (place == "attribute") {
      model.node("Constant", {}, {"y"});
      onnx::AttributeProto& value = *model.graph().mutable_node(0)->add_attribute();
      value.set_name("sparse_value");
      value.set_type(onnx::AttributeProto::SPARSE_TENSOR);
      *value.mutable_sparse_tensor() = sparse;
    } else {
      *model.graph().add_sparse_initializer() = sparse;
    }
    return model;
  };
  save("case/model.onnx", sparse_model(3));
  save("case/test_data_set_0/output_0.pb", floats({3}, {0, 0, 7}));
  CHECK(pleach("check case --max-result 12").status == 0);
  CHECK_THAT(pleach("check case --max-result 11").out, ContainsSubstring("11 bytes when dense"));
  CHECK(pleach("run case/model.onnx --max-result 12").status == 0);
  refuses("run case/model.onnx --max-result 11", "11 bytes when dense");

  save("huge.onnx", sparse_model(1'000'000'000'000));
  refuses("run huge.onnx", "when dense; raise it with --max-result");
}

TEST_CASE_METHOD(Terminal, "progress fits its terminal, and is erased before other output") {
  {
    Progress progress{"reading", file, 0ms};
    CHECK(until("reading") == "reading");
    progress.update(3, 10);
    CHECK(until("3/10") == "\r       \rreading: 3/10");
    progress.interrupt([&] { print("result;"); });
    CHECK(until(";") == "\r             \rresult;");
    progress.start("a label that is too long for the line");
    CHECK_THAT(until("line"), EndsWith("o long for the line") && !ContainsSubstring("too"));
  }
  print(";");
  CHECK(until(";") == '\r' + std::string(19, ' ') + "\r;");
}

TEST_CASE_METHOD(Terminal, "a short job shows no progress, nor does any job in a pipe") {
  Progress{"short", file, 1h}.update(1, 2);
  print(";");
  CHECK(until(";") == ";");

  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  {
    const Progress piped{"piped", ends[1], 0ms};
    std::this_thread::sleep_for(50ms);
  }
  close(ends[1]);
  char next = 0;
  CHECK(read(ends[0], &next, 1) == 0);
  close(ends[0]);
}

TEST_CASE_METHOD(Shell, "a default belongs to its own model, and an input overrides it") {
  save("one.onnx", shifted(1).input("b", {}));
  save("two.onnx", shifted(2).input("b", {}));
  save("fixed.onnx", shifted(3));
  save("x.npy", x);
  save("b.npy", floats({}, {9}));
  pleach("run one.onnx two.onnx --input x=x.npy --output out");
  CHECK(load("out/1/y.npy") == floats({2}, {1, 3}));
  CHECK(load("out/2/y.npy") == floats({2}, {2, 4}));

  pleach("run one.onnx fixed.onnx --input x=x.npy --input b=b.npy --output out");
  CHECK(load("out/1/y.npy") == floats({2}, {9, 11}));
  CHECK(load("out/2/y.npy") == floats({2}, {3, 5}));

  Builder needy = shifted(0).input("b", {});
  needy.graph().clear_initializer();
  save("needy.onnx", needy);
  refuses("run one.onnx needy.onnx --input x=x.npy", "needy.onnx: the input \"b\"");
  refuses("run needy.onnx --input x.npy", "say which input");
}

TEST_CASE_METHOD(Shell, "names and paths may hold an equals sign") {
  save("m.onnx", shifted(0, "a=b"));
  save("seed=1.npy", x);
  CHECK(pleach("run m.onnx --input a=b=seed=1.npy").status == 0);
  CHECK(pleach("run m.onnx --input seed=1.npy").status == 0);
}

TEST_CASE_METHOD(Shell, "an output's name stays inside the folder and off the terminal") {
  Builder model = Builder{}.input("x", {2});
  for (const std::string& name : {"../up"s, "/50%"s, ".."s, "a\0b"s, "\x1b[2J"s, "結果"s}) {
    model.node("Relu", {"x"}, {name}).output(name);
  }
  save("m.onnx", model);
  save("x.npy", x);
  const Outcome outcome = pleach("run m.onnx --input x.npy --output out");
  CHECK(outcome.out.find('\x1b') == std::string::npos);
  CHECK(count("out") == 6);
  for (const std::string name : {"..%2Fup", "%2F50%25", "..", "a%00b", "結果"}) {
    CHECK(load("out/" + name + ".npy") == floats({2}, {0, 2}));
  }
}

TEST_CASE_METHOD(Shell, "run gives status 2 and one line that names the file and the cause") {
  save("m.onnx", shifted(0));
  save("odd.onnx", shifted(0).node("Det", {"x"}, {"t"}).node("Bad\n\x1b", {"x"}, {"u"}));
  save("clash.onnx", Builder{}
                         .input("x", {2})
                         .initializer("w", floats({3}, {1, 2, 3}))
                         .node("Add", {"x", "w"}, {"y"})
                         .output("y"));
  write("text.onnx", "no model\n");
  save("x.npy", x);
  save("long.npy", floats({3}, {1, 2, 3}));
  save("whole.npy", integers({1, 2}));

  refuses("run odd.onnx --input x.npy", "odd.onnx: unsupported operators: Bad\\n\\x1b, Det");
  refuses("run m.onnx text.onnx --input x.npy", "text.onnx: not an ONNX model");
  refuses("run absent.onnx", "absent.onnx: cannot read");
  refuses("run clash.onnx --input x.npy", "clash.onnx: Add(float32[2], float32[3])");
  refuses("run m.onnx --input long.npy", "wrong shape: it must be float32[2], not float32[3]");
  refuses("run m.onnx --input whole.npy", "wrong element type");
  refuses("run m.onnx", "m.onnx: the input \"x\", float32[2], has no value");
  refuses("run m.onnx --input z=x.npy", "no input \"z\"; it needs \"x\"");
  refuses("run m.onnx --input x=x.npy --input x.npy", "given twice");
  refuses("run m.onnx --input x=absent.npy", "absent.npy: cannot read");
  refuses("run m.onnx --input x.npy --output x.npy", "x.npy: cannot make the folder");
}

TEST_CASE_METHOD(Shell, "run --cache says whether it hit, and cache manages the store") {
  save("m.onnx", shifted(10));
  save("renamed.onnx", shifted(10, "image", "bias"));
  save("edited.onnx", shifted(20).input("b", {}));
  save("x.npy", x);
  std::optional<RedisServer> server;
  const std::string store = GENERATE(false, has_redis) ? server.emplace().url() : "new/cache.db";
  const auto run = [&](const std::string& model) {
    return pleach("run " + model + " --input x.npy --output out --cache " + store).err;
  };
  CHECK_THAT(run("m.onnx"), Matches("m.onnx: cache miss\nm.onnx: computed 2 of 2 nodes.*\n"));
  CHECK_THAT(run("renamed.onnx"), ContainsSubstring("renamed.onnx: cache hit\n"));
  CHECK(load("out/y.npy") == floats({2}, {10, 12}));
  CHECK_THAT(run("edited.onnx"), ContainsSubstring("cache miss"));
  CHECK(load("out/y.npy") == floats({2}, {20, 22}));

  CHECK_THAT(pleach("cache stats " + store).out, Matches("entries: 2\nbytes: [1-9]\\d+\n"));
  CHECK(pleach("cache clear " + store).status == 0);
  CHECK(pleach("cache stats " + store).out == "entries: 0\nbytes: 0\n");
  CHECK_THAT(run("m.onnx"), ContainsSubstring("cache miss"));
}

TEST_CASE_METHOD(Shell, "a cache that is unusable costs a warning, and is left as it was") {
  save("m.onnx", shifted(10));
  save("x.npy", x);
  write("notes.txt", std::string(5000, 'n'));
  const Outcome outcome = pleach("run m.onnx --input x.npy --cache notes.txt");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "y = float32[2] {10.0, 12.0}\n");
  CHECK_THAT(outcome.err, Matches(".*notes.txt.*\nm.onnx: cache miss\n.*computed.*\n"));
  refuses("cache clear notes.txt", "notes.txt");
  refuses("cache stats absent.db", "absent.db");
  CHECK(read("notes.txt") == std::string(5000, 'n'));
  for (const char* slip :
       {"cache stats a.db redis://:secret@host", "run m.onnx redis://:secret@host",
        "cache stats redis//:secret@host", "cache stats a.db default:secret@host:6379"}) {
    CHECK_THAT(pleach(slip).err, ContainsSubstring("pleach: ") && !ContainsSubstring("secret"));
  }
}

TEST_CASE_METHOD(Shell, "a command line that makes no sense is an error, and help is not") {
  refuses("", "subcommand");
  refuses("frobnicate", "frobnicate");
  refuses("run", "MODEL");
  refuses("check . --rtol -1", "not negative");
  const Outcome help = pleach("run --help");
  CHECK(help.status == 0);
  CHECK_THAT(help.out, ContainsSubstring("--input"));
}

TEST_CASE_METHOD(Shell, "check runs every data set, and counts folders") {
  for (const std::string folder : {"good", "bad"}) {
    save(folder + "/model.onnx", shifted(1).input("b", {}));
    save(folder + "/test_data_set_0/input_0.pb", x, "not its name");
    save(folder + "/test_data_set_0/output_0.pb", floats({2}, {1, 3}));
    save(folder + "/test_data_set_1/input_0.pb", x);
    save(folder + "/test_data_set_1/input_1.pb", floats({}, {5}), "b");
    save(folder + "/test_data_set_1/output_0.pb", floats({2}, {5, 7}));
  }
  save("bad/test_data_set_0/output_0.pb", floats({2}, {1, 4}));
  save("bad/test_data_set_1/output_0.pb", floats({1, 2}, {5, 7}));
  save("bad/test_data_set_2/input_0.pb", x);
  save("bare/model.onnx", shifted(1));

  const Outcome good = pleach("check good");
  CHECK(good.status == 0);
  CHECK(good.out == "PASS good: 2 data sets\n1 passed, 0 failed\n");

  const Outcome all = pleach("check bad absent bare good");
  CHECK(all.status == 1);
  CHECK_THAT(all.out, ContainsSubstring("set_0: the output \"y\" differs in 1 of 2 elements; "
                                        "element 1 is 3.0, not 4.0"));
  CHECK_THAT(all.out,
             ContainsSubstring("set_1: the output \"y\" is float32[2], not float32[1, 2]"));
  CHECK_THAT(all.out, ContainsSubstring("set_2: the model has 1 output, but the data set has 0"));
  CHECK_THAT(all.out, ContainsSubstring("bare: there is no test_data_set_"));
  CHECK_THAT(all.out, EndsWith("\n1 passed, 3 failed\n"));
}

TEST_CASE_METHOD(Shell,
                 "check allows a tolerance, and matches a NaN or an infinity only to itself") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const float infinity = std::numeric_limits<float>::infinity();
  save("t/model.onnx", Builder{}.input("x", {}).output("x"));
  const auto matches = [&](float actual, float expected, const std::string& options = "") {
    save("t/test_data_set_0/input_0.pb", floats({}, {actual}));
    save("t/test_data_set_0/output_0.pb", floats({}, {expected}));
    return pleach("check t " + options).status == 0;
  };
  CHECK(matches(1000.5, 1000));
  CHECK(matches(0.00005F, 0));
  CHECK(matches(nan, nan));
  CHECK(matches(infinity, infinity));
  CHECK(matches(1002, 1000, "--rtol 0.01"));
  CHECK(matches(1002, 1000, "--atol 2"));
  CHECK_FALSE(matches(1002, 1000));
  CHECK_FALSE(matches(nan, 1));
  CHECK_FALSE(matches(1, nan));
  CHECK_FALSE(matches(1, infinity));
  CHECK_FALSE(matches(-infinity, infinity));
}

TEST_CASE_METHOD(Shell, "show prints a model with its inferred types") {
  save("m.onnx", Builder{}
                     .input("x 1", {-1, 4})
                     .initializer("b", floats({2}, {1, 2}))
                     .node("Split", {"x 1"}, {"left", "right"})
                     .with("axis", 1)
                     .node("Mul", {"right", "b"}, {"y"})
                     .output("y"));
  CHECK(pleach("show m.onnx").out ==
        "IR version: 8\n"
        "opsets: ai.onnx 13\n"
        "operators: 1 Mul, 1 Split\n"
        "size: 2 nodes, 8 bytes in 1 weight\n\n"
        "input \"x 1\" : float32[batch, 4]\n"
        "b = float32[2] {1.0, 2.0}\n"
        "left, right = Split(\"x 1\") {axis: 1} : float32[batch, 2], float32[batch, 2]\n"
        "y = Mul(right, b) : float32[batch, 2]\n"
        "output y : float32[batch, 2]\n");
  CHECK_THAT(pleach("show m.onnx --format dot").out,
             ContainsSubstring("digraph") && ContainsSubstring("float32[batch, 2]"));

  save("bad.onnx",
       Builder{}.input("a", {2}).input("b", {3}).node("Add", {"a", "b"}, {"y"}).output("y"));
  refuses("show bad.onnx", "Add node that gives \"y\": ");
  CHECK_THAT(pleach("show bad.onnx").out,
             ContainsSubstring("y = Add(a, b) : ?  <- type error: ") && EndsWith("output y : ?\n"));
  refuses("show absent.onnx", "absent.onnx");
  refuses("show m.onnx --format svg", "svg");
}

TEST_CASE_METHOD(Shell, "hash and diff agree on which models are the same") {
  save("a.onnx", shifted(1));
  save("renamed.onnx", shifted(1, "image", "bias"));
  save("edited.onnx", shifted(3, "x", "bias"));
  const auto digest = [&](const std::string& arguments) {
    return pleach("hash " + arguments).out.substr(0, 64);
  };
  CHECK(pleach("hash a.onnx renamed.onnx").out ==
        digest("a.onnx") + "  a.onnx\n" + digest("a.onnx") + "  renamed.onnx\n");
  CHECK(digest("edited.onnx") != digest("a.onnx"));
  CHECK(digest("edited.onnx --no-weights") == digest("a.onnx --no-weights"));
  for (const int bias : {1, 2}) {
    const Tensor quantized = Tensor::of<std::uint8_t>({}, {static_cast<std::uint8_t>(bias)});
    save(std::to_string(bias) + ".onnx", shifted(1).initializer("q", quantized));
  }
  CHECK(digest("1.onnx --no-weights") != digest("2.onnx --no-weights"));
  CHECK(digest("1.onnx --architecture") == digest("2.onnx --architecture"));
  CHECK(digest("1.onnx --architecture") != digest("a.onnx --architecture"));

  const Outcome same = pleach("diff a.onnx renamed.onnx");
  CHECK(same.status == 0);
  CHECK_THAT(same.out, ContainsSubstring("image"));
  const Outcome different = pleach("diff a.onnx edited.onnx --json");
  CHECK(different.status == 1);
  CHECK_THAT(different.out, ContainsSubstring(R"("equal": false)") &&
                                ContainsSubstring(R"("a": "b", "b": "bias")"));
  const Outcome near = pleach("diff a.onnx edited.onnx --atol 2");
  CHECK(near.status == 0);
  CHECK_THAT(near.out, ContainsSubstring("1 weight within the tolerance"));
  CHECK(pleach("diff a.onnx edited.onnx --atol 1.5").status == 1);
  refuses("diff a.onnx edited.onnx --atol -1", "tolerance");
  refuses("diff a.onnx absent.onnx", "absent.onnx");
  refuses("hash absent.onnx", "absent.onnx");
}

TEST_CASE_METHOD(Shell, "optimize says what changed, and replaces its output only on success") {
  save("m.onnx", shifted(1).node("Neg", {"x"}, {"dead"}));
  CHECK(pleach("optimize m.onnx -o m.onnx").out == "dead nodes removed: 1\nnodes: 3 -> 2\n");
  const std::string optimized = read("m.onnx");
  CHECK(pleach("optimize m.onnx -o m.onnx --exact").out == "nothing changed\nnodes: 2 -> 2\n");
  write("cut.onnx", optimized.substr(0, optimized.size() / 2));
  refuses("optimize cut.onnx -o m.onnx", "cut.onnx");
  refuses("optimize m.onnx -o absent/m.onnx", "absent/m.onnx");
  CHECK(read("m.onnx") == optimized);

  save("default.onnx", shifted(1).input("b", {}));
  CHECK_THAT(pleach("optimize default.onnx -o m.onnx --freeze-initializers").out,
             ContainsSubstring("initializers frozen: 1"));
}

TEST_CASE_METHOD(Shell, "real models differ by just their known edits", "[.models]") {
  std::filesystem::create_symlink(existing_or_skip(shared_or_skip() + "/models"), *this / "m");
  const auto summary = [&](const std::string& a, const std::string& b) {
    return pleach("diff m/" + a + "/model.onnx m/" + b + ".onnx").out;
  };
  CHECK(pleach("diff m/vespa_transformer/model.onnx m/vespa_transformer/scrambled.onnx").status ==
        0);
  CHECK_THAT(summary("ultraface_rfb320", "ultraface_rfb320/one_weight_edited"),
             ContainsSubstring("base_net.3.0.weight") && EndsWith(" 1 cause\n"));
  CHECK_THAT(summary("magika_v3_2", "magika_v3_3/model"), EndsWith(" 10 causes\n"));
}

TEST_CASE_METHOD(Shell, "mnist8 passes, and an edit to its last bias costs one node", "[.mnist8]") {
  std::filesystem::create_symlink(existing_or_skip(shared_or_skip() + "/models/mnist8"),
                                  *this / "m");
  CHECK(pleach("check m").out == "PASS m: 4 data sets\n1 passed, 0 failed\n");

  const std::string run = "run m/model.onnx --input m/test_data_set_0/input_0.pb";
  CHECK(pleach(run + " --cache c.db").out == pleach(run).out);

  const Outcome outcome = pleach(
      "run m/model.onnx m/last_bias_edited.onnx m/scrambled.onnx "
      "--input m/test_data_set_0/input_0.pb");
  CHECK_THAT(outcome.err, ContainsSubstring("model.onnx: computed 12 of 12") &&
                              ContainsSubstring("edited.onnx: computed 1 of 12") &&
                              ContainsSubstring("scrambled.onnx: computed 0 of 12"));
}

TEST_CASE_METHOD(Shell, "every listed case of ONNX's own passes", "[.conformance]") {
  std::ifstream list{shared_or_skip() + "/onnx-cases.txt"};
  if (!list) skip("there is no list of cases");
  std::filesystem::create_symlink(existing_or_skip("/usr/share/libonnx-testdata/data"),
                                  *this / "data");
  std::vector<std::string> folders;
  for (std::string name; list >> name;) folders.push_back("data/" + name);
  passes(folders);
}

TEST_CASE_METHOD(Shell, "every real model and every trap that has data passes", "[.models]") {
  std::vector<std::string> folders;
  for (const char* group : {"/models", "/traps"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator{existing_or_skip(shared_or_skip() + group)}) {
      if (is_directory(entry.path() / "test_data_set_0")) folders.push_back(entry.path());
    }
  }
  passes(folders);
}

// Running real models, from nothing and after an edit, beside ONNX Runtime.
#include <pleach/onnx.hpp>

#include "../tests/support/scratch.hpp"
#include "harness.hpp"
#include "seeded_model.hpp"

#include <algorithm>
#include <memory>
#include <optional>

namespace inference {

using pleach::onnx::Evaluation;
using pleach::onnx::Runner;
using pleach::tensor::Tensor;

// The build gives the path of peers/onnxruntime.cpp's program, if it could make it.
#ifdef ONNXRUNTIME_PEER
const std::string peer = ONNXRUNTIME_PEER;
#else
const std::string peer;
#endif

std::string text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

onnx::TensorProto& last_bias(onnx::GraphProto& graph) {
  const auto node = std::find_if(graph.node().rbegin(), graph.node().rend(), [](const auto& each) {
    return each.op_type() == "Conv" || each.op_type() == "Gemm";
  });
  bench::require(node != graph.node().rend() && node->input_size() == 3, "the model has a bias");
  auto& all = *graph.mutable_initializer();
  const auto bias = std::find_if(all.begin(), all.end(),
                                 [&](const auto& each) { return each.name() == node->input(2); });
  bench::require(bias != all.end(), "the last bias is an initializer");
  return *bias;
}

// A frozen file does not list its initializers as inputs, as ONNX Runtime advises. They are then
// constants, so each side may fuse nodes as it loads the model.
enum class Form : std::uint8_t { published, frozen };

void freeze(onnx::GraphProto& graph) {
  const auto has_initializer = [&](const onnx::ValueInfoProto& input) {
    return std::any_of(graph.initializer().begin(), graph.initializer().end(),
                       [&](const auto& each) { return each.name() == input.name(); });
  };
  auto& inputs = *graph.mutable_input();
  inputs.erase(std::remove_if(inputs.begin(), inputs.end(), has_initializer), inputs.end());
}

// A model's files, before and after the bias of its last Conv or Gemm is replaced.
struct Subject {
  Subject(const std::string& folder, Form form)
      : form{form}, input{folder + "test_data_set_0/input_0.pb"} {
    auto model = bench::with_weights(bench::parsed(bench::contents_of(folder + "model.onnx")));
    if (form == Form::frozen) freeze(*model.mutable_graph());
    original = files.write("original.onnx", model.SerializeAsString());
    onnx::TensorProto& edit = last_bias(*model.mutable_graph());
    std::minstd_rand random{2};
    bias_name = edit.name();
    bias = bench::seeded_weights({edit.dims(0)}, random);
    edit.clear_float_data();
    edit.set_raw_data(text_of(std::as_bytes(std::span{bias})));
    edited = files.write("edited.onnx", model.SerializeAsString());
    files.write("input", text_of(pleach::onnx::read_tensor(input).value.bytes()));
  }

  pleach::onnx::Model load(pleach::Factory& nodes) const {
    if (form == Form::published) return pleach::onnx::read_model(nodes, original);
    return to_model(nodes, optimize(pleach::onnx::read_document(original)).document);
  }

  Form form;
  pleach::test::Scratch files;
  std::string input, original, edited, bias_name;
  std::vector<float> bias;
};

// A model that is read and has not run, and an input that is not hashed yet.
struct Loaded {
  explicit Loaded(const Subject& subject) : model{subject.load(nodes)} {
    for (const auto& input : model.function->inputs) {
      if (!input->fallback) feeds[input->name] = pleach::onnx::read_tensor(subject.input).value;
    }
  }

  Evaluation run(const pleach::onnx::Model& which) {
    if (!runner) runner.emplace(nodes);
    return runner->run(which, feeds);
  }

  Evaluation run_edited(const Subject& subject) {
    const Tensor bias = Tensor::of<float>({std::ssize(subject.bias)}, subject.bias);
    return run(with_initializer(model, subject.bias_name, bias));
  }

  pleach::Factory nodes;
  pleach::onnx::Model model;
  pleach::onnx::Feeds feeds;
  std::optional<Runner> runner;
};

// Whether outputs are within 0.1% of the peer's, which lie one after another. The absolute margin
// is far below a thousandth, the mean of ResNet's probabilities.
bool agree(const Evaluation& ours, const std::string& theirs) {
  std::vector<float> all;
  for (const Tensor& output : ours.outputs) {
    all.insert(all.end(), output.elements<float>().begin(), output.elements<float>().end());
  }
  std::vector<float> expected(theirs.size() / sizeof(float));
  theirs.copy(reinterpret_cast<char*>(expected.data()), theirs.size());
  return std::equal(all.begin(), all.end(), expected.begin(), expected.end(), [](float a, float b) {
    return std::abs(a - b) <= 1e-5F + 1e-3F * std::abs(b);
  });
}

void run_cold(bench::Trial& trial, const Subject& subject) {
  Loaded loaded{subject};
  trial.time(1, [&] { benchmark::DoNotOptimize(loaded.run(loaded.model)); });
}

void run_after_edit(bench::Trial& trial, const Subject& subject) {
  Loaded loaded{subject};
  const Evaluation before = loaded.run(loaded.model);
  Evaluation after;
  trial.time(1, [&] { after = loaded.run_edited(subject); });
  bench::require(after.outputs != before.outputs, "the edit changes an output");
}

// Returns the outputs.
std::string run_peer(bench::Trial& trial, const Subject& subject, const std::string& session,
                     const std::string& model) {
  const std::string seconds =
      bench::output_of({peer, session, model, subject.files / "input", subject.files / "output"});
  trial.took(1, std::chrono::duration<double>{std::stod(seconds)});
  return subject.files.read("output");
}

void run_ready_session(bench::Trial& trial, const Subject& subject) {
  const std::string theirs = run_peer(trial, subject, "ready", subject.original);
  Loaded loaded{subject};
  bench::require(agree(loaded.run(loaded.model), theirs), "ONNX Runtime agrees");
}

void run_new_session(bench::Trial& trial, const Subject& subject) {
  const std::string theirs = run_peer(trial, subject, "new", subject.edited);
  Loaded loaded{subject};
  bench::require(!agree(loaded.run(loaded.model), theirs), "the edit is more than rounding");
  bench::require(agree(loaded.run_edited(subject), theirs), "ONNX Runtime agrees after the edit");
}

void add_model(const std::string& title, const std::string& folder_name, Form form,
               double edit_target) {
  const std::string folder = "../shared/models/" + folder_name + '/';
  const std::string prefix = "inference/" + folder_name + (form == Form::frozen ? "_frozen/" : "/");
  const auto subject = std::make_shared<std::optional<Subject>>();
  const auto add = [&](const std::string& name, auto body, bool needs_peer) {
    if (!std::filesystem::exists(folder)) return bench::skip(prefix + name, folder + " is missing");
    if (needs_peer && peer.empty())
      return bench::skip(prefix + name, "ONNX Runtime is not installed");
    bench::add(prefix + name, [=](bench::Trial& trial) {
      body(trial, *subject ? **subject : subject->emplace(folder, form));
    });
  };
  add("cold/pleach", run_cold, false);
  add("cold/onnxruntime", run_ready_session, true);
  add("edit/pleach", run_after_edit, false);
  add("edit/onnxruntime", run_new_session, true);
  bench::report(title + ", new engine: times a ready ONNX Runtime session", "ns",
                prefix + "cold/pleach", prefix + "cold/onnxruntime", {.at_most = 2});
  bench::report(title + ", last bias replaced: times as fast as a new session", "ns",
                prefix + "edit/onnxruntime", prefix + "edit/pleach", {.at_least = edit_target});
}

const bench::Suite suite{[] {
  add_model("ResNet-50", "light_resnet50", Form::published, 50);
  add_model("ultraface as published", "ultraface_rfb320", Form::published, 25);
  add_model("ultraface frozen, both optimised", "ultraface_rfb320", Form::frozen, 25);
}};

}  // namespace inference

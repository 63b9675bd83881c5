// Hashing, comparing and optimising ONNX files, beside the least that any tool must do with them.
#include <pleach/onnx.hpp>

#include "../tests/support/scratch.hpp"
#include "harness.hpp"
#include "seeded_model.hpp"

#include <onnx/onnx_pb.h>
#include <openssl/sha.h>

namespace models {

using bench::with_weights;
using onnx::ModelProto;
using pleach::onnx::read_document;

const std::string light_resnet = "../shared/models/light_resnet50/model.onnx";
const std::string light_densenet = "../shared/models/light_densenet121/";

const pleach::test::Scratch& scratch() {
  static const pleach::test::Scratch folder;
  return folder;
}

ModelProto parsed_and_digested(const std::string& file) {
  const std::string bytes = bench::contents_of(file);
  ModelProto model = bench::parsed(bytes);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  benchmark::DoNotOptimize(digest);
  return model;
}

// ResNet-50, and the same with one element changed.
const std::pair<std::string, std::string>& resnets() {
  static const auto files = [] {
    ModelProto model = with_weights(parsed_and_digested(light_resnet));
    std::string first = scratch().write("resnet.onnx", model.SerializeAsString());
    model.mutable_graph()->mutable_initializer()->rbegin()->mutable_raw_data()->front() ^= 1;
    return std::pair{first, scratch().write("edited.onnx", model.SerializeAsString())};
  }();
  return files;
}

// Blocks of a bias, a Relu, an Identity and a residual Add, perhaps with a Neg near the input.
std::string chain(int count, bool with_insertion) {
  const std::string name = std::to_string(count) + (with_insertion ? "+.onnx" : ".onnx");
  if (std::filesystem::exists(scratch() / name)) return scratch() / name;
  ModelProto model;
  model.set_ir_version(8);
  model.add_opset_import()->set_version(13);
  onnx::GraphProto& graph = *model.mutable_graph();
  onnx::ValueInfoProto& input = *graph.add_input();
  input.set_name("x");
  input.mutable_type()->mutable_tensor_type()->set_elem_type(onnx::TensorProto::FLOAT);
  input.mutable_type()->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_param("N");
  const auto add = [&](const char* type, const std::vector<std::string>& inputs) {
    onnx::NodeProto& node = *graph.add_node();
    node.set_op_type(type);
    for (const std::string& each : inputs) node.add_input(each);
    node.add_output('v' + std::to_string(graph.node_size()));
    return node.output(0);
  };
  std::string last = "x";
  for (int block = 0; block < count / 4; ++block) {
    onnx::TensorProto& bias = *graph.add_initializer();
    bias.set_name('b' + std::to_string(block));
    bias.set_data_type(onnx::TensorProto::FLOAT);
    bias.add_float_data(static_cast<float>(block + 1));
    if (with_insertion && block == 1) last = add("Neg", {last});
    last = add("Add", {add("Identity", {add("Relu", {add("Add", {last, bias.name()})})}), last});
  }
  graph.add_output()->set_name(last);
  return scratch().write(name, model.SerializeAsString());
}

using Files = std::pair<std::string, std::string>;
using Job = void (*)(const Files&);

void hash_first(const Files& files) { benchmark::DoNotOptimize(hash(read_document(files.first))); }

void diff_both(const Files& files) {
  const auto found = diff(read_document(files.first), read_document(files.second));
  bench::require(found.causes.size() == 1, "the diff has one cause");
}

void optimize_first(const Files& files) {
  const auto result = optimize(read_document(files.first));
  bench::require(result.nodes_after < result.nodes_before, "the model shrinks");
  write_document(scratch() / "out.onnx", result.document);
}

void add_job(const std::string& name, Job job, Job least) {
  const auto add = [&](const std::string& suffix, Job work, auto files) {
    bench::add(name + suffix, [=](bench::Trial& trial) {
      const Files ready = files();
      std::filesystem::remove(scratch() / "out.onnx");
      trial.time(1, [&] { work(ready); });
    });
  };
  add("/small", job, [] { return Files{chain(10'000, false), chain(10'000, true)}; });
  add("/large", job, [] { return Files{chain(100'000, false), chain(100'000, true)}; });
  bench::report(name + ": time for ten times the nodes", "ns", name + "/large", name + "/small",
                {.at_most = 15});
  if (std::filesystem::exists(light_resnet)) {
    add("/resnet", job, resnets);
    add("/resnet/least", least, resnets);
  } else {
    bench::skip(name + "/resnet", "no " + light_resnet);
  }
  bench::report(name + ": ResNet-50, times the least work", "ns", name + "/resnet",
                name + "/resnet/least", {.at_most = 3});
}

// Its weights are made by fills, so a run holds only those in use, beside its activations.
void run_densenet(bench::Trial& trial) {
  std::size_t weights = 0;
  const ModelProto filled = with_weights(parsed_and_digested(light_densenet + "model.onnx"));
  for (const auto& each : filled.graph().initializer()) weights += each.raw_data().size();

  const bench::PeakMemory peak;
  pleach::Factory nodes;
  const auto model = pleach::onnx::read_model(nodes, light_densenet + "model.onnx");
  const pleach::onnx::Feeds feeds{
      {model.function->inputs.front()->name,
       pleach::onnx::read_tensor(light_densenet + "test_data_set_0/input_0.pb").value}};
  std::size_t computed = 0;
  trial.time(1, [&] {
    computed = pleach::onnx::Runner{nodes, {.budget = 0}}.run(model, feeds).computed;
  });
  trial.weigh(peak.bytes(), weights);
  bench::require(computed == pleach::onnx::Runner{nodes}.run(model, feeds).computed,
                 "no node runs twice");
}

const bench::Suite suite{[] {
  if (std::filesystem::exists(light_densenet)) {
    bench::add("onnx/densenet", run_densenet);
  } else {
    bench::skip("onnx/densenet", "no " + light_densenet);
  }
  bench::report("DenseNet-121 at a budget of 0: peak memory, times its weights", "bytes",
                "onnx/densenet", "", {.at_most = 1.5});
  add_job("onnx/hash", hash_first, [](const Files& files) { parsed_and_digested(files.first); });
  add_job("onnx/diff", diff_both, [](const Files& files) {
    const std::array both{parsed_and_digested(files.first), parsed_and_digested(files.second)};
  });
  add_job("onnx/optimize", optimize_first, [](const Files& files) {
    benchmark::DoNotOptimize(parsed_and_digested(files.first).SerializeAsString());
  });
}};

}  // namespace models

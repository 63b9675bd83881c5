// The target for `./dev fuzz model`. The bytes are a model file, which goes through every job.
#include <pleach/onnx/diff.hpp>
#include <pleach/onnx/hash.hpp>
#include <pleach/onnx/model.hpp>
#include <pleach/onnx/optimize.hpp>
#include <pleach/tensor/evaluate.hpp>

#include "onnx/mutator.hpp"
#include "support/scratch.hpp"

#include <google/protobuf/stubs/logging.h>

#include <cstdlib>
#include <iostream>
#include <optional>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using pleach::onnx::Document;
using pleach::tensor::Tensor;
using pleach::test::Scratch;

constexpr std::size_t max_result = 1 << 14;

// What `job` returns, unless it refuses in the one way that it may.
template <class Job>
auto attempt(const Job& job) -> std::optional<decltype(job())> {
  try {
    return job();
  } catch (const pleach::Error&) {
    return std::nullopt;
  }
}

void require(bool holds, const char* claim) {
  if (holds) return;
  std::cerr << "it is not so that " << claim << '\n';
  std::abort();
}

// `to_model` makes a sparse tensor dense, under the default limit, far above `max_result`.
bool has_large_sparse_tensor(::onnx::ModelProto& model) {
  for (const auto* message : pleach::test::messages_in(model)) {
    const auto* sparse = dynamic_cast<const ::onnx::SparseTensorProto*>(message);
    if (sparse == nullptr) continue;
    double count = 1;
    for (const std::int64_t size : sparse->dims()) count *= static_cast<double>(size);
    if (count > max_result) return true;
  }
  return false;
}

Tensor zeros(const pleach::tensor::Type& type) {
  pleach::tensor::Shape shape;
  for (const pleach::tensor::Dimension& each : type.shape) {
    const auto* size = std::get_if<std::int64_t>(&each);
    shape.push_back(size != nullptr ? *size : 2);
  }
  const std::size_t bytes = byte_count(type.element, shape);
  if (bytes > max_result) throw pleach::Error("the input is too large");
  return Tensor::from_bytes(type.element, shape, std::vector<std::byte>(bytes));
}

std::vector<Tensor> outputs_of(const Document& document) {
  pleach::Engine engine;
  engine.set<pleach::tensor::MaxResult>(max_result);
  const auto function = to_model(engine.factory(), document).function;
  for (const auto& input : function->inputs) {
    if (!input->fallback) engine.set<pleach::tensor::Feed>(input->name, zeros(input->type));
  }
  return pleach::tensor::evaluate_all(engine, function->outputs);
}

void check_written(const Document& document, const std::string& file) {
  write_document(file, document);
  require(hash(pleach::onnx::read_document(file)) == hash(document),
          "a written model reads back with the same hash");
}

// Only the jobs under `attempt` may refuse a model that has been read.
void check(const Document& document, const Scratch& folder, bool runs, bool flag) {
  hash(document, {.weights = false, .architecture = flag});
  attempt([&] { return flag ? to_string(document) : graphviz(document); });
  check_written(document, folder / "written.onnx");
  const auto outputs = runs ? attempt([&] { return outputs_of(document); }) : std::nullopt;

  const pleach::onnx::OptimizeOptions options{.freeze_initializers = flag, .exact = !flag};
  const pleach::onnx::Optimized once = optimize(document, options);
  if (once.changes.empty() && hash(once.document) == hash(document)) return;
  check_written(once.document, folder / "optimized.onnx");
  require(diff(document, once.document).causes.empty() == (hash(once.document) == hash(document)),
          "there are causes just when hashes differ");
  const pleach::onnx::Optimized twice = optimize(once.document, options);
  require(twice.changes.empty() && hash(twice.document) == hash(once.document),
          "optimising twice changes nothing");
  if (outputs && options.exact) {
    require(outputs_of(once.document) == *outputs, "exact optimisation keeps the outputs");
  }
}

bool parse(::onnx::ModelProto& model, const std::uint8_t* data, std::size_t size) {
  const google::protobuf::LogSilencer quiet;
  return model.ParseFromArray(data, static_cast<int>(size));
}

std::size_t store(const ::onnx::ModelProto& model, std::uint8_t* data, std::size_t room) {
  return model.SerializeToArray(data, static_cast<int>(room)) ? model.ByteSizeLong() : 0;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ::onnx::ModelProto model;
  if (parse(model, data, size) && !pleach::test::stays_in_folder(model)) return 0;
  const Scratch folder;
  folder.write("data", std::string(2048, '\1'));
  const std::string file = folder.write("model.onnx", {data, data + size});
  // The size picks the options, since every byte belongs to the file.
  if (const auto document = attempt([&] { return pleach::onnx::read_document(file); })) {
    check(*document, folder, !has_large_sparse_tensor(model), size % 2 == 0);
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  ::onnx::ModelProto model;
  if (seed % 8 != 0 && parse(model, data, size)) {
    pleach::test::Mutator{model, seed}.mutate();
    if (const std::size_t stored = store(model, data, room); stored != 0) return stored;
  }
  return LLVMFuzzerMutate(data, size, room);
}

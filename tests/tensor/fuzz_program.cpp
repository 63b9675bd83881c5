// The target for `./dev fuzz program`. The bytes, with their checksum mended, are loaded as a
// tensor graph, and as the plan of a program, which is then run on zeros.
#include <pleach/persist/save.hpp>
#include <pleach/tensor/dsl.hpp>

#include "tensor/program/machine.hpp"

#include <openssl/sha.h>

#include <cstdlib>

namespace {

using namespace pleach::tensor;

constexpr std::size_t max_result = 1 << 14;

std::string resealed(const std::uint8_t* data, std::size_t size) {
  std::vector<unsigned char> bytes(data, data + size);
  if (size >= SHA256_DIGEST_LENGTH) {
    const std::size_t end = size - SHA256_DIGEST_LENGTH;
    SHA256(data, end, &bytes[end]);
  }
  return {bytes.begin(), bytes.end()};
}

void load_graph(const std::string& bytes) {
  pleach::Factory nodes;
  pleach::Ref<Function> function;
  try {
    function = pleach::load<Function>(nodes, bytes);
  } catch (const pleach::Error&) {
    return;
  }
  if (pleach::load<Function>(nodes, pleach::save(function)) != function) std::abort();
}

// A cache gives a plan to the machine in the same way, whatever function it claims to be for.
void run_plan(const std::string& bytes) {
  pleach::Factory nodes;
  const auto function = nodes.make(Function{{},
                                            {constant(nodes, Tensor::of<float>({}, {1})),
                                             constant(nodes, Tensor::of<std::int64_t>({2}, {2, 1})),
                                             constant(nodes, Tensor::of<float>({2}, {1, 2})),
                                             constant(nodes, Tensor::of<bool>({}, {true}))}});
  try {
    const detail::Plan plan = detail::plan_from(bytes);
    std::vector<Tensor> inputs;
    for (const auto& [element, shape] : plan.inputs) {
      const std::size_t size = byte_count(element, shape);
      if (size > max_result) return;
      inputs.push_back(Tensor::from_bytes(element, shape, std::vector<std::byte>(size)));
    }
    detail::Machine{function, plan, {}, max_result}.run(inputs);
  } catch (const pleach::Error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes = resealed(data, size);
  load_graph(bytes);
  run_plan(bytes);
  return 0;
}

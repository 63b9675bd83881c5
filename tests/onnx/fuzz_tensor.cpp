// The target for `./dev fuzz tensor`. The bytes are a .pb file, beside a data file called "data".
#include <pleach/onnx/tensor_file.hpp>

#include "onnx/mutator.hpp"
#include "support/scratch.hpp"

#include <google/protobuf/stubs/logging.h>

#include <cstdlib>

namespace {

using pleach::tensor::Tensor;

const pleach::test::Scratch& folder() {
  static const pleach::test::Scratch scratch;
  return scratch;
}

void try_to_read(const std::string& bytes) {
  Tensor value;
  try {
    value = pleach::onnx::read_tensor(folder().write("tensor.pb", bytes)).value;
  } catch (const pleach::Error&) {
    return;
  }
  // The copy reads every byte, and checks their number.
  if (Tensor::from_bytes(value.element_type(), value.shape(), value.bytes()) != value) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  folder().write("data", std::string(2048, '\1'));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const google::protobuf::LogSilencer quiet;
  const std::string bytes{data, data + size};
  ::onnx::TensorProto message;
  const bool is_message = message.ParseFromString(bytes);
  if (is_message && !pleach::test::stays_in_folder(message)) return 0;
  try_to_read(bytes);
  if (!is_message) return 0;

  // Few mutations would spell out external data, so two free texts serve as its numbers.
  message.set_data_location(message.EXTERNAL);
  for (const auto& [key, value] : {std::pair<const char*, std::string>{"location", "data"},
                                   {"offset", message.name()},
                                   {"length", message.doc_string()}}) {
    if (value.empty()) continue;
    ::onnx::StringStringEntryProto& entry = *message.add_external_data();
    entry.set_key(key);
    entry.set_value(value);
  }
  try_to_read(message.SerializeAsString());
  return 0;
}

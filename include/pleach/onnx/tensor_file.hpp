#pragma once

#include <pleach/tensor/tensor.hpp>

#include <filesystem>
#include <string>

namespace pleach::onnx {

/// A tensor with the name, often empty, that its file gives it.
struct NamedTensor {
  std::string name;      ///< As the file spells it.
  tensor::Tensor value;  ///< Its type and elements.
};

/// Reads a `.pb` file that holds one `TensorProto`. Linear in the file's size, whatever it claims.
/// Throws `Error`, naming the file and the cause.
NamedTensor read_tensor(const std::filesystem::path& file);

}  // namespace pleach::onnx

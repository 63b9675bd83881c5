#pragma once

#include "onnx/external.hpp"
#include "onnx/graph.hpp"

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <string_view>

// From ONNX's messages to values. Each function throws `Error` for a message that is invalid;
// callers say where the message is.

namespace pleach::onnx {

/// Fills `message` from a file that should hold `what`, such as "an ONNX model".
void parse_file(const std::filesystem::path& file, std::string_view what,
                google::protobuf::MessageLite& message);

/// Each value of a string or message field, by its number. That reaches the fields which are newer
/// than the ONNX that Pleach was built with.
std::vector<std::string> field_values(const google::protobuf::Message& message, int number);

DeclaredType to_type(const proto::TypeProto& message);

/// Reads the tensors of one file, without copying their bytes.
class TensorReader {
 public:
  /// `owner` keeps the messages alive.
  TensorReader(const std::filesystem::path& file, std::shared_ptr<const void> owner)
      : external_{file}, owner_{std::move(owner)} {}

  Data read(const proto::TensorProto& message);
  Data read(const proto::SparseTensorProto& message);

 private:
  ExternalFiles external_;
  std::shared_ptr<const void> owner_;
};

}  // namespace pleach::onnx

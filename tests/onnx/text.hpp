#pragma once

#include <pleach/onnx.hpp>

#include "onnx/builder.hpp"

#undef MAP_TYPE  // A macro of <sys/mman.h>, and a keyword of the parser.
#include <onnx/checker.h>
#include <onnx/defs/parser.h>

#include <fstream>

namespace pleach::test {

/// A model from a graph in ONNX's text syntax, and any functions after it.
inline ::onnx::ModelProto parsed(const std::string& graph, int opset = 13, int ir_version = 8) {
  const std::string text = "<ir_version: " + std::to_string(ir_version) +
                           ", opset_import: [\"\": " + std::to_string(opset) +
                           ", \"custom\": 1]> g " + graph;
  ::onnx::ModelProto model;
  const auto status = ::onnx::OnnxParser::Parse(model, text.c_str());
  if (!status.IsOK()) throw Error(status.ErrorMessage());
  return model;
}

/// `text`, with `to` in place of the first `from`.
inline std::string edited(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  REQUIRE(at != text.npos);
  return text.replace(at, from.size(), to);
}

inline ::onnx::ModelProto message_in(const std::string& file) {
  ::onnx::ModelProto model;
  std::ifstream stream{file, std::ios::binary};
  if (!model.ParseFromIstream(&stream)) throw Error("cannot parse " + file);
  return model;
}

/// Passes models between messages and documents, through files.
struct Files : Scratch {
  onnx::Document document(const ::onnx::ModelProto& model) const {
    return onnx::read_document(write("in.onnx", model.SerializeAsString()));
  }

  ::onnx::ModelProto written(const onnx::Document& document) const {
    write_document(*this / "out.onnx", document);
    return message_in(*this / "out.onnx");
  }
};

}  // namespace pleach::test

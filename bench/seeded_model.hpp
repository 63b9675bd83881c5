// Models whose weights are made by fills, with seeded weights in their place.
#pragma once

#include <pleach/tensor/tensor.hpp>

#include "harness.hpp"

#include <onnx/onnx_pb.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace bench {

inline std::string contents_of(const std::string& file) {
  std::string bytes(std::filesystem::file_size(file), '\0');
  std::ifstream{file, std::ios::binary}.read(bytes.data(), std::ssize(bytes));
  return bytes;
}

inline onnx::ModelProto parsed(const std::string& bytes) {
  onnx::ModelProto model;
  require(model.ParseFromString(bytes), "the model parses");
  return model;
}

/// Vectors are positive, since some are variances. Filters have either sign, and are scaled by
/// their size so that activations neither vanish nor overflow.
inline std::vector<float> seeded_weights(const pleach::tensor::Shape& shape,
                                         std::minstd_rand& random) {
  std::vector<float> elements(pleach::tensor::element_count(shape));
  const bool is_filter = shape.size() > 1;
  const float scale =
      is_filter ? std::sqrt(static_cast<float>(shape[0]) / static_cast<float>(elements.size())) : 0;
  for (float& each : elements) {
    const float fraction = static_cast<float>(random() % 1001) / 1000;
    each = is_filter ? scale * (2 * fraction - 1) : (1 + fraction) / 2;
  }
  return elements;
}

/// Each fill becomes an initializer.
inline onnx::ModelProto with_weights(onnx::ModelProto model) {
  onnx::GraphProto& graph = *model.mutable_graph();
  std::unordered_map<std::string, std::string> shapes;
  for (const onnx::TensorProto& each : graph.initializer()) shapes[each.name()] = each.raw_data();
  std::minstd_rand random{1};
  google::protobuf::RepeatedPtrField<onnx::NodeProto> kept;
  for (const onnx::NodeProto& node : graph.node()) {
    if (node.op_type() != "ConstantOfShape") {
      *kept.Add() = node;
      continue;
    }
    const std::string& bytes = shapes.at(node.input(0));
    pleach::tensor::Shape shape(bytes.size() / sizeof(std::int64_t));
    bytes.copy(reinterpret_cast<char*>(shape.data()), bytes.size());
    const std::vector<float> elements = seeded_weights(shape, random);
    onnx::TensorProto& weight = *graph.add_initializer();
    weight.set_name(node.output(0));
    weight.set_data_type(onnx::TensorProto::FLOAT);
    weight.mutable_dims()->Add(shape.begin(), shape.end());
    weight.set_raw_data(elements.data(), elements.size() * sizeof(float));
  }
  graph.mutable_node()->Swap(&kept);
  return model;
}

}  // namespace bench

#pragma once

#include "onnx/proto.hpp"

#include <vector>

namespace pleach::onnx {

using NodeList = google::protobuf::RepeatedPtrField<proto::NodeProto>;

/// The positions of `nodes`, each after those whose outputs it or its subgraphs read. Linear, and
/// not recursive along a chain. Throws `Error` if they form a cycle.
std::vector<int> dependency_order(const NodeList& nodes);

}  // namespace pleach::onnx

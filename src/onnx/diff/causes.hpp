#pragma once

#include <pleach/onnx/diff.hpp>

#include "onnx/diff/changes.hpp"
#include "onnx/diff/pairing.hpp"

namespace pleach::onnx {

/// The main graphs, or the bodies of one function.
struct Bodies {
  Ref<Graph> a;
  Ref<Graph> b;
  std::int64_t opset_a;
  std::int64_t opset_b;
  DiffOptions options;
  /// Empty for the main graphs.
  std::string function = {};
};

/// Reads the causes off a pairing of `bodies`: what has no partner, and what differs from its
/// partner.
void add_causes(const Pairing& pairing, const Bodies& bodies, TypeMatcher& types, Diff& found);

}  // namespace pleach::onnx

#pragma once

#include <pleach/query.hpp>

#include "onnx/lowering.hpp"

#include <memory_resource>
#include <string>
#include <unordered_map>

namespace pleach::onnx {

/// What is known of a value.
struct Facts {
  /// It has the value's shape. A float32 variable stands in for whatever Pleach cannot compute.
  tensor::Expr expr;
  tensor::Type type;
  /// ONNX's number for the real element type, or 0.
  std::int32_t element = 0;
  /// Whether no element type in or under `expr` is a guess.
  bool is_exact = false;
  /// Why the operator refused its inputs. Without declarations, it is given only if those were
  /// exact.
  std::string refusal = {};
};

/// Types for any model, on demand. Each node is typed once.
class Inference {
 public:
  /// What a file declares of a value, or null.
  using Declarations = std::function<const DeclaredType*(const Value&)>;

  /// Trusts only the fixed sizes of the inputs, as runtimes do: each other axis of an input gets a
  /// symbol of its own.
  explicit Inference(std::int64_t opset) : Inference{opset, nullptr} {}

  /// Trusts the names of axes too, and `declared` for whatever part of a type it cannot infer.
  Inference(std::int64_t opset, Declarations declared);

  const Facts& of(const Value& value);

  Engine& engine() { return engine_; }

 private:
  void add(const Ref<>& part);
  void add_results(const Ref<Node>& node);
  void infer_results(const Ref<Node>& node);
  void add_foreign(const Ref<Node>& node);
  void name_open_sizes(Facts& facts);
  void complete(Facts& facts, const DeclaredType& declared);
  Facts stand_in(const DeclaredType& declared);
  Facts stand_in(tensor::Type type, std::int32_t element);
  std::string fresh_name() { return std::to_string(names_++); }

  Engine engine_;
  Inlining inlining_{.types = &engine_};
  Lowering lowering_;
  Declarations declared_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Ref<>, Facts> facts_{&memory_};  // empty ones for each node and graph
  std::size_t names_ = 0;
};

}  // namespace pleach::onnx

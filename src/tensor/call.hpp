#pragma once

#include <pleach/tensor/operator.hpp>

#include <cstddef>
#include <vector>

namespace pleach::tensor::detail {

/// `Operator::run`, with a say in where the results go.
struct Call {
  const Operator& definition;
  const Operation& operation;
  std::size_t max_result;
  /// The heap serves if there is none.
  const Arena* arena = nullptr;

  std::vector<Tensor> run(const std::vector<Tensor>& values) const;

  /// Runs a kernel, in wider element types if it needs them.
  static void run_kernel(const Operands& in, Results& out);

  /// What a kernel's operands were before that.
  static const Operands& unwidened(const Operands& in) {
    return in.unwidened_ != nullptr ? *in.unwidened_ : in;
  }

  // For kernels that are made of others.
  static const Attributes& attributes_of(const Operands& in) { return in.operation_->attributes; }
  static std::size_t limit_of(const Results& out) { return out.max_result_; }
  static Tensor build(const Type& type, std::size_t max_result,
                      const std::function<void(std::span<std::byte>)>& fill);
};

}  // namespace pleach::tensor::detail

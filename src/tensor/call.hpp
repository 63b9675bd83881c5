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
};

}  // namespace pleach::tensor::detail

#pragma once

#include <pleach/tensor/operator.hpp>

#include "tensor/operators/math/vectors.hpp"

// The kernels of Conv, Gemm and MatMul, for any instruction set that this processor has.

namespace pleach::tensor::operators {

void conv_kernel(const Operands& in, Results& out, InstructionSet set);
void gemm_kernel(const Operands& in, Results& out, InstructionSet set);
void matmul_kernel(const Operands& in, Results& out, InstructionSet set);

/// One of them, as the kernel of an operator.
template <void (*Kernel)(const Operands&, Results&, InstructionSet)>
void on_widest_vectors(const Operands& in, Results& out) {
  Kernel(in, out, widest_instructions());
}

}  // namespace pleach::tensor::operators

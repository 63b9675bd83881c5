#pragma once

// Tensors, a DSL over them, and its incremental evaluator and compiler. Link with pleach-tensor.

#include <pleach/tensor/dsl.hpp>
#include <pleach/tensor/element.hpp>
#include <pleach/tensor/evaluate.hpp>
#include <pleach/tensor/infer.hpp>
#include <pleach/tensor/nodes.hpp>
#include <pleach/tensor/npy.hpp>
#include <pleach/tensor/operator.hpp>
#include <pleach/tensor/passes.hpp>
#include <pleach/tensor/program.hpp>
#include <pleach/tensor/tensor.hpp>
#include <pleach/tensor/type.hpp>

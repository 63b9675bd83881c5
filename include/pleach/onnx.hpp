#pragma once

// Reads ONNX files into the tensor DSL. Link with pleach-onnx.

#include <pleach/onnx/document.hpp>
#include <pleach/onnx/hash.hpp>
#include <pleach/onnx/model.hpp>
#include <pleach/onnx/optimize.hpp>
#include <pleach/onnx/tensor_file.hpp>

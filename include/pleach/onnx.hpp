// Reading, running, comparing and optimising ONNX models. Link with pleach-onnx.
#pragma once

#include <pleach/onnx/check.hpp>
#include <pleach/onnx/compare.hpp>
#include <pleach/onnx/diff.hpp>
#include <pleach/onnx/document.hpp>
#include <pleach/onnx/hash.hpp>
#include <pleach/onnx/model.hpp>
#include <pleach/onnx/optimize.hpp>
#include <pleach/onnx/run.hpp>
#include <pleach/onnx/tensor_file.hpp>

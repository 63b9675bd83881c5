// What nearly every file of this library includes.
#include "onnx/graph.hpp"
#include "precompiled/common.hpp"

#include <onnx/onnx_pb.h>

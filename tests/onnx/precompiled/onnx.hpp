// What every test of this layer includes.
#include "onnx/builder.hpp"

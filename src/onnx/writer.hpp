#pragma once

#include <pleach/onnx/document.hpp>

#include <cstddef>

namespace pleach::onnx {

/// `write_document`, with `limit` bytes in place of the 2 GiB that a model's file can hold.
void write_document(const std::filesystem::path& file, const Document& document, std::size_t limit);

}  // namespace pleach::onnx

#include <pleach/onnx/document.hpp>

#include "cli/commands.hpp"
#include "support/errors.hpp"

#include <iostream>

namespace pleach::cli {

int show(const ShowOptions& options) {
  const onnx::Document document = onnx::read_document(options.model);
  std::cout << support::about_file(options.model, [&] {
    return options.format == "text" ? listing(document) : graphviz(document);
  });
  return exit_success;
}

}  // namespace pleach::cli

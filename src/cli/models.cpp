// The subcommands that take any model, and run none.
#include <pleach/onnx.hpp>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "support/errors.hpp"

#include <iostream>

namespace pleach::cli {
namespace {

onnx::Document read(const std::string& file, Progress& progress, const std::string& next) {
  progress.start("reading " + printable(file));
  onnx::Document document = onnx::read_document(file);
  progress.start(next + ' ' + printable(file));
  return document;
}

void print(Progress& progress, const std::string& text) {
  progress.interrupt([&] { std::cout << text << std::flush; });
}

}  // namespace

int show(const ShowOptions& options) {
  Progress progress{""};
  const onnx::Document document = read(options.model, progress, "typing");
  using Format = onnx::Shown::Format;
  const onnx::Shown shown = support::about_file(options.model, [&] {
    return onnx::show(document, options.format == "text" ? Format::text : Format::dot);
  });
  print(progress, shown.text);
  if (shown.type_errors.empty()) return exit_success;
  const std::size_t others = shown.type_errors.size() - 1;
  throw Error(printable(options.model) + ": " + shown.type_errors.front() +
              (others == 0 ? "" : "; and " + support::counted(others, "more type error")));
}

int hash(const HashOptions& options) {
  Progress progress{""};
  for (const std::string& file : options.models) {
    const Digest digest =
        onnx::hash(read(file, progress, "hashing"),
                   {.weights = !options.no_weights, .architecture = options.architecture});
    print(progress, digest.hex() + "  " + printable(file) + '\n');
  }
  return exit_success;
}

int diff(const DiffOptions& options) {
  Progress progress{""};
  const onnx::Document a = read(options.a, progress, "comparing");
  const onnx::Diff found = onnx::diff(a, read(options.b, progress, "comparing with"),
                                      {.absolute_tolerance = options.absolute_tolerance});
  print(progress, options.json ? json(found) : to_string(found));
  return found.causes.empty() ? exit_success : exit_different;
}

int optimize(const OptimizeOptions& options) {
  if (options.output.empty()) throw Error("--output names no file");
  Progress progress{""};
  const onnx::Optimized result = onnx::optimize(read(options.model, progress, "optimising"),
                                                {.freeze_initializers = options.freeze_initializers,
                                                 .exact = options.exact,
                                                 .fold_all = options.fold_all});
  progress.start("writing " + printable(options.output));
  write_document(options.output, result.document);
  std::string report = result.changes.empty() ? "nothing changed\n" : "";
  for (const auto& [change, count] : result.changes)
    report += change + ": " + std::to_string(count) + '\n';
  print(progress, report + "nodes: " + std::to_string(result.nodes_before) + " -> " +
                      std::to_string(result.nodes_after) + '\n');
  return exit_success;
}

}  // namespace pleach::cli

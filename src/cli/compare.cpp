#include <pleach/onnx/compare.hpp>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/progress.hpp"
#include "onnx/tolerance.hpp"

#include <iostream>

namespace pleach::cli {

int compare(const CompareOptions& options) {
  const onnx::Tolerance tolerance{options.tolerance.relative, options.tolerance.absolute};
  check_bounds(tolerance, "--rtol and --atol");
  const std::vector<std::string> files{options.a, options.b};
  const std::size_t max_result = options.max_result.value_or(tensor::default_max_result);
  Progress progress{"reading"};
  Factory nodes;
  const std::vector<onnx::Model> models = read_models(nodes, files, max_result, progress);
  const std::vector<onnx::Feeds> feeds =
      feeds_for(options.inputs, models, files, progress, Sharing::all);

  progress.start("comparing");
  onnx::Runner runner{nodes, {.max_result = max_result, .progress = progress.updater()}};
  const onnx::Comparison found =
      onnx::compare(runner, models[0], feeds[0], models[1], feeds[1], tolerance);
  progress.interrupt([&] {
    std::cout << to_string(found) << std::flush;
    for (const auto& [index, computed] : {std::pair{0, found.computed_a}, {1, found.computed_b}}) {
      std::cerr << printable(files[index]) << ": computed " << computed << " of "
                << models[index].operator_count << " nodes\n";
    }
  });
  return found.agree() ? exit_success : exit_different;
}

}  // namespace pleach::cli

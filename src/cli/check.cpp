#include <pleach/onnx/check.hpp>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "onnx/tolerance.hpp"
#include "support/errors.hpp"

#include <iostream>

namespace pleach::cli {
namespace {

void print(const std::string& folder, const onnx::Checked& checked) {
  for (const std::string& failure : checked.failures) std::cout << "FAIL " << failure << '\n';
  if (checked.failures.empty()) {
    std::cout << "PASS " << printable(folder) << ": "
              << support::counted(checked.data_sets, "data set") << '\n';
  }
  std::cout.flush();
}

}  // namespace

int check(const CheckOptions& options) {
  onnx::check_bounds({options.tolerance.relative, options.tolerance.absolute}, "--rtol and --atol");
  std::size_t started = 0;
  std::size_t failed = 0;
  const std::size_t count = options.folders.size();
  for (Progress progress{"checking"}; const std::string& folder : options.folders) {
    progress.start("checking " + printable(folder) + " (" + std::to_string(++started) + " of " +
                   std::to_string(count) + ')');
    const onnx::Checked checked = onnx::check_folder(
        folder, {.relative_tolerance = options.tolerance.relative,
                 .absolute_tolerance = options.tolerance.absolute,
                 .max_result = options.max_result.value_or(tensor::default_max_result),
                 .progress = progress.updater()});
    progress.interrupt([&] { print(folder, checked); });
    if (!checked.failures.empty()) ++failed;
  }
  std::cout << count - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? exit_success : exit_different;
}

}  // namespace pleach::cli

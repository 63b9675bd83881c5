#include <pleach/reflect/error.hpp>
#include <pleach/reflect/text.hpp>
#include <pleach/syntax/detail/hints.hpp>

#include "cli/commands.hpp"
#include "support/errors.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>
#include <new>
#include <span>
#include <string_view>

namespace pleach::cli {
namespace {

CLI::Option* add_bytes(CLI::App& command, const char* name, std::optional<std::size_t>& bytes,
                       const char* help) {
  // AsSizeValue alone would read -1 as the largest size.
  const auto convert = [](std::string& text) {
    const bool has_number = !text.empty() && text[0] >= '0' && text[0] <= '9';
    try {
      if (has_number && CLI::AsSizeValue{false}(text).empty()) return std::string{};
    } catch (const CLI::ValidationError&) {
    }
    return std::string{"give a whole number of bytes that is not negative, such as 4096 or 512MB"};
  };
  return command.add_option(name, bytes, help)
      ->type_name("BYTES")
      ->transform(CLI::Validator{convert, ""});
}

void add_max_result(CLI::App& command, std::optional<std::size_t>& bytes) {
  add_bytes(command, "--max-result", bytes, "Refuse any larger result; 4GB unless given");
}

void add_inputs(CLI::App& command, InputOptions& options) {
  command
      .add_option("-i,--input", options.given,
                  "A .npy or .pb file, or a number, for each input of that name")
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
  command.add_option("--random", options.seed, "Draw the inputs that are not given")
      ->type_name("SEED")
      ->check(CLI::TypeValidator<std::uint32_t>{""});
  command
      .add_option("--dim", options.dimensions,
                  "The size of an open dimension of those; 1 unless given")
      ->type_name("NAME=N")
      ->allow_extra_args(false)
      ->needs("--random");
  command.add_flag("--cast", options.cast, "Convert each given input to the model's element type");
}

void add_tolerance(CLI::App& command, Tolerance& tolerance) {
  command.add_option("--rtol", tolerance.relative, "Relative tolerance")->capture_default_str();
  command.add_option("--atol", tolerance.absolute, "Absolute tolerance")->capture_default_str();
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command =
      app.add_subcommand("run", "Evaluate models, computing what they share only once");
  command->add_option("MODEL", options.models, "ONNX files")->type_name("")->required();
  add_inputs(*command, options.inputs);
  command->add_option("--value", options.values, "Give this inner value as one more output")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command->add_option("-o,--output", options.output, "Write the outputs here, as .npy files")
      ->type_name("DIR");
  command->add_option("--cache", options.cache, "Compile each model, and keep its program here")
      ->type_name("FILE|URL");
  add_bytes(*command, "--memory", options.memory, "Keep at most this much of results for reuse")
      ->excludes("--cache");
  command->add_option("--threads", options.threads, "Run up to so many operators at once")
      ->type_name("N")
      ->check(CLI::Range(1, 1024))
      ->excludes("--cache");
  add_max_result(*command, options.max_result);
  return command;
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Run ONNX test folders and compare the outputs");
  command->add_option("DIR", options.folders, "Folders with model.onnx and test_data_set_*")
      ->type_name("")
      ->required();
  add_tolerance(*command, options.tolerance);
  add_max_result(*command, options.max_result);
  return command;
}

CLI::App* add_compare(CLI::App& app, CompareOptions& options) {
  CLI::App* command =
      app.add_subcommand("compare", "Run two models, and print where their values first differ");
  command->add_option("A", options.a, "An ONNX file")->type_name("")->required();
  command->add_option("B", options.b, "Another")->type_name("")->required();
  add_inputs(*command, options.inputs);
  add_tolerance(*command, options.tolerance);
  add_max_result(*command, options.max_result);
  return command;
}

CLI::App* add_show(CLI::App& app, ShowOptions& options) {
  CLI::App* command = app.add_subcommand("show", "Print a model with its inferred types");
  command->add_option("MODEL", options.model, "An ONNX file")->type_name("")->required();
  command->add_option("--format", options.format, "A listing, or a graph for Graphviz")
      ->check(CLI::IsMember({"text", "dot"}))
      ->capture_default_str();
  return command;
}

CLI::App* add_hash(CLI::App& app, HashOptions& options) {
  CLI::App* command = app.add_subcommand("hash", "Print fingerprints that ignore names and order");
  command->add_option("MODEL", options.models, "ONNX files")->type_name("")->required();
  command->add_flag("--no-weights", options.no_weights,
                    "Ignore the elements of floating-point initializers; see also --architecture");
  command->add_flag("--architecture", options.architecture,
                    "Ignore all weights: also Constant nodes, quantized tensors and trained trees");
  return command;
}

CLI::App* add_diff(CLI::App& app, DiffOptions& options) {
  CLI::App* command = app.add_subcommand("diff", "Print the causes of what differs between models");
  command->add_option("A", options.a, "An ONNX file")->type_name("")->required();
  command->add_option("B", options.b, "Another")->type_name("")->required();
  command->add_flag("--json", options.json, "Print them as JSON");
  command
      ->add_option("--atol", options.absolute_tolerance,
                   "Pass over floating-point weights that moved by at most this much")
      ->type_name("X");
  return command;
}

CLI::App* add_optimize(CLI::App& app, OptimizeOptions& options) {
  CLI::App* command = app.add_subcommand("optimize", "Write an equivalent, smaller model");
  command->add_option("IN", options.model, "An ONNX file")->type_name("")->required();
  command->add_option("-o,--output", options.output, "The file to write, which may be IN")
      ->type_name("OUT")
      ->required();
  command->add_flag("--freeze-initializers", options.freeze_initializers,
                    "Make constants of the inputs that have defaults");
  command->add_flag("--fold-all", options.fold_all, "Fold constants even where the file grows");
  command->add_flag("--exact", options.exact, "Leave out the fusions, which change rounding");
  return command;
}

CLI::App* add_store_command(CLI::App& cache, const char* name, const char* help,
                            std::string& store) {
  CLI::App* command = cache.add_subcommand(name, help);
  command->add_option("STORE", store, "A SQLite file or a redis:// URL")->type_name("")->required();
  return command;
}

// Messages repeat arguments, and a URL that is misplaced or mistyped still holds its password.
std::string without_passwords(std::string message, std::span<char*> arguments) {
  for (const std::string_view argument : arguments) {
    const std::size_t start = argument.find(':');
    const std::size_t end = argument.rfind('@');
    if (start == argument.npos || end == argument.npos || end < start) continue;
    const std::string secret = printable(argument.substr(start + 1, end - start - 1));
    if (secret.size() < 3) continue;
    for (std::size_t at = 0; (at = message.find(secret, at)) != message.npos; ++at) {
      message.replace(at, secret.size(), "...");
    }
  }
  return message;
}

[[noreturn]] void refuse_command(const CLI::App& app, const std::string& word) {
  const std::vector<const CLI::App*> commands = app.get_subcommands(nullptr);
  const std::string names =
      support::joined(commands, [](const CLI::App* command) { return command->get_name(); });
  detail::syntax::NearestName nearest{word};
  for (const CLI::App* command : commands) nearest.consider(command->get_name());
  throw Error("there is no command " + to_text(word) + "; " +
              (nearest.distance() < 3 ? "did you mean " + std::string{nearest.name()} + '?'
                                      : "the commands are " + names));
}

int dispatch(int argc, char** argv) {
  CLI::App app{"Run, fingerprint, compare and optimise ONNX models.", "pleach"};
  app.set_version_flag("--version", "pleach " PLEACH_VERSION);
  app.require_subcommand(0, 1);
  RunOptions run_options;
  CheckOptions check_options;
  CompareOptions compare_options;
  HashOptions hash_options;
  DiffOptions diff_options;
  OptimizeOptions optimize_options;
  ShowOptions show_options;
  const CLI::App* run_command = add_run(app, run_options);
  const CLI::App* check_command = add_check(app, check_options);
  const CLI::App* compare_command = add_compare(app, compare_options);
  const CLI::App* hash_command = add_hash(app, hash_options);
  const CLI::App* diff_command = add_diff(app, diff_options);
  const CLI::App* optimize_command = add_optimize(app, optimize_options);
  const CLI::App* show_command = add_show(app, show_options);
  CLI::App& cache = *app.add_subcommand("cache", "Manage a compile cache")->require_subcommand(1);
  std::string store;
  const CLI::App* stats_command = add_store_command(cache, "stats", "Print what it holds", store);
  const CLI::App* clear_command = add_store_command(cache, "clear", "Remove its entries", store);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto is_first = [&](const CLI::App* each) { return each->get_name() == argv[1]; };
    if (argc > 1 && argv[1][0] != '-' && std::ranges::none_of(app.get_subcommands(), is_first))
      refuse_command(app, argv[1]);
    throw Error(printable(error.what()) + "; see pleach --help");
  }
  if (run_command->parsed()) return run(run_options);
  if (check_command->parsed()) return check(check_options);
  if (compare_command->parsed()) return compare(compare_options);
  if (hash_command->parsed()) return hash(hash_options);
  if (diff_command->parsed()) return diff(diff_options);
  if (optimize_command->parsed()) return optimize(optimize_options);
  if (show_command->parsed()) return show(show_options);
  if (stats_command->parsed()) return cache_stats(store);
  if (clear_command->parsed()) return cache_clear(store);
  throw Error("a subcommand is required; see pleach --help");
}

}  // namespace
}  // namespace pleach::cli

int main(int argc, char** argv) {
  const auto report = [&](const std::string& cause) {
    std::cerr << "pleach: " << pleach::cli::without_passwords(cause, {argv, argv + argc}) << '\n';
    return pleach::cli::exit_error;
  };
  try {
    const int status = pleach::cli::dispatch(argc, argv);
    return std::cout.flush() ? status : report("cannot write to standard output");
  } catch (const pleach::Error& error) {
    return report(error.what());
  } catch (const std::bad_alloc&) {
    return report("out of memory");
  } catch (const std::exception& error) {
    return report(pleach::printable(error.what()));
  }
}

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Each subcommand returns its exit status, or throws an `Error` that names the file and the cause.

namespace pleach::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_different = 1;
inline constexpr int exit_error = 2;

/// How `run` and `compare` get their inputs.
struct InputOptions {
  std::vector<std::string> given;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> dimensions;
  bool cast = false;
};

struct RunOptions {
  std::vector<std::string> models;
  InputOptions inputs;
  std::vector<std::string> values;
  std::optional<std::string> output;
  std::optional<std::string> cache;
  std::optional<std::size_t> memory;
  std::size_t threads = 1;
  std::optional<std::size_t> max_result;
};

/// `pleach run`: evaluates models together.
int run(const RunOptions& options);

/// How far a floating-point element may be from the one expected.
struct Tolerance {
  double relative = 1e-3;
  double absolute = 1e-4;
};

struct CompareOptions {
  std::string a;
  std::string b;
  InputOptions inputs;
  Tolerance tolerance;
  std::optional<std::size_t> max_result;
};

/// `pleach compare`: runs two models, and prints where their values first differ.
int compare(const CompareOptions& options);

struct CheckOptions {
  std::vector<std::string> folders;
  Tolerance tolerance;
  std::optional<std::size_t> max_result;
};

/// `pleach check`: runs ONNX test folders.
int check(const CheckOptions& options);

struct ShowOptions {
  std::string model;
  std::string format = "text";
};

/// `pleach show`: prints a model with its inferred types.
int show(const ShowOptions& options);

struct HashOptions {
  std::vector<std::string> models;
  bool no_weights = false;
  bool architecture = false;
};

/// `pleach hash`: prints the fingerprint of each model.
int hash(const HashOptions& options);

struct DiffOptions {
  std::string a;
  std::string b;
  bool json = false;
  std::optional<double> absolute_tolerance;
};

/// `pleach diff`: prints the causes of what differs between two models.
int diff(const DiffOptions& options);

struct OptimizeOptions {
  std::string model;
  std::string output;
  bool freeze_initializers = false;
  bool exact = false;
  bool fold_all = false;
};

/// `pleach optimize`: writes an equivalent, smaller model, and prints what changed.
int optimize(const OptimizeOptions& options);

/// `pleach cache stats`: prints what a store holds.
int cache_stats(const std::string& store);

/// `pleach cache clear`: removes Pleach's entries from a store.
int cache_clear(const std::string& store);

}  // namespace pleach::cli

#pragma once

#include "onnx/builder.hpp"

#include <sys/wait.h>

#include <sstream>

namespace pleach::test {

using Catch::Matchers::EndsWith;
using Catch::Matchers::Matches;
using Catch::Matchers::StartsWith;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// Runs the real program in a folder of its own.
struct Shell : Scratch {
  Outcome pleach(const std::string& arguments, const std::string& before = "") const {
    const std::string line = "cd '" + *this / "" + "' && " + before + " \"$PLEACH_COMMAND\" " +
                             arguments + " >.out 2>.err";
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
  }

  void refuses(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = pleach(arguments);
    CAPTURE(arguments);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Matches("pleach: [ -~]*\n") && ContainsSubstring(cause));
  }

  void passes(const std::vector<std::string>& folders) const {
    std::string arguments = "check";
    for (const std::string& folder : folders) arguments += " '" + folder + "'";
    const Outcome outcome = pleach(arguments);
    std::istringstream lines{outcome.out};
    for (std::string line; std::getline(lines, line);) CHECK_THAT(line, !StartsWith("FAIL"));
    CHECK_THAT(outcome.out,
               EndsWith('\n' + std::to_string(folders.size()) + " passed, 0 failed\n"));
  }

  void save(const std::string& file, const Builder& model) const { write(file, model.bytes()); }

  void save(const std::string& file, const tensor::Tensor& value,
            const std::string& name = "") const {
    if (file.ends_with(".npy")) return write_npy(*this / file, value);
    write(file, to_proto(value, name).SerializeAsString());
  }

  tensor::Tensor load(const std::string& file) const { return tensor::read_npy(*this / file); }
};

}  // namespace pleach::test

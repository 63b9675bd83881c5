// Times ONNX Runtime on one thread, with its default of full graph optimisation. It is a program
// of its own because conda-forge's build needs a newer libstdc++ than the system has.
//
//   peer-onnxruntime ready|new MODEL INPUT OUTPUT
//
// INPUT holds the floats of the model's one input, and OUTPUT gets those of its outputs, in order.
// It prints the seconds that one run takes in a `ready` session, or a `new` session and its run.
#include <onnxruntime_cxx_api.h>

#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

Ort::Session open_session(const Ort::Env& environment, const char* model) {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  options.SetGraphOptimizationLevel(ORT_ENABLE_ALL);
  return {environment, model, options};
}

Ort::Value read_input(const Ort::Session& session, const char* file) {
  const auto shape = session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
  Ort::Value input = Ort::Value::CreateTensor<float>(Ort::AllocatorWithDefaultOptions{},
                                                     shape.data(), shape.size());
  std::ifstream stream{file, std::ios::binary};
  stream.exceptions(std::ios::failbit);
  stream.read(input.GetTensorMutableData<char>(),
              static_cast<std::streamsize>(input.GetTensorSizeInBytes()));
  return input;
}

std::vector<Ort::Value> run(Ort::Session& session, const Ort::Value& input) {
  const std::string input_name = session.GetInputNames().front();
  const std::array input_names{input_name.c_str()};
  const std::vector<std::string> names = session.GetOutputNames();
  std::vector<const char*> output_names;
  for (const std::string& name : names) output_names.push_back(name.c_str());
  return session.Run({}, input_names.data(), &input, 1, output_names.data(), output_names.size());
}

void write_outputs(const std::vector<Ort::Value>& outputs, const char* file) {
  std::ofstream stream{file, std::ios::binary};
  for (const Ort::Value& output : outputs) {
    stream.write(output.GetTensorData<char>(),
                 static_cast<std::streamsize>(output.GetTensorSizeInBytes()));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc == 5 ? argv[1] : "";
  if (mode != "ready" && mode != "new") {
    std::cerr << "usage: peer-onnxruntime ready|new MODEL INPUT OUTPUT\n";
    return 2;
  }
  Ort::Env environment{ORT_LOGGING_LEVEL_ERROR};
  environment.DisableTelemetryEvents();
  Ort::Session session = open_session(environment, argv[2]);
  const Ort::Value input = read_input(session, argv[3]);
  // The first run plans the session's memory, and the second allocates it.
  for (int warming = 0; warming != 3; ++warming) run(session, input);

  const Clock::time_point start = Clock::now();
  Ort::Session another = mode == "new" ? open_session(environment, argv[2]) : Ort::Session{nullptr};
  const std::vector<Ort::Value> outputs = run(mode == "new" ? another : session, input);
  std::cout << std::chrono::duration<double>{Clock::now() - start}.count() << '\n';
  write_outputs(outputs, argv[4]);
} catch (const std::exception& error) {
  std::cerr << "peer-onnxruntime: " << error.what() << '\n';
  return 1;
}

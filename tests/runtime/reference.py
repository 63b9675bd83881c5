"""Makes ONNX test folders whose outputs are ONNX Runtime's, and has `pleach check` run them."""

import subprocess

import onnx
import onnxruntime

onnxruntime.set_default_logger_severity(4)
LEVELS = onnxruntime.GraphOptimizationLevel


def session(model, level=LEVELS.ORT_DISABLE_ALL, saved=None):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    if saved:
        options.optimized_model_filepath = str(saved)
    return onnxruntime.InferenceSession(model, options)


def write_folder(folder, model, feeds):
    outputs = session(model).run(None, feeds)
    data = folder / "test_data_set_0"
    data.mkdir(parents=True)
    (folder / "model.onnx").write_bytes(model)
    for stem, values in ("input", feeds.values()), ("output", outputs):
        for index, value in enumerate(values):
            onnx.save_tensor(onnx.numpy_helper.from_array(value), data / f"{stem}_{index}.pb")


def passes(pleach, folders, *options):
    run = subprocess.run(
        [pleach, "check", *options, *folders], capture_output=True, text=True, check=False
    )
    for line in (run.stdout + run.stderr).splitlines():
        if not line.startswith("PASS"):
            print(line)
    return run.returncode == 0

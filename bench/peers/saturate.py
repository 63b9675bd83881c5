"""Saturates the egglog program in the first argument, and prints the seconds and the e-nodes."""

import importlib
import os
import sys
import time

# One thread, which must be asked for before the library is loaded.
os.environ["RAYON_NUM_THREADS"] = "1"
graph = importlib.import_module("egglog.bindings").EGraph()
graph.run_program(*graph.parse_program(sys.argv[1]))

schedule = graph.parse_program("(run-schedule (saturate (run)))")
start = time.perf_counter()
graph.run_program(*schedule)
seconds = time.perf_counter() - start

(report,) = graph.run_program(*graph.parse_program("(print-size)"))
print(seconds, sum(size for _, size in report.sizes))

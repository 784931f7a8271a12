"""ONNX Runtime, kept quiet and on one thread: we spread work over cores ourselves, in whole batches."""

import math
import os
from pathlib import Path
from typing import Any

from aspectra.runtime.folder import damaged


def open_session(graph: Path | bytes) -> Any:
    # ONNX Runtime reports usage over the network unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # all that is left to do if the caller imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    # Our graphs are fused already, and further fusions are slower or change the arithmetic.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.add_session_config_entry("session.disable_quant_qdq", "1")  # it would quantise twice around a reshape
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no narrower base class
        if isinstance(graph, bytes):
            raise
        raise damaged(graph.parent, f"ONNX Runtime cannot load {graph.name}") from error


def available_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, quota_file.read_text().split())
    except (OSError, ValueError):  # no container, or "max"
        return cores
    return max(1, min(cores, math.ceil(quota / period)))

"""Tries the same work-group sizes as with_c.c, padded and split, and is measured with the fastest."""

import itertools
import math
import time

import numpy as np
import pyopencl as cl

from contender import iterate_rounds, read_source, serve_requests
from opencl_peer import context, create_filled_buffer, queue, read_buffer

TRIAL_COUNT = 2
CANDIDATES = {
    1: [(64,), (128,), (256,), (512,), (1024,), (2048,), (4096,)],
    2: [(16, 16), (32, 8), (64, 4), (256, 1), (512, 1), (1024, 1), (4096, 1)],
    3: [(8, 8, 4), (32, 4, 2), (64, 4, 1), (256, 1, 1), (256, 2, 1), (256, 4, 1), (256, 16, 1)],
}

# Indexed by whether the kernels are the padded variant.
programs = [cl.Program(context, prefix + read_source()).build() for prefix in ("", "#define PADDED\n")]


def plan_padded(size, group):
    """Returns a list of launches, each as (is_padded, size, group)."""
    padded = tuple(-(-extent // step) * step for extent, step in zip(size, group))
    return [(padded != size, padded, group)]


def plan_split(size, group):
    """Returns a launch, with its offset last, for each combination of the dimensions' bulks and remainders."""
    pieces = [[(extent - extent % step, step, 0), (extent % step, extent % step, extent - extent % step)]
              for extent, step in zip(size, group)]
    launches = [(False, *zip(*combination)) for combination in itertools.product(*pieces)]
    return [launch for launch in launches if all(launch[1])]


def run_scale(launch_count, *size, tunes_group=True):
    output, data = (create_filled_buffer(math.prod(size), np.uint32(value)) for value in (0, 7))
    kernels = [cl.Kernel(program, f"scale_{len(size)}d") for program in programs]
    for kernel in kernels:
        kernel.set_args(output, data, *map(np.uint32, (*size, 1, 1)[:3]))

    def time_launches(launches):
        start_time = time.perf_counter()
        try:
            for _ in range(launch_count):
                for is_padded, *geometry in launches:
                    cl.enqueue_nd_range_kernel(queue, kernels[is_padded], *geometry)
        except cl.LogicError:  # The device rejects this work-group size.
            return math.inf
        queue.finish()
        return time.perf_counter() - start_time

    strategies = [[(False, size, None)]]
    if tunes_group:
        strategies += [plan(size, group) for group in CANDIDATES[len(size)] for plan in (plan_padded, plan_split)]
    fastest = min(strategies * TRIAL_COUNT, key=time_launches)
    for _ in iterate_rounds():
        time_launches(fastest)
    return read_buffer(output)


serve_requests({"scale": run_scale, "scale_without_group": lambda *sizes: run_scale(*sizes, tunes_group=False)})

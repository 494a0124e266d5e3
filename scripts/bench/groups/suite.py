"""A large element-wise kernel, as the rate at which it reads and writes. Tycho is given no work-group size."""

import math

import numpy as np

from cases import Case, Run

# Pairs of a size in powers of two and a size whose extents are all prime.
CPU_SIZES = [
    ((2**24,), (16777213,)),
    ((4096, 4096), (4093, 4093)),
    ((256, 256, 256), (251, 257, 257)),
]
GPU_SIZES = [
    ((2**26,), (67108859,)),
    ((8192, 8192), (8191, 8191)),
    ((512, 512, 256), (509, 509, 257)),
]


def generate_cases(device):
    launch_count = 10 if device.is_gpu else 3

    def create_run(contender, size, function="scale", **options):
        count = math.prod(size)
        return Run(contender, function, launch_count, *size, operation_count=8 * count * launch_count,
                   get_expected=lambda _: np.arange(21, 21 + count, dtype=np.uint32), **options)

    def create_runs(size, variant):
        return [create_run("tycho", size), create_run("c", size, variant=variant, max_ratio=1.05),
                create_run("pyopencl", size, variant=variant)]

    for even, prime in GPU_SIZES if device.is_gpu else CPU_SIZES:
        yield Case(" × ".join(map(str, even)), create_runs(even, "best group"), None, unit="GB/s")
        runs = create_runs(prime, "best group, padded or split")
        runs.append(create_run("tycho", even, label="Tycho", variant="powers of two", max_ratio=1.1))
        if len(prime) == 1:
            runs.append(create_run("pyopencl", prime, "scale_without_group", variant="no group", is_naive=True))
        yield Case(f"a launch of prime size {' × '.join(map(str, prime))}", runs, None, unit="GB/s",
                   is_headline=len(prime) == 1)

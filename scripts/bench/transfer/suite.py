"""Transfers and allocation. Each transfer is waited for, and the data is a repeated ramp of 256 numbers."""

import numpy as np

from cases import KIB, MIB, Case, Run

SIZES = {"1 KiB": KIB, "1 MiB": MIB, "16 MiB": 16 * MIB, "256 MiB": 256 * MIB}
LARGE = 16 * MIB


def expect_ramps(count):
    return lambda _: np.tile(np.arange(256, dtype=np.uint32), count // 256)


def create_transfer_case(title, function, size, variant, max_ratio):
    count, times = SIZES[size] // 4, max(1, min(200, 64 * MIB // SIZES[size]))
    runs = [
        Run("tycho", function, count, times),
        Run("c", function, count, times, variant=variant, max_ratio=max_ratio),
        Run("pyopencl", function, count, times, variant=variant),
    ]
    return Case(
        f"{title}, {size}",
        runs,
        expect_ramps(count),
        operation_count=4 * count * times,
        unit="GB/s",
        is_headline=function == "upload" and size == "256 MiB",
    )


def generate_cases(device):
    for function in "upload", "download":
        for size, length in SIZES.items():
            max_ratio = 1 / 0.9 if length >= LARGE else None
            yield create_transfer_case(f"host array {function}", function, size, "pinned", max_ratio)
    for size in "16 MiB", "256 MiB":
        yield create_transfer_case(
            "byte string upload", "upload_bytes", size, "one write", 0.5 if device.is_gpu else None
        )

    count = 64 * MIB // 4
    runs = [
        Run("tycho", "map", count, 1),
        Run("tycho", "download", count, 1, label="Tycho, one copy", max_ratio=None if device.is_gpu else 0.05),
        Run("c", "map", count, 1),
    ]
    yield Case("map and unmap, 64 MiB", runs, expect_ramps(count))

    times = 4
    runs = [
        Run("tycho", "reallocate", count, times),
        Run("c", "reallocate", count, times, variant="no pool", is_naive=True),
        Run("pyopencl", "reallocate", count, times, variant="memory pool"),
    ]
    yield Case(
        "allocate, fill and release, 64 MiB", runs, lambda _: np.full(count, times, np.uint32), operation_count=times
    )

    appends = 10**6
    yield Case(
        "a million appends, each",
        [Run("tycho", "append", appends)],
        lambda _: np.arange(appends, dtype=np.uint32),
        operation_count=appends,
        max_figure=1e-6,
    )

"""Array operations against the libraries that offer them. Results stay on the device, except for a sum."""

import importlib.util

import numpy as np

from cases import Case, Run

SMALL_COUNT, SMALL_REPEAT_COUNT = 1024, 500


def write_inputs(count):
    """The floats lie in [1, 2), so that nothing cancels. The bits are 0 or 1, so that any float sum is exact."""
    keys = np.random.default_rng(1).integers(0, 2**32, count, np.uint32)
    floats = (keys >> 9 | 0x3F800000).view(np.float32)
    bits = (keys & 1).astype(np.float32)
    for name, data in ("keys", keys), ("floats", floats), ("bits", bits):
        data.tofile(f"{name}.bin")
    return keys, floats, bits


def generate_cases(device):
    # A GPU takes about 0.2 ms to switch between processes, which the repetitions amortize.
    count, repeat_count = (2**26, 50) if device.is_gpu else (2**24, 1)
    keys, floats, bits = write_inputs(count)
    has_cupy = "NVIDIA" in device.name and importlib.util.find_spec("cupy")
    peers = ["pyopencl"] + (["cupy"] if has_cupy else [] if device.is_gpu else ["numpy"])

    def create_case(title, function, get_expected, other_runs, size=(count, repeat_count), **options):
        runs = [Run("tycho", function, *size), *other_runs]
        return Case(title, runs, lambda _: get_expected(), operation_count=size[1], max_peer_ratio=0.5,
                    is_headline=True, **options)

    def create_peer_runs(function, *more_peers, size=(count, repeat_count)):
        return [Run(peer, function, *size) for peer in [*peers, *more_peers]]

    def create_expression_case(title, size, max_c_ratio):
        runs = [Run("c", "expression", *size, variant="hand-fused kernel", max_ratio=max_c_ratio),
                Run("pyopencl", "expression", *size, variant="`ElementwiseKernel`")]
        if has_cupy:
            runs += [Run("cupy", "expression", *size, variant="`ElementwiseKernel`"),
                     Run("cupy", "fused_expression", *size, variant="`cupy.fuse`")]
        if not device.is_gpu:
            runs += [Run(peer, "expression", *size, variant="`out=`") for peer in ("numpy", "numexpr")]
        runs += [Run(peer, "naive_expression", *size, variant="operators", is_naive=True) for peer in peers]
        a = floats[: size[0]]
        return create_case(title, "expression", lambda: 2 * a + a * a - a / 3, runs, size, tolerance=1e-5)

    yield create_expression_case("`2*a + b*c - a/3`", (count, repeat_count), 1.1)
    yield create_expression_case("the same on 1,024 elements", (SMALL_COUNT, SMALL_REPEAT_COUNT), None)
    yield create_case("float sum", "sum", lambda: np.float32(bits.sum(dtype=float)),
                      create_peer_runs("sum", "boost"), tolerance=1e-5)
    copy = Run("c", "copy", count, repeat_count, variant="a copy", get_expected=lambda _: keys, max_ratio=1.3)
    yield create_case("uint scan", "scan", lambda: keys.cumsum(dtype=np.uint32),
                      [copy, *create_peer_runs("scan", "boost")])
    float_scan = Run("tycho", "float_scan", count, repeat_count)
    yield Case("float scan", [float_scan, copy], lambda _: bits.cumsum(dtype=float).astype(np.float32),
               operation_count=repeat_count, tolerance=1e-5)
    yield create_case("uint sort", "sort", lambda: np.sort(keys), create_peer_runs("sort", "boost", size=(count, 1)),
                      (count, 1), round_count=7 if device.is_gpu else 3)
    runs = create_peer_runs("uniform")
    runs += [Run("cupy", "curand_uniform", count, repeat_count, variant="cuRAND")] if has_cupy else []
    yield create_case("uniform random numbers", "uniform", lambda: np.float32(0.5), runs, tolerance=1e-3)

"""The types with which a suite.py describes its cases."""

from collections.abc import Callable
from dataclasses import dataclass

KIB, MIB, GIB = 2**10, 2**20, 2**30

PEER_NAMES = {
    "boost": "Boost.Compute",
    "cupy": "CuPy",
    "numexpr": "numexpr",
    "numpy": "NumPy",
    "pyopencl": "PyOpenCL",
}


@dataclass
class Device:
    name: str
    driver: str
    is_gpu: bool


class Run:
    """One contender's part in a case: the function that it calls, with integer arguments.

    label               its name in the table; by default the contender's
    variant             follows the label, and tells two runs of one contender apart
    is_naive            a peer's short spelling, which is labelled so and never counts as the best peer
    operation_count     replaces the case's
    get_expected        replaces the case's
    max_ratio           the target: Tycho takes at most this many times as long
    max_extra_seconds   the target: Tycho takes at most this much longer
    is_new_process      each round is a new process, timed from its start to the end of its first round
    uses_baseline       runs on the build that --baseline names
    """

    def __init__(self, contender, function, *arguments, label=None, variant=None, is_naive=False,
                 operation_count=None, get_expected=None, max_ratio=None, max_extra_seconds=None,
                 is_new_process=False):
        self.contender = contender
        self.request = " ".join([function, *map(str, arguments)])
        name = label or (PEER_NAMES | {"c": "plain C"}).get(contender, contender)
        self.label = name + (f", {variant}" if variant else "") + (" (naive)" if is_naive else "")
        self.is_peer = contender in PEER_NAMES and not is_naive
        self.operation_count, self.get_expected = operation_count, get_expected
        self.max_ratio, self.max_extra_seconds = max_ratio, max_extra_seconds
        self.is_new_process, self.uses_baseline = is_new_process, False


@dataclass
class Case:
    """Runs whose rounds are interleaved. The first is Tycho's, and is compared with each of the others."""

    title: str
    runs: list[Run]
    get_expected: Callable | None  # Maps the number of rounds that ran to the result, as a NumPy array.
    tolerance: float = 0  # Relative, for floating-point results that depend on the order of operations.
    operation_count: float = 1  # The operations in a round or, for "GB/s", the bytes.
    unit: str = "s"  # "s", "GB/s", or "bytes" for rounds that report an amount of memory.
    max_figure: float | None = None  # The target: Tycho's own figure is at most this.
    max_peer_ratio: float | None = None  # The target: Tycho takes at most this many times the best peer's time.
    round_count: int | None = None  # For slow cases; by default as many rounds as fit in the time allowed.
    warm_up_count: int = 1
    # For timings that vary between processes of one program: the case is repeated in new processes, up to
    # this many times, until its time ratios are precise.
    max_trial_count: int = 1
    is_headline: bool = False  # The case also appears in the summary table.
    uses_private_modules: bool = False  # Then it cannot run on a baseline.

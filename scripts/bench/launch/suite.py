"""The host's cost for a launch of a trivial kernel, including the wait for the last launch."""

import numpy as np

from cases import Case, Run

ITEM_COUNT, LAUNCH_COUNT = 64, 1000
MAX_TRIAL_COUNT = 30


def create_run(contender, function, **options):
    return Run(contender, function, ITEM_COUNT, LAUNCH_COUNT, **options)


def create_case(title, runs, increment_per_round, **options):
    def get_expected(round_count):
        return np.full(ITEM_COUNT, round_count * increment_per_round).astype(np.uint32)

    return Case(title, runs, get_expected, operation_count=LAUNCH_COUNT, max_trial_count=MAX_TRIAL_COUNT, **options)


def compare_with_bound(title, function, max_ratio, **options):
    """The other contenders set their arguments once, before the loop."""
    runs = [create_run("tycho", function), create_run("c", "bound", max_ratio=max_ratio),
            create_run("pyopencl", "bound")]
    return create_case(title, runs, LAUNCH_COUNT, **options)


def generate_cases(device):
    runs = [
        create_run("tycho", "changing"),
        create_run("c", "changing", max_ratio=1.1),
        create_run("pyopencl", "changing", max_ratio=0.5 if device.is_gpu else None),
    ]
    increment = sum(i & (i + 1) for i in range(1, LAUNCH_COUNT + 1))
    yield create_case("a small launch, 4 changing arguments", runs, increment, is_headline=True)
    yield compare_with_bound("a small launch, 4 unchanged arguments", "unchanged", 1.1, is_headline=True)
    yield compare_with_bound("4 bound arguments", "bound", 1.1)
    yield compare_with_bound("kernel looked up each time", "looked_up", None)
    yield compare_with_bound("replay of a recorded task", "replay", 1.05)
    yield compare_with_bound("default queue, with a second one open", "second_queue", 1.1)

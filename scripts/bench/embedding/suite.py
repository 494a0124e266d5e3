"""What Tycho costs an engine. A frame is a poll, ten launches and an asynchronous read."""

import numpy as np

from cases import KIB, MIB, Case, Run

LAUNCH_COUNT, FRAME_COUNT = 10, 100
# These match scripts.lua.
SORTED_COUNT, CALLBACK_COUNT, CALLBACK_SECONDS = 100_000, 10_000, 20e-6


def get_total(frames):
    """The sum of the values that the frames read back."""
    added = LAUNCH_COUNT * np.arange(1, frames + 1, dtype=np.uint64) + sum(range(1, LAUNCH_COUNT + 1))
    return np.cumsum(added).sum().astype(np.uint32)


def get_total_after_rounds(rounds):
    return get_total(rounds * FRAME_COUNT)


def get_zero(_):
    return np.uint32(0)


def generate_cases(device):
    # These cases run first, before the process has loaded a driver. Their result is the number of shared
    # libraries that they load.
    yield Case(
        "`tycho_open`, first in a process",
        [Run("tycho", "opening")],
        get_zero,
        max_figure=1e-3,
        round_count=1,
        warm_up_count=0,
    )
    yield Case("`tycho_open`, later", [Run("tycho", "opening")], get_zero, max_figure=1e-3, round_count=101)

    yield Case(
        "longest frame from process start, with precompilation",
        [Run("tycho", "start")],
        lambda _: np.uint32(2 * (SORTED_COUNT - 1) + 1),
        max_figure=1 / 60,
        round_count=1,
        warm_up_count=0,
    )

    for frame_mode in "callback", "coroutine":
        runs = [Run("tycho", frame_mode, FRAME_COUNT), Run("c", "frames", FRAME_COUNT, max_ratio=1.15)]
        yield Case(
            f"a game frame, read by a {frame_mode}",
            runs,
            get_total_after_rounds,
            operation_count=FRAME_COUNT,
            max_trial_count=10,
            is_headline=frame_mode == "callback",
        )
    yield Case(
        "Lua garbage of a frame",
        [Run("tycho", "garbage", FRAME_COUNT)],
        get_total_after_rounds,
        operation_count=FRAME_COUNT,
        unit="bytes",
        max_figure=KIB,
        round_count=5,
    )
    yield Case("longest frame during a reload", [Run("tycho", "reloading")], get_zero, max_figure=1 / 60, round_count=5)
    yield Case(
        "overrun of a poll's budget of 1 ms, with callbacks of 20 µs",
        [Run("tycho", "budget", 1000)],
        lambda rounds: np.uint32(rounds * CALLBACK_COUNT),
        max_figure=CALLBACK_SECONDS,
        round_count=9,
    )
    steps = 50_000 if device.is_gpu else 30_000_000
    yield Case(
        "starting a read into lent memory, behind a slow kernel",
        [Run("tycho", "lent_read", steps)],
        lambda rounds: np.uint32(rounds * steps),
        max_figure=1e-3,
        round_count=9,
    )

    def create_growth_case(title, function, count, result):
        runs = [Run("tycho", function, count)]
        return Case(
            f"{title}: growth after the first tenth",
            runs,
            lambda _: result,
            unit="bytes",
            max_figure=8 * MIB,
            round_count=1,
            warm_up_count=0,
        )

    yield create_growth_case("100,000 frames", "many_frames", 100_000, get_total(100_000))
    yield create_growth_case("10,000 scopes", "many_scopes", 10_000, np.uint32(10_000))
    yield create_growth_case("1,000 states", "many_states", 1000, np.uint32(1000 * get_total(1)))

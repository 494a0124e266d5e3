"""Overlap between queues, and the cost of polling. The replay of a task is in the launch suite."""

import numpy as np

from cases import MIB, Case, Run

CHUNK_COUNT, POLL_COUNT = 8, 2000


def create_pipeline_case(device):
    # On a GPU, `steps` is chosen so that the kernel takes about as long as each of a chunk's two transfers.
    count, steps = (16 * MIB // 4, 200) if device.is_gpu else (MIB // 4, 4)

    def get_scrambled(_):
        numbers = np.arange(1, CHUNK_COUNT + 1, dtype=np.uint32)
        for _ in range(steps):
            numbers ^= numbers << 13
            numbers ^= numbers >> 17
            numbers ^= numbers << 5
        return numbers.repeat(count)

    work, max_ratio = ("pipeline", CHUNK_COUNT, count, steps), 0.6 if device.is_gpu else None
    runs = [
        Run("tycho", *work, 1),
        Run("tycho", *work, 0, label="Tycho, with `+`", max_ratio=max_ratio),
        Run("c", *work, label="plain C, a queue each"),
    ]
    return Case(f"{CHUNK_COUNT} chunks uploaded, computed and downloaded, with `*`", runs, get_scrambled)


def create_polling_case(title, *runs, **options):
    """Each result counts the calls that gave the right answer."""
    return Case(title, runs, lambda rounds: np.uint32(rounds * POLL_COUNT), **options)


def generate_cases(device):
    yield create_pipeline_case(device)
    steps = 2 * 10**6 if device.is_gpu else 10**7  # Tens of milliseconds, for one work-item.
    work = "done", POLL_COUNT, steps
    runs = Run("tycho", *work), Run("c", *work, label="`clGetEventInfo`", max_extra_seconds=1e-6)
    yield create_polling_case("`e:done()` on a running kernel", *runs, operation_count=POLL_COUNT)
    yield create_polling_case(
        "idle `cl.poll()`", Run("tycho", "idle_poll", POLL_COUNT), operation_count=POLL_COUNT, max_figure=1e-6
    )
    longest = Run("tycho", "longest_poll", POLL_COUNT, steps)
    yield create_polling_case("longest `cl.poll()` during a kernel", longest, max_figure=1e-3)

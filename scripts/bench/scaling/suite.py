"""The time for each item of a large job, against that of a job a tenth the size."""

import numpy as np

from cases import Case, Run

PATTERNS = """row_updates_without_collection recorded_row_updates live_expressions_on_views user_events
failed_user_events launches_behind_one_user_event long_recording many_recordings parallel_groups_in_sequence
parallel_host_steps many_queues one_callback_per_poll""".split()
LARGE_COUNT, SMALL_COUNT = 20000, 2000


def generate_cases(device):
    for name in PATTERNS:
        small_run = Run("tycho", name, SMALL_COUNT, label="a tenth the size", operation_count=SMALL_COUNT, max_ratio=2,
                        get_expected=lambda _: np.int32(SMALL_COUNT))
        yield Case(name.replace("_", " "), [Run("tycho", name, LARGE_COUNT), small_run],
                   lambda _: np.int32(LARGE_COUNT), operation_count=LARGE_COUNT, round_count=3)

"""Memory in loops that neither wait, release nor collect. Reads Linux's /proc."""

import numpy as np

from cases import GIB, MIB, Case, Run


def generate_cases(device):
    def create_case(title, function, repeat_count, limit):
        runs = [Run("tycho", function, repeat_count)]
        return Case(
            title,
            runs,
            lambda _: np.uint32(repeat_count),
            unit="bytes",
            max_figure=limit,
            round_count=1,
            warm_up_count=0,
        )

    yield create_case("a million launches: growth after the first tenth", "launches", 10**6, 8 * MIB)
    yield create_case("500 dropped buffers of 64 MiB: peak", "dropped_buffers", 500, GIB)

"""Between Lua values and packed memory, for each number. The numbers are the floats 1, 2, 3 and so on."""

import numpy as np

from cases import Case, Run

NUMBER_COUNT = 2**20


def generate_cases(device):
    def create_case(title, function, *other_runs):
        runs = [Run("tycho", function, NUMBER_COUNT), *other_runs]
        return Case(
            title, runs, lambda _: np.arange(1, NUMBER_COUNT + 1, dtype=np.float32), operation_count=NUMBER_COUNT
        )

    for title, function in ("table to buffer", "write_table"), ("buffer to table", "read_table"):
        yield create_case(title, function, Run("c", function, NUMBER_COUNT, label="bare C loop", max_ratio=1.2))

    flat = {"label": "Tycho, flat table", "max_ratio": 2}
    bare = {"label": "bare C loop"}
    yield create_case(
        "structs to buffer",
        "write_structs",
        Run("tycho", "write_table", NUMBER_COUNT, **flat),
        Run("c", "write_structs", NUMBER_COUNT, **bare),
    )
    yield create_case(
        "buffer to structs",
        "read_structs",
        Run("tycho", "read_table", NUMBER_COUNT, **flat),
        Run("c", "read_structs", NUMBER_COUNT, **bare),
    )

    for title, function in ("`h[i] = x`", "set_elements"), ("`x = h[i]`", "get_elements"):
        yield create_case(title, function, Run("c", function, NUMBER_COUNT, label="bare C metamethod", max_ratio=1.3))

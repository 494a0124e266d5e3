"""Each kind of call beside the OpenCL calls that it replaces, through all three hosts, at irregular sizes."""

import numpy as np

from cases import Case, Run

SMALL, LARGE = (37, 29), (2003, 1997)


def get_indices(width, height):
    return np.arange(width * height, dtype=np.uint32)


def repeat_pattern(*pattern):
    return lambda width, height: np.resize(np.array(pattern, np.uint32), width * height)


def get_box(width, height):
    """All but the first row and column."""
    values = get_indices(width, height).reshape(height, width)
    values[0, :] = values[:, 0] = 0
    return values


def get_packed_box(width, height):
    values = get_box(width, height)[1:, 1:].ravel()
    return np.concatenate([values, np.zeros(width * height - values.size, np.uint32)])


def get_pattern(width, height):
    values = repeat_pattern(1, 2, 3)(width, height)
    values[values.size // 3 * 3 :] = 0
    return values


def get_view_result(width, height):
    values = get_indices(width, height)
    values[:128] = 0
    return values


# Maps each operation to a function that returns the expected contents of its target.
SIZED = {
    "new_buffer": repeat_pattern(0),
    "new_buffer_from_bytes": get_indices,
    "new_host": repeat_pattern(0),
    "write_host": get_indices,
    "write_bytes": get_indices,
    "read_host": get_indices,
    "read_bytes": get_indices,
    "read_async": get_indices,
    "fill": repeat_pattern(7),
    "fill_pattern": get_pattern,
    "copy": get_indices,
    "write_box": get_box,
    "read_box": get_packed_box,
    "copy_box": get_box,
    "grow": get_indices,
    "map": get_indices,
    "new_image": get_indices,
    "image_write": get_indices,
    "image_read": get_indices,
    "image_fill": repeat_pattern(7),
    "image_copy": get_indices,
    "image_to_buffer": get_indices,
    "buffer_to_image": get_indices,
    "launch_on_view": get_view_result,
    "launch_with_struct": get_indices,
    "launch_with_image": get_indices,
    "save_npy": get_indices,
    "load_npy": get_indices,
}
UNSIZED = {
    "set_arg": get_indices,
    "event_wait": get_indices,
    "callback": get_indices,
    "user_event": get_indices,
    "two_queues": get_indices,
    "marker": repeat_pattern(0),
    "finish": repeat_pattern(0),
    "new_sampler": repeat_pattern(0),
    "new_queue": repeat_pattern(0),
    "new_kernel": repeat_pattern(0),
    "property": repeat_pattern(0),
    "load_binary": repeat_pattern(0),
}


def create_case(name, size, repeat_count, get_expected):
    def create_run(contender, **options):
        return Run(contender, name, *size, repeat_count, **options)

    runs = [
        create_run("tycho:executable"),
        create_run("c", max_ratio=1.3),
        create_run("tycho:module", label="in `lua5.4`"),
        create_run("tycho:embedded", label="embedded"),
    ]
    title = name.replace("_", " ") + (f", {size[0]} × {size[1]}" if name in SIZED else "")
    return Case(
        title, runs, lambda _: get_expected(*size), operation_count=repeat_count, round_count=21 if size == SMALL else 9
    )


def generate_cases(device):
    for size, repeat_count in (SMALL, 100), (LARGE, 2):
        for name, get_expected in SIZED.items():
            yield create_case(name, size, repeat_count, get_expected)
    for name, get_expected in UNSIZED.items():
        yield create_case(name, SMALL, 5 if name in ("load_binary", "new_queue") else 200, get_expected)

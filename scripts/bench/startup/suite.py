"""From source to a first result."""

from pathlib import Path

import numpy as np

from cases import Case, Run

ITEM_COUNT = 256
HEADER_BYTES = 20_000

DECLARATIONS = """
/* The state of body {n}, and one step of its motion. */
#define SAMPLES_{n} 4
typedef float real_{n};
typedef struct {{
  float4 position, velocity;
  real_{n} samples[SAMPLES_{n}];
  uint flags;
}} Body{n};

real_{n} step_{n}(global Body{n} *body, real_{n} dt) {{
  real_{n} energy = 0;
  for (int i = 0; i < SAMPLES_{n}; i++) energy += body->samples[i] * {n}.5f; // Weighted by number.
#ifdef DAMPED
  body->velocity *= 0.99f;
#endif
  if (body->flags & 1) body->position += body->velocity * dt;
  return energy + dot(body->velocity, body->velocity);
}}
"""
KERNEL = "kernel void move_{n}(global Body{n} *bodies) {{ step_{n}(bodies + get_global_id(0), 0.1f); }}\n"


def write_source(kilobytes):
    """Writes source_KILOBYTES.cl, which includes that much in headers. Returns the number of structs."""
    structs_per_header = HEADER_BYTES // len(DECLARATIONS.format(n=1000)) + 1
    headers = range(kilobytes * 1000 // HEADER_BYTES)
    for header in headers:
        numbers = range(1000 + header * structs_per_header, 1000 + (header + 1) * structs_per_header)
        text = "".join(DECLARATIONS.format(n=n) for n in numbers) + KERNEL.format(n=numbers[-1])
        Path(f"header_{header}.h").write_text("#pragma once\n" + text)
    Path(f"source_{kilobytes}.cl").write_text("".join(f'#include "header_{header}.h"\n' for header in headers))
    return len(headers) * structs_per_header


def get_squares(_):
    return np.arange(ITEM_COUNT, dtype=np.uint32) ** 2


def create_start_run(contender, function="first_result", **options):
    return Run(contender, function, ITEM_COUNT, is_new_process=True, **options)


def create_analysis_run(kilobytes, **options):
    struct_count = write_source(kilobytes)
    sizes = np.full(struct_count, 64, np.uint32)
    return Run("tycho", "read_source", kilobytes, struct_count, get_expected=lambda _: sizes, **options)


def generate_cases(device):
    round_count = 5 if device.is_gpu else 7
    runs = [
        create_start_run("tycho"),
        Run("listing", "list", label="C, listing devices", get_expected=lambda _: np.uint32(1), max_ratio=1.25,
            is_new_process=True),
        create_start_run("c", "saved_result", variant="from a saved binary", max_ratio=1.1),
        create_start_run("c", variant="from source"),
        create_start_run("pyopencl"),
    ]
    yield Case("process start to first result, warm caches", runs, get_squares, max_peer_ratio=0.5,
               round_count=5 if device.is_gpu else 21, warm_up_count=2, is_headline=True)
    runs = [create_start_run("tycho", "edited_result"), create_start_run("c", "edited_result", max_ratio=1.1)]
    yield Case("process start to first result, edited kernel", runs, get_squares, round_count=round_count,
               warm_up_count=0)

    cold_build = Run("c", "cold_build", ITEM_COUNT, 1000, label="the driver's cold build", max_ratio=0.1)
    yield Case("inlining and analysing 1 MB of source", [create_analysis_run(1000), cold_build], get_squares,
               round_count=1 if device.is_gpu else 3, warm_up_count=0, uses_private_modules=True)
    runs = [create_analysis_run(1000),
            create_analysis_run(200, operation_count=0.2, label="Tycho, 5 × 200 kB", max_ratio=1.25)]
    yield Case("the same, for linearity", runs, None, round_count=round_count, uses_private_modules=True)

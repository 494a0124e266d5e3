"""The Python side of a contender. README.md defines the protocol."""

import os
import sys
import time

start_time = None


def send_number(number):
    print(number, flush=True)


def restart_clock():
    """Excludes the work done so far in this round from its time."""
    global start_time
    start_time = time.perf_counter()


def iterate_rounds():
    """Times each iteration of `for _ in iterate_rounds():`."""
    send_number(0)
    while sys.stdin.readline() == "round\n":
        restart_clock()
        yield
        send_number(time.perf_counter() - start_time)


def serve_requests(functions):
    """Calls the functions that the harness names. Each returns its result as a NumPy array."""
    for line in sys.stdin:
        name, *arguments = line.split()
        result = functions[name](*map(int, arguments))
        send_number(result.nbytes)
        sys.stdout.buffer.write(result.data)
        sys.stdout.buffer.flush()


def read_source(name="kernels.cl"):
    with open(os.path.join(os.environ["BENCH_SUITE"], name), encoding="utf-8") as file:
        return file.read()

"""What the PyOpenCL contenders share: a queue on the harness's device, and buffers."""

import os

import numpy as np
import pyopencl as cl

devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
context = cl.Context([next(device for device in devices if os.environ["BENCH_DEVICE"] in device.name)])
queue = cl.CommandQueue(context)


def create_filled_buffer(count, value):
    """A buffer of `count` copies of a NumPy scalar."""
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, count * value.nbytes)
    cl.enqueue_fill_buffer(queue, buffer, value, 0, buffer.size).wait()
    return buffer


def read_buffer(buffer):
    result = np.empty(buffer.size, np.uint8)
    cl.enqueue_copy(queue, result, buffer)
    return result

import numpy as np
import pyopencl as cl

from contender import iterate_rounds, read_source, serve_requests
from opencl_peer import context, create_filled_buffer, queue, read_buffer


def compute_squares(items):
    for _ in iterate_rounds():
        out = create_filled_buffer(items, np.uint32(0))
        cl.Program(context, read_source()).build().square(queue, (items,), None, out)
        result = read_buffer(out)
    return result


serve_requests({"first_result": compute_squares})

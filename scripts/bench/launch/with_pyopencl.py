import numpy as np
import pyopencl as cl

from contender import iterate_rounds, read_source, serve_requests
from opencl_peer import context, create_filled_buffer, queue, read_buffer

advance = cl.Program(context, read_source()).build().advance
advance.set_scalar_arg_dtypes([None, None, np.uint32, np.uint32])


def run_changing(item_count, launch_count):
    a, b, size = (
        create_filled_buffer(item_count, np.uint32(0)),
        create_filled_buffer(item_count, np.uint32(0)),
        (item_count,),
    )
    for _ in iterate_rounds():
        for i in range(1, launch_count + 1):
            advance(queue, size, None, b, a, i, i + 1)
            a, b = b, a
        queue.finish()
    return read_buffer(a)


def run_bound(item_count, launch_count):
    a, size = create_filled_buffer(item_count, np.uint32(0)), (item_count,)
    advance.set_args(a, a, 1, 1)
    for _ in iterate_rounds():
        for _ in range(launch_count):
            cl.enqueue_nd_range_kernel(queue, advance, size, None)
        queue.finish()
    return read_buffer(a)


serve_requests({"changing": run_changing, "bound": run_bound})

import numpy as np
import pyopencl as cl
import pyopencl.tools

from contender import iterate_rounds, serve_requests
from opencl_peer import context, create_filled_buffer, queue, read_buffer


def create_ramps(count):
    return np.tile(np.arange(256, dtype=np.uint32), count // 256)


def allocate_pinned(count):
    buffer = cl.Buffer(context, cl.mem_flags.ALLOC_HOST_PTR, 4 * count)
    access = cl.map_flags.READ | cl.map_flags.WRITE
    return cl.enqueue_map_buffer(queue, buffer, access, 0, count, np.uint32)[0]


def time_copies(target, data, repeat_count):
    for _ in iterate_rounds():
        for _ in range(repeat_count):
            cl.enqueue_copy(queue, target, data)
            queue.finish()
    return target


def upload(count, repeat_count):
    host = allocate_pinned(count)
    host[:] = create_ramps(count)
    return read_buffer(time_copies(create_filled_buffer(count, np.uint32(0)), host, repeat_count))


def upload_bytes(count, repeat_count):
    return read_buffer(
        time_copies(create_filled_buffer(count, np.uint32(0)), create_ramps(count).tobytes(), repeat_count)
    )


def download(count, repeat_count):
    buffer = create_filled_buffer(count, np.uint32(0))
    cl.enqueue_copy(queue, buffer, create_ramps(count))
    return time_copies(allocate_pinned(count), buffer, repeat_count)


def reallocate(count, repeat_count):
    pool, buffer = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue)), None
    for _ in iterate_rounds():
        for i in range(1, repeat_count + 1):
            if buffer:
                buffer.release()
            buffer = pool.allocate(4 * count)
            cl.enqueue_fill_buffer(queue, buffer, np.uint32(i), 0, 4 * count).wait()
    return read_buffer(buffer)[: 4 * count]


serve_requests(globals())

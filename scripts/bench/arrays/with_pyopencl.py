"""Uses a memory pool, and kernels that are built before the clock starts."""

import numpy as np
from pyopencl import algorithm, array, clrandom, elementwise, reduction, scan, tools

from array_peer import Peer
from contender import serve_requests
from opencl_peer import context, queue

pool = tools.MemoryPool(tools.ImmediateAllocator(queue))


class PyOpenCL(Peer):
    finish = staticmethod(queue.finish)
    generator = clrandom.PhiloxGenerator(context, seed=1)
    sum_kernel = reduction.ReductionKernel(context, np.float32, "0", "a+b", arguments="const float *in")
    scan_kernel = scan.InclusiveScanKernel(context, np.uint32, "a+b", neutral="0")
    sort_kernel = algorithm.RadixSort(context, "uint *keys", "keys[i]", ["keys"], bits_at_a_time=4)

    def upload(self, data):
        return array.to_device(queue, data, allocator=pool)

    def download(self, values):
        return values.get()

    def create_evaluator(self, _count):
        return elementwise.ElementwiseKernel(context, "const float *a, const float *b, const float *c, float *out",
                                             "out[i] = 2 * a[i] + b[i] * c[i] - a[i] / 3")

    def compute_sum(self, values):
        return self.sum_kernel(values, allocator=pool).get()

    def compute_scan(self, keys, out):
        self.scan_kernel(keys, out, allocator=pool)

    def sort_keys(self, keys):
        (result,), _ = self.sort_kernel(keys, allocator=pool)
        return result

    def fill_uniform(self, out):
        self.generator.fill_uniform(out)


serve_requests(PyOpenCL())

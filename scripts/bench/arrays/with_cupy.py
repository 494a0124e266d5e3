import cupy
from cupy_backends.cuda.libs import curand

from array_peer import Peer, evaluate_with_operators
from contender import serve_requests


@cupy.fuse
def evaluate_fused(a, b, c, out):
    out[...] = evaluate_with_operators(a, b, c)


class CuPy(Peer):
    generator = cupy.random.default_rng(1)
    upload, download = staticmethod(cupy.asarray), staticmethod(cupy.asnumpy)
    finish = staticmethod(cupy.cuda.runtime.deviceSynchronize)

    def create_evaluator(self, _count):
        return cupy.ElementwiseKernel("float32 a, float32 b, float32 c", "float32 out", "out = 2*a + b*c - a/3")

    def run_fused_expression(self, count, repeat_count):
        return self.run_expression(count, repeat_count, evaluate_fused)

    def run_curand_uniform(self, count, repeat_count):
        """RandomState has no `out`, and takes its result from CuPy's memory pool."""
        state = cupy.random.RandomState(1, curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
        values = self.repeat_work(repeat_count, lambda: state.random_sample(count, cupy.float32))
        return self.download(values.mean(dtype=float, keepdims=True).astype(cupy.float32))


serve_requests(CuPy())

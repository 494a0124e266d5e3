import numpy as np

from array_peer import HostPeer
from contender import serve_requests


class NumPy(HostPeer):
    generator = np.random.Generator(np.random.SFC64(1))  # The fastest of NumPy's bit generators.

    def create_evaluator(self, count):
        temporary = np.empty(count, np.float32)

        def evaluate(a, b, c, out):
            np.multiply(a, 2, out=out)
            np.add(out, np.multiply(b, c, out=temporary), out=out)
            np.subtract(out, np.divide(a, 3, out=temporary), out=out)

        return evaluate


serve_requests(NumPy())

"""The cases for a library with NumPy's interface."""

import numpy as np

from contender import iterate_rounds, restart_clock


def read_input(name, dtype, count):
    return np.fromfile(f"{name}.bin", dtype, count)


def evaluate_with_operators(a, b, c):
    return 2 * a + b * c - a / 3


class Peer:
    """Serves request NAME with method run_NAME. A subclass defines upload, download, finish and create_evaluator,
    and overrides the operations that its library spells differently."""

    def repeat_work(self, repeat_count, work):
        """Calls `work` that many times in each round, and returns its last result."""
        result = None
        for _ in iterate_rounds():
            for _ in range(repeat_count):
                result = None  # Returns the previous result's memory to the library's pool.
                result = work()
            self.finish()
        return result

    def upload_operands(self, count):
        return [self.upload(read_input("floats", np.float32, count)) for _ in range(3)]

    def run_expression(self, count, repeat_count, evaluate=None):
        (a, b, c), out = self.upload_operands(count), self.upload(np.zeros(count, np.float32))
        evaluate = evaluate or self.create_evaluator(count)
        self.repeat_work(repeat_count, lambda: evaluate(a, b, c, out))
        return self.download(out)

    def run_naive_expression(self, count, repeat_count):
        a, b, c = self.upload_operands(count)
        return self.download(self.repeat_work(repeat_count, lambda: evaluate_with_operators(a, b, c)))

    def run_sum(self, count, repeat_count):
        bits = self.upload(read_input("bits", np.float32, count))
        return np.array([self.repeat_work(repeat_count, lambda: self.compute_sum(bits))], np.float32)

    def run_scan(self, count, repeat_count):
        keys, out = self.upload(read_input("keys", np.uint32, count)), self.upload(np.zeros(count, np.uint32))
        self.repeat_work(repeat_count, lambda: self.compute_scan(keys, out))
        return self.download(out)

    def run_sort(self, count, repeat_count):
        unsorted = self.upload(read_input("keys", np.uint32, count))

        def sort_copy():
            keys = unsorted.copy()
            self.finish()
            restart_clock()
            return self.sort_keys(keys)

        return self.download(self.repeat_work(repeat_count, sort_copy))

    def run_uniform(self, count, repeat_count):
        out = self.upload(np.zeros(count, np.float32))
        self.repeat_work(repeat_count, lambda: self.fill_uniform(out))
        return np.array([self.download(out).mean(dtype=float)], np.float32)

    def compute_sum(self, values):
        return float(values.sum())

    def compute_scan(self, keys, out):
        keys.cumsum(dtype=np.uint32, out=out)

    def sort_keys(self, keys):
        keys.sort()
        return keys

    def fill_uniform(self, out):
        self.generator.random(out.size, np.float32, out)

    def __getitem__(self, request):
        return getattr(self, f"run_{request}")


class HostPeer(Peer):
    """A library whose arrays are NumPy's, and whose calls are synchronous."""

    upload = download = staticmethod(np.asarray)

    def finish(self):
        pass

import numexpr

from array_peer import HostPeer
from contender import serve_requests


class Numexpr(HostPeer):
    def create_evaluator(self, _count):
        # In a NumExpr signature, `float` stands for float32.
        compiled = numexpr.NumExpr("2*a + b*c - a/3", signature=[(name, float) for name in "abc"])
        return lambda a, b, c, out: compiled(a, b, c, out=out, order="K", casting="same_kind", ex_uses_vml=False)


serve_requests(Numexpr())

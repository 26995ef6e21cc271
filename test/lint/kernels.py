"""Triton kernels with one fault each. Prints the PTX of one: kernels.py NAME before|after"""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def column_sums(out, matrix, n, FIXED: tl.constexpr):
    lanes = tl.program_id(0) * 128 + tl.arange(0, 128)
    total = tl.zeros([128], tl.float32)
    for step in range(n):
        total += tl.load(matrix + (step * n + lanes if FIXED else lanes * n + step))
    tl.store(out + lanes, total)


@triton.jit
def pair_sums(out, pairs, n, FIXED: tl.constexpr):
    lanes = tl.program_id(0) * 128 + tl.arange(0, 128)
    if FIXED:
        first, second = tl.split(tl.load(pairs + 2 * lanes[:, None] + tl.arange(0, 2)[None, :]))
    else:
        first, second = tl.load(pairs + 2 * lanes), tl.load(pairs + 2 * lanes + 1)
    tl.store(out + lanes, first + second)


@triton.jit
def ring_sum(out, ring, n, FIXED: tl.constexpr):
    lanes = tl.arange(0, 128)
    total = tl.zeros([128], tl.float32)
    for step in range(1000):
        total += tl.load(ring + ((step + lanes) & (n - 1) if FIXED else (step + lanes) % n))
    tl.store(out + lanes, total)


def main(name: str, state: str) -> None:
    kernel = globals()[name]
    signature = dict(zip(kernel.arg_names, ["*fp32", "*fp32", "i32", "constexpr"], strict=True))
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(2)}
    source = ASTSource(kernel, signature, {"FIXED": state == "after"}, aligned)
    print(triton.compile(source, target=GPUTarget("cuda", 80, 32)).asm["ptx"])


if __name__ == "__main__":
    main(*sys.argv[1:])

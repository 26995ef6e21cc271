"""A real kernel, compiled for a named GPU on a machine that has none."""

import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import ptxq


@triton.jit
def scale(source, target, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + offsets, tl.load(source + offsets) * 2)


def compiled(attributes):
    signature = {"source": "*fp32", "target": "*fp32", "BLOCK": "constexpr"}
    source = ASTSource(scale, signature, {"BLOCK": 1024}, attributes)
    return ptxq.parse(triton.compile(source, GPUTarget("cuda", 80, 32)).asm["ptx"])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))


def test_alignment_decides_whether_loads_are_vectorised():
    aligned = compiled({(index,): [["tt.divisibility", 16]] for index in (0, 1)})
    assert not aligned.find("ld.global", where="width<128", kernel="scale")
    assert [load.facts.sectors for load in aligned.find("ld.global")] == [16, 16]
    assert not aligned.check()
    assert not aligned.lint()

    unaligned = compiled({})
    narrow = unaligned.find("ld.global", where="width<128", kernel="scale")
    assert len(narrow) == 8
    assert narrow[0].source.file == __file__
    (difference,) = ptxq.diff(aligned, unaligned)
    assert difference.causes[0].new == "8 ld of 32 bits"

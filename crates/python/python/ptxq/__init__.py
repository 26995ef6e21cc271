"""Query, check, lint and compare NVIDIA PTX, without a GPU.

>>> import ptxq
>>> module = ptxq.parse("ld.global.f32 %f1, [%rd1];")
>>> module.find("ld.global", where="width<128")
[1 result: <1: ld.global.f32 %f1, [%rd1];>]
"""

from ptxq._errors import DamageError, Error, UnreadError
from ptxq._module import Function, Module, diff
from ptxq._native import VERSION, Instruction
from ptxq._read import load, load_all, parse
from ptxq._records import (
    Capture,
    Difference,
    Facts,
    Finding,
    Match,
    Operand,
    Record,
    Source,
    Stats,
)
from ptxq._results import Results

__version__ = VERSION
__all__ = [
    "Capture",
    "DamageError",
    "Difference",
    "Error",
    "Facts",
    "Finding",
    "Function",
    "Instruction",
    "Match",
    "Module",
    "Operand",
    "Record",
    "Results",
    "Source",
    "Stats",
    "UnreadError",
    "diff",
    "load",
    "load_all",
    "parse",
]

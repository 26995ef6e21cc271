"""Modules and their functions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import overload

from ptxq._native import Document, Instruction
from ptxq._records import Difference, Finding, Match, Record, Stats, loads, results
from ptxq._results import Results

Words = str | Sequence[str] | None
Block = int | Sequence[int] | None


class Module:
    """A PTX module. Get one from `parse`, `load` or `load_all`.

    A `kernel` argument names functions as `ptxq --kernel` does: by mangled name, source name or
    glob. A `block` is the shape of a thread block, such as `128` or `(32, 8)`.
    """

    def __init__(self, document: Document, path: str) -> None:
        self._document = document
        self.path = path
        """The file that it was read from, or `<string>`."""
        self.member = document.member
        """Which module of a compiled file it is, or None."""
        self.arch = document.arch
        """The architecture that a compiled file gives it, or None."""

    @property
    def text(self) -> str:
        """Its PTX."""
        return self._document.text

    @cached_property
    def header(self) -> Record:
        """Its `version`, `targets` and `address_size`."""
        return Record(loads(self._document.header()))

    @property
    def functions(self) -> Results[Function]:
        """The kernels and functions that have a body."""
        return Results(Function(self, *outline) for outline in self._document.functions())

    def function(self, name: str) -> Function:
        """The one kernel or function that `name` selects."""
        item = self._document.select(name)
        return next(function for function in self.functions if function._item == item)

    @property
    def variables(self) -> Results[Record]:
        """The module-scope variables, as `ptxq dump --json` gives them."""
        return results(Record, self._document.variables())

    @property
    def instructions(self) -> Results[Instruction]:
        """Every instruction."""
        return Results(self._document.instructions(None))

    def find(
        self,
        pattern: str = "*",
        where: Words = None,
        *,
        kernel: Words = None,
        callees: bool = False,
        block: Block = None,
    ) -> Results[Instruction]:
        """The instructions that fit a pattern and conditions, as for `ptxq find`.

        With `callees`, what `kernel` may call is searched too. A search that cannot match raises
        `Error`: a misspelt modifier, an unknown kernel, `source=` without line information.
        """
        search = {
            "pattern": pattern,
            "conditions": listed(where),
            "kernels": _kernels(kernel),
            "callees": callees,
            "block": _shape(block),
        }
        return Results(self._document.find(search))

    def query(self, source: str, *, block: Block = None) -> Results[Match]:
        """The matches of a tree-sitter query, which may use `#is-a?`, `#where?` and `#feeds?`."""
        return results(Match, self._document.query(source, _shape(block)))

    def check(
        self,
        *,
        target: str | None = None,
        version: str | None = None,
        cuda: str | None = None,
        whole_program: bool = False,
    ) -> Results[Finding]:
        """What ptxas would refuse or warn of. The options are those of `ptxq check`."""
        options = {
            "target": target,
            "version": version,
            "cuda": cuda,
            "whole_program": whole_program,
        }
        return results(Finding, self._document.check(options))

    def lint(
        self,
        *,
        kernel: Words = None,
        block: Block = None,
        allow: Words = None,
        warn: Words = None,
        deny: Words = None,
        config: str | os.PathLike[str] | None = None,
        allow_unread: bool = False,
    ) -> Results[Finding]:
        """Why kernels are wrong or slow. The options are those of `ptxq lint`.

        A `ptxq.toml` is read only if `config` names it. A function that is too complex to judge
        raises `UnreadError`, unless `allow_unread` is set.
        """
        rules = None if config is None else (str(config), Path(config).read_text("utf-8-sig"))
        options = {
            "kernels": _kernels(kernel),
            "block": _shape(block),
            "config": rules,
            "allow": listed(allow),
            "warn": listed(warn),
            "deny": listed(deny),
            "allow_unread": allow_unread,
        }
        return results(Finding, self._document.lint(options))

    def stats(self, *, kernel: Words = None, block: Block = None) -> Results[Stats]:
        """The figures of each function, as for `ptxq stats`."""
        options = {"kernels": _kernels(kernel), "block": _shape(block)}
        return results(Stats, self._document.stats(options))

    def __repr__(self) -> str:
        member = f"({self.member})" if self.member else ""
        return f"<Module {self.path + member!r}>"


class Function:
    """A kernel or a function."""

    def __init__(self, module: Module, name: str, kind: str, item: int) -> None:
        self.module = module
        """The module that it is in."""
        self.name = name
        """Its name, as mangled."""
        self.kind = kind
        """`"entry"` for a kernel, else `"func"`."""
        self._item = item

    @property
    def demangled(self) -> str:
        """Its name in the source language."""
        return self.module._document.demangled(self._item) or self.name

    @property
    def params(self) -> Results[Record]:
        """Its parameters, each with `name`, `type`, `size`, `align` and `offset`."""
        return Results(self._signature.params)

    @property
    def results(self) -> Results[Record]:
        """What it returns, as `params`."""
        return Results(self._signature.results)

    @property
    def directives(self) -> dict[str, list[int]]:
        """The values of `.reqntid` and its like, by name."""
        return {it["name"]: it["values"] for it in self._signature.directives}

    @property
    def instructions(self) -> Results[Instruction]:
        """Its instructions, those of nested blocks included."""
        return Results(self.module._document.instructions(self._item))

    def find(
        self, pattern: str = "*", where: Words = None, *, callees: bool = False, block: Block = None
    ) -> Results[Instruction]:
        """As `Module.find`, in this function."""
        return self.module.find(pattern, where, kernel=self.name, callees=callees, block=block)

    @cached_property
    def _signature(self) -> Record:
        return Record(loads(self.module._document.signature(self._item)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[Module, int]:
        return self.module, self._item

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"


@overload
def diff(
    old: Module, new: Module, *, context: int = 0, ignore_respelling: bool = False
) -> Results[Difference]: ...
@overload
def diff(
    old: Function, new: Function, *, context: int = 0, ignore_respelling: bool = False
) -> Results[Difference]: ...
def diff(
    old: Module | Function,
    new: Module | Function,
    *,
    context: int = 0,
    ignore_respelling: bool = False,
) -> Results[Difference]:
    """What differs between two modules, or two functions of any names, as for `ptxq diff`."""
    functions = None
    if isinstance(old, Function) and isinstance(new, Function):
        functions = old._item, new._item
        old, new = old.module, new.module
    if not (isinstance(old, Module) and isinstance(new, Module)):
        raise TypeError("diff takes two modules or two functions")
    options = {"functions": functions, "context": context, "ignore_respelling": ignore_respelling}
    return results(Difference, old._document.diff(new._document, options))


def listed(words: Words) -> list[str]:
    """One word or several, as a list."""
    return [words] if isinstance(words, str) else list(words or ())


def _kernels(kernel: Words) -> list[str]:
    if kernel is not None and not listed(kernel):
        raise ValueError("kernel names no function; pass None for all")
    return listed(kernel)


def _shape(block: Block) -> str | None:
    if block is None:
        return None
    return str(block) if isinstance(block, int | str) else ",".join(map(str, block))

"""The records of the command's JSON. A key is also an attribute."""

from __future__ import annotations

import json
from typing import Any, TypeVar

from ptxq._results import Results


class Record(dict[str, Any]):
    """A JSON object: `record.line` is `record["line"]`."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no key {name!r}; the keys are {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Operand(Record):
    """An operand. An integer constant also has `value`, a decimal string."""

    name: str | None
    role: str
    kind: str
    text: str


class Source(Record):
    """A place in the compiled program, and the calls that it was inlined at, outward."""

    file: str | None
    line: int
    column: int
    inlined_at: list[Record]


class Facts(Record):
    """What the analysis knows of an instruction; None where it is unknown."""

    loop: int
    sectors: int | None
    bank_ways: int | None
    stride: int | None
    divergent: bool | None
    live: int | None


class Capture(Record):
    """A node that a query has captured."""

    name: str
    kind: str
    text: str
    start_byte: int
    end_byte: int
    line: int
    column: int


class Match(Record):
    """A match of a query, as `ptxq query --json` gives it."""

    pattern: int
    captures: list[Capture]

    def __repr__(self) -> str:
        words = (f"{it.line}: @{it.name} {_one_line(it.text)}" for it in self.captures)
        return f"<{', '.join(words) or f'pattern {self.pattern}'}>"


class Finding(Record):
    """A finding of `check` or `lint`, as their `--json` gives it."""

    severity: str
    code: str
    message: str
    help: str | None
    line: int
    column: int
    function: str | None
    source: Source | None
    user_source: Record | None
    notes: list[Record]

    def __repr__(self) -> str:
        own = self.user_source
        place = f"{own.file}:{own.line}" if own else self.line
        return _printable(f"<{place}: {self.severity}[{self.code}]: {self.message}>")

    def __str__(self) -> str:
        notes = [f"  {note.label}: {note.text}" for note in self.notes]
        advice = [f"  help: {self.help}"] if self.help else []
        return "\n".join([repr(self)[1:-1], *map(_printable, notes + advice)])


class Stats(Record):
    """The figures of one function, as `ptxq stats --json` gives them."""

    function: str
    kind: str
    line: int
    instructions: int
    opcodes: dict[str, int]
    families: dict[str, int]
    accesses: list[Record]
    f64: int
    tensor_core: int
    shared_bytes: int
    local_bytes: int
    live_registers: int | None
    occupancy: Record | None

    def __repr__(self) -> str:
        counts = f"{self.instructions} instructions, {self.live_registers} live registers"
        return f"<{self.function}: {counts}>"


class Difference(Record):
    """A function or variable that differs, as `ptxq diff --json --loc` gives it."""

    change: str
    kind: str
    name: str | None
    old_instructions: int
    new_instructions: int
    causes: list[Record]
    mnemonics: dict[str, int]
    lines: list[Record]

    def __repr__(self) -> str:
        changes = [line for line in self._lines() if line[0] != " "]
        detail = "; ".join((self._causes() or changes)[:2])
        return _printable(f"<{self._title()}{detail and ': '}{detail}>")

    def __str__(self) -> str:
        details = (f"  {line}" for line in self._causes() + self._lines())
        return "\n".join(map(_printable, [self._title(), *details]))

    def _title(self) -> str:
        return " ".join(filter(None, [self.change, self.kind, self.name]))

    def _causes(self) -> list[str]:
        return [f"{cause.what}: {cause.old} -> {cause.new}" for cause in self.causes]

    def _lines(self) -> list[str]:
        signs = {"added": "+", "removed": "-", "none": " "}
        return [f"{signs[line.change]} {line.text}" for line in self.lines]


def _printable(text: str) -> str:
    """Keep the input's text from acting on a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _one_line(text: str, width: int = 80) -> str:
    words = " ".join(text[: 4 * width].split())
    return _printable(words if len(words) <= width else words[:width] + "...")


_Kind = TypeVar("_Kind", bound=Record)
_decoder = json.JSONDecoder(object_pairs_hook=Record)


def loads(text: str) -> Any:
    """Read JSON, with each object a `Record`."""
    return _decoder.decode(text)


def results(kind: type[_Kind], text: str) -> Results[_Kind]:
    """Read a JSON list of records of one kind."""
    return Results(map(kind, loads(text)))

"""From text, bytes and files to modules."""

import os
from collections.abc import Sequence

from ptxq import _native
from ptxq._errors import Error
from ptxq._module import Module, listed
from ptxq._results import Results


def parse(text: str | bytes, *, allow_damage: bool = False) -> Module:
    """Read one module or fragment, such as Triton's `kernel.asm["ptx"]`.

    Text that does not parse, or holds no PTX, raises `DamageError`, so that an assert cannot pass
    by accident. With `allow_damage`, the module has the statements that survive.
    """
    how = _reading("<string>", None, allow_damage, allow_unread=False)
    if isinstance(text, str):
        return _only(_native.read_text(text, how), "<string>")
    return _only(_native.read_bytes(text, how), "<string>")


def load(
    path: str | os.PathLike[str],
    *,
    arch: str | None = None,
    allow_damage: bool = False,
    allow_unread: bool = False,
) -> Module:
    """Read a PTX file, or a compiled file that has one module, for `arch` if that is given."""
    name = os.fspath(path)
    return _only(_native.read_file(name, _reading(name, arch, allow_damage, allow_unread)), name)


def load_all(
    path: str | os.PathLike[str],
    *,
    arch: str | Sequence[str] | None = None,
    allow_damage: bool = False,
    allow_unread: bool = False,
) -> Results[Module]:
    """Read every module of a library, object, fatbin, wheel or PTX file.

    A file without PTX raises `Error`. One that also has machine code for which there is no PTX
    raises `UnreadError`, unless `allow_unread` is set.
    """
    name = os.fspath(path)
    documents = _native.read_file(name, _reading(name, arch, allow_damage, allow_unread))
    return Results(Module(document, name) for document in documents)


def _reading(
    name: str, arch: str | Sequence[str] | None, allow_damage: bool, allow_unread: bool
) -> dict[str, object]:
    return {
        "name": name.encode(errors="replace").decode(),
        "archs": listed(arch),
        "allow_damage": allow_damage,
        "allow_unread": allow_unread,
    }


def _only(documents: list[_native.Document], name: str) -> Module:
    if len(documents) != 1:
        raise Error(f"{name} holds {len(documents)} modules; use load_all, or load with an arch")
    return Module(documents[0], name)

"""Lists that read well in a failed assert."""

from typing import TypeVar

_Item = TypeVar("_Item")

# pytest cuts the middle out of a longer text.
_REPR_WIDTH = 220


class Results(list[_Item]):
    """A list. Its `repr` gives the count and the first items; `print` shows all, one a line."""

    __slots__ = ()

    def __repr__(self) -> str:
        if not self:
            return "[]"
        text = f"[{len(self)} result{'s' * (len(self) > 1)}: {self[0]!r}"
        for item in self[1:_REPR_WIDTH]:
            longer = f"{text}, {item!r}"
            if len(longer) > _REPR_WIDTH:
                return f"{text}, ...]"
            text = longer
        return f"{text}]"

    def __str__(self) -> str:
        return "\n".join(map(str, self))

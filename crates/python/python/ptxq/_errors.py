"""What the package raises."""


class Error(Exception):
    """A pattern, condition, query or name that is wrong, or that cannot match this input."""


class DamageError(Error):
    """Input that does not parse, or that holds no PTX."""


class UnreadError(Error):
    """Code that a result would say nothing about: machine code, or a function too complex."""

"""What goes wrong, as the command's exit statuses have it."""

from ._report import Report


class Error(Exception):
    """Any failure of Slant's. `report` has what was found on the way, if anything."""

    report: Report | None = None


class InputError(Error, ValueError):
    """An argument is wrong, or the target is undefined somewhere in its ranges."""


class Impossible(Error):
    """It is proven that no network of the kind asked for can do it."""


class Refuted(Error):
    """A model breaks its own claim, so it cannot be saved. `verify` gives this as a verdict."""


class Unknown(Error):
    """There is no answer: time ran out, or a limit of size or precision was reached."""

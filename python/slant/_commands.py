"""The commands, as functions."""

from . import _program
from ._network import Network, made
from ._options import Box
from ._program import Watcher


def compile(target: str, *, on: Box, progress: Watcher = None, **options: object) -> Network:
    """Build the smallest network found for a target, and prove its error."""
    with _program.folder() as scratch:
        return made(scratch, _program.run(scratch, "compile", [target], {"on": on} | options, progress=progress))

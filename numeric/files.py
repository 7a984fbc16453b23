"""Paths, and writing files whole or not at all."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path


def real_path(path: Path) -> Path:
    """`path.resolve()`, which before Python 3.13 raises `RuntimeError` for a circle of links."""
    return Path(os.path.realpath(path))


def write_all(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Put `files` in `folder` once all are complete. A file of the same name is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as stage:
        # Paths are plain text here: with a file for each student, pathlib takes most of the time.
        moves: list[tuple[str, str]] = []
        for name, content in files:
            moves.append((os.path.join(stage, str(len(moves))), os.path.join(folder, name)))
            try:
                with open(moves[-1][0], "wb") as file:
                    file.write(content)
            except OSError as error:
                raise OSError(error.errno, error.strerror, moves[-1][1]) from None
        for parent in {os.path.dirname(target) for _, target in moves}:
            os.makedirs(parent, exist_ok=True)
        for staged, target in moves:
            os.replace(staged, target)

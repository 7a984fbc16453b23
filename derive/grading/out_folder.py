"""The output folder. A manifest says whose results it holds, and what the last run wrote."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import msgspec

from derive.formula.errors import InputError
from derive.grading.course import Outcome
from derive.grading.outputs import csv_text
from numeric.files import real_path, write_all

MANIFEST, CHANGES, FEEDBACK = ".manifest.json", "changes.csv", "feedback"
WRITTEN = ("grades.csv", "gradebook.csv", "unread.csv", "review.html", CHANGES, FEEDBACK)
_PATIENCE = 120  # seconds to wait for another run in the same folder
_FORCE = "Choose another --out, or add --force, which first copies what it replaces to replaced-N/."


class Manifest(msgspec.Struct):
    assignment: str
    key: str  # paths are relative to the folder, so that all can move together
    responses: str
    versions: dict[str, str]
    marks: dict[str, list[float | None]]  # each student's points, in the order of `versions`
    files: dict[str, str]  # the digest of each


class Change(NamedTuple):
    """A mark that differs between two runs. None is pending."""

    student: str
    question: str
    before: float | None
    after: float | None


class Written(NamedTuple):
    changes: list[Change]
    set_aside: str  # the folder that now holds files that were not known to be ours


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other runs on this machine out of `folder`, which is made if need be."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=_PATIENCE):
            yield
    except Timeout:
        raise InputError(f"another run is still writing to {folder}") from None


def _digest(content: bytes) -> str:
    """A checksum is enough to notice an edit, and a large class has hundreds of megabytes."""
    return f"{len(content):x}-{zlib.crc32(content):08x}"


def marks_of(outcome: Outcome) -> dict[str, list[float | None]]:
    return {graded.student.id: graded.points for graded in outcome.students}


def changes_since(
    questions: Iterable[str], marks: dict[str, list[float | None]], outcome: Outcome
) -> list[Change]:
    """The marks of `outcome` that differ from earlier `marks` for these `questions`."""
    names = list(questions)
    return [
        Change(graded.student.id, name, before, graded.entries[name].points)
        for graded in outcome.students
        for name, before in zip(names, marks.get(graded.student.id, ()), strict=False)
        if name in graded.entries and graded.entries[name].points != before
    ]


class OutFolder:
    """Replaces its own files whole, and nobody else's unless `force` is set."""

    def __init__(self, path: Path, key: Path, responses: Path, *, force: bool = False) -> None:
        self.path, self.force = path, force
        self._key, self._responses = self._relative(key), self._relative(responses)

    def _relative(self, path: Path) -> str:
        try:
            place = os.path.relpath(real_path(path), real_path(self.path))
        except ValueError:  # another drive
            place = str(real_path(path))
        return os.fsencode(Path(place).as_posix()).decode(errors="replace")

    def write(self, outcome: Outcome, files: Iterable[tuple[str, bytes]]) -> Written:
        with locked(self.path):
            earlier = self._manifest()
            if earlier and self._is_another(earlier, outcome):
                self._refuse(
                    f"{self.path} holds the results of {earlier.assignment}, from {earlier.key}"
                )
                theirs, earlier = list(earlier.files), None
            else:
                theirs = [] if earlier else self._feedback()
            changes = changes_since(earlier.versions, earlier.marks, outcome) if earlier else []
            if changes:
                table = csv_text([Change._fields, *changes]).encode("utf-8-sig")
                files = chain(files, [(CHANGES, table)])
            aside = self._replace(outcome, files, earlier, theirs)
        self.force = False
        return Written(changes, aside)

    def _replace(
        self,
        outcome: Outcome,
        files: Iterable[tuple[str, bytes]],
        earlier: Manifest | None,
        theirs: list[str],
    ) -> str:
        """The files pass one at a time, since those of a large class would fill the memory."""
        ours = (
            {os.fsdecode(n.encode()): digest for n, digest in earlier.files.items()}
            if earlier
            else {}
        )
        aside = next(
            f"replaced-{n}" for n in count(1) if not (self.path / f"replaced-{n}").exists()
        )
        digests: dict[str, str] = {}
        stale: list[str] = []
        foreign: list[str] = []
        unwritten = {*ours, *theirs}
        # A first run need not look for each of a large class's files.
        present = {entry.casefold() for entry in os.listdir(self.path)}

        def removed() -> Iterator[tuple[str, None]]:
            yield from ((name, None) for name in unwritten)

        def changed() -> Iterator[tuple[str, bytes]]:
            for name, content in chain(files, removed()):
                may_exist = name.partition("/")[0].casefold() in present
                found = self._content(name) if may_exist else None
                if found is not None and found != content and _digest(found) != ours.get(name):
                    foreign.append(name)
                    yield f"{aside}/{name}", found
                if content is not None:
                    unwritten.discard(name)
                    digests[os.fsencode(name).decode()] = _digest(content)
                    yield from [(name, content)] * (content != found)
                elif found is not None:
                    stale.append(name)
            # Without a manifest, as version 0.1.0 left its folders, nothing shows what was edited.
            if foreign and earlier:
                self._refuse(f"{self.path / min(foreign)} has been edited since it was written")
            yield MANIFEST, self._new_manifest(outcome, digests)

        write_all(self.path, changed(), stale)
        return aside if foreign else ""

    def _new_manifest(self, outcome: Outcome, digests: dict[str, str]) -> bytes:
        stamps, paths = outcome.stamps, (self._key, self._responses)
        manifest = Manifest(stamps.assignment, *paths, stamps.versions, marks_of(outcome), digests)
        return msgspec.json.encode(manifest)

    def _refuse(self, why: str) -> None:
        if not self.force:
            raise InputError(why, hint=_FORCE)

    def _manifest(self) -> Manifest | None:
        try:
            manifest = msgspec.json.decode((self.path / MANIFEST).read_bytes(), type=Manifest)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        # It names files to delete, so it may name none outside the folder.
        paths = map(Path, manifest.files)
        return None if any(path.anchor or ".." in path.parts for path in paths) else manifest

    def _is_another(self, earlier: Manifest, outcome: Outcome) -> bool:
        """The same assignment keeps its name, and either its file or all that it grades."""
        graded = outcome.stamps.versions, self._responses
        has_moved = earlier.key != self._key and (earlier.versions, earlier.responses) != graded
        return earlier.assignment != outcome.stamps.assignment or has_moved

    def _feedback(self) -> list[str]:
        files = (self.path / FEEDBACK).glob("*") if (self.path / FEEDBACK).is_dir() else ()
        return [f"{FEEDBACK}/{file.name}" for file in files if file.suffix in (".txt", ".html")]

    def _content(self, name: str) -> bytes | None:
        if not os.path.isfile(path := f"{self.path}/{name}"):
            return None
        with open(path, "rb") as file:
            return file.read()

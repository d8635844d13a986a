"""Reading within a limit, and writing so that a failure leaves every existing file as it was."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from qnnc.diagnostics import Span
from qnnc.errors import CANNOT_READ, CANNOT_WRITE, OVERWRITES_INPUT
from qnnc.limits import Limit

PathLike: TypeAlias = str | os.PathLike[str]
# Text, bytes, or pieces of text that are written as they come.
Content: TypeAlias = str | bytes | Iterable[str]


def read_bytes(path: PathLike, limit: Limit, span: Span | None = None) -> bytes:
    """Read a whole file, unless it is past the limit. An error points at `span`, where the file was named."""
    place = span or Span(str(path))
    try:
        with Path(path).open("rb") as file:
            status = os.fstat(file.fileno())
            limit.check(status.st_size, place)
            content = file.read() if stat.S_ISREG(status.st_mode) else file.read(limit.most + 1)
    except (OSError, ValueError) as fault:
        raise CANNOT_READ.error(f"cannot read {path}: {_reason(fault)}", span=span) from fault
    limit.check(len(content), place)
    return content


def read_text(path: PathLike, limit: Limit, span: Span | None = None) -> str:
    content = read_bytes(path, limit, span)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as fault:
        place = Span(str(path), content.count(b"\n", 0, fault.start) + 1)
        raise CANNOT_READ.error(f"{path} is not UTF-8 text", "save it again as UTF-8", place) from fault


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse outputs that cannot be written or would replace an input. Call it before long work."""
    taken = {_identity(Path(path)): f"the input {path}" for path in inputs}
    for path in (Path(output) for output in outputs if output is not None):
        with _writing(path):
            if str(path) == "-":
                raise CANNOT_WRITE.error("this output cannot go to standard output", "name a file")
            if _is_stream(path):
                continue
            if (identity := _identity(path)) in taken:
                raise OVERWRITES_INPUT.error(f"writing {path} would replace {taken[identity]}", "choose another name")
            taken[identity] = f"the output {path}"
            real = _real(path)
            if real.is_dir():
                raise CANNOT_WRITE.error(f"cannot write {path}: it is a folder", "name a file")
            if not real.parent.is_dir():
                raise CANNOT_WRITE.error(f"cannot write {path}: its folder does not exist")
            if not os.access(real.parent, os.W_OK) or (real.exists() and not os.access(real, os.W_OK)):
                raise CANNOT_WRITE.error(f"cannot write {path}: permission denied")


def write_file(path: PathLike, content: Content, inputs: Iterable[PathLike] = ()) -> None:
    write_files([(path, content)], inputs)


def write_files(outputs: Iterable[tuple[PathLike, Content]], inputs: Iterable[PathLike] = ()) -> None:
    """Write all the outputs or none. Each goes to a temporary file beside it, and all are renamed at the end."""
    contents = [(Path(path), content) for path, content in outputs]
    check_outputs((path for path, _ in contents), inputs)
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents:
            with _writing(path):
                if not _is_stream(path):
                    drafts[path] = _real(path).with_name(f".qnnc-{os.urandom(8).hex()}.tmp")
                _write_content(drafts.get(path, path), content)
        for path, draft in drafts.items():
            with _writing(path):
                if path.exists():
                    draft.chmod(stat.S_IMODE(path.stat().st_mode))
                draft.replace(_real(path))
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _write_content(path: Path, content: Content) -> None:
    descriptor = _descriptor(path)
    if descriptor is not None:
        sys.stdout.flush()  # what was printed before comes first
    # Opening /dev/stdout by its name would empty a file that the shell had opened for appending.
    with path.open("wb") if descriptor is None else os.fdopen(descriptor, "wb", closefd=False) as file:
        for piece in [content] if isinstance(content, str | bytes) else content:
            file.write(piece if isinstance(piece, bytes) else piece.encode(errors="backslashreplace"))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as fault:
        raise CANNOT_WRITE.error(f"cannot write {path}: {_reason(fault)}") from fault


def _reason(fault: Exception) -> str:
    return str(getattr(fault, "strerror", None) or fault).lower()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor, such as /dev/stdout, is written to and never replaced."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file() and not path.is_dir())


def _descriptor(path: Path) -> int | None:
    """The open file descriptor that the path names, through any links: 1 for /dev/stdout, 3 for /dev/fd/3."""
    if not path.exists():  # this also rules out a loop of links
        return None
    while _real(path.parent) != _real(Path("/dev/fd")):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name) if path.name.isdecimal() else None


def _identity(path: Path) -> object:
    """A key that is equal for two names of one file, whether they differ by a link or by letter case."""
    if not path.exists():
        return _real(path)
    status = path.stat()
    return status.st_dev, status.st_ino

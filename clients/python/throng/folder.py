"""A folder that holds one result, perhaps among the user's own files.

Its manifest, which `throng run --out` keeps too, lists the files that Throng wrote there, each with its
SHA-256. A file is an earlier result only while it is listed and unchanged. No other is removed or replaced.
"""

import contextlib
import errno
import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

MANIFEST = ".throng-results.json"
PIECE_BYTES = 1 << 20


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(PIECE_BYTES):
            digest.update(piece)
    return digest.hexdigest()


def earlier_results(folder: Path) -> set[Path]:
    """A name that leads through a link or out of the folder is none that Throng wrote."""
    try:
        listed = {
            folder / name: digest for name, digest in json.loads((folder / MANIFEST).read_bytes()).items()
        }
    except (FileNotFoundError, ValueError, AttributeError):
        return set()
    inside = [path for path in listed if path.is_file() and path.resolve() == path and folder in path.parents]
    return {path for path in inside if digest_of(path) == listed[path]}


def remove_result(folder: Path, path: Path) -> None:
    """With each subfolder that this empties."""
    path.unlink()
    with contextlib.suppress(OSError):
        for parent in path.relative_to(folder).parents[:-1]:
            (folder / parent).rmdir()


@contextlib.contextmanager
def replacing_results(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Removes the earlier results, and gives a subfolder in which to write the named files.

    They move up into the folder once all are written.
    """
    folder.mkdir(parents=True, exist_ok=True)
    folder = folder.resolve()
    earlier = earlier_results(folder)

    for path in (folder / name for name in names):
        if os.path.lexists(path) and path not in earlier:
            reason = "Not a result that Throng knows it wrote; move it, or save to another folder"
            raise FileExistsError(errno.EEXIST, reason, str(path))
    for path in earlier:
        remove_result(folder, path)
    (folder / MANIFEST).unlink(missing_ok=True)

    with tempfile.TemporaryDirectory(prefix="result-", dir=folder) as subfolder:
        staging = Path(subfolder)
        yield staging
        manifest = {name: digest_of(staging / name) for name in names}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2))
        for name in names:
            (staging / name).replace(folder / name)

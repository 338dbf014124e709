"""Files of a model on the Hugging Face hub, kept in its usual cache. Its client is loaded on first use."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ctxviz.errors import InputError

Progress = Callable[[int, int], object]  # the bytes of one file that have come, and its size

_found: dict[tuple[str, ...], Path] = {}


class Unreachable(InputError):
    """A download failed. The message says why, and the caller adds the remedy."""


def cached(repository: str, *names: str) -> Path | None:
    """The folder that holds all these files, if they were ever downloaded. It asks no server."""
    if (repository, *names) not in _found:
        from huggingface_hub import try_to_load_from_cache

        paths = [try_to_load_from_cache(repository, name) for name in names]
        if not all(isinstance(path, str) for path in paths):
            return None
        _found[repository, *names] = _folder(str(paths[0]), names[0])
    return _found[repository, *names]


def download(repository: str, *names: str, progress: Progress | None = None) -> Path:
    """The folder that holds these files. With no `progress`, the hub's own bar shows on a terminal."""
    from huggingface_hub import errors, hf_hub_download

    bar = _bar_for(progress) if progress else None
    try:
        paths = [hf_hub_download(repository, name, tqdm_class=bar) for name in names]
    except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError):
        raise Unreachable("The Hugging Face hub does not have it, or it needs a login.") from None
    except Exception as error:  # the client lets those of its HTTP library and of the disk through
        raise Unreachable(
            f"It could not be downloaded from the Hugging Face hub ({type(error).__name__})."
        ) from None
    return _folder(paths[0], names[0])


def _folder(path: str, name: str) -> Path:
    return Path(path).parents[name.count("/")]


def _bar_for(progress: Progress) -> Any:
    class Bar:
        """As much of tqdm as the client uses."""

        def __init__(self, *_: object, total: int | None = None, initial: int = 0, **__: object) -> None:
            self.n, self.total = initial, total

        def __enter__(self) -> "Bar":
            return self

        def __exit__(self, *_: object) -> None:
            pass

        def update(self, count: int = 1) -> None:
            self.n += count
            progress(self.n, self.total or self.n)

    return Bar

"""The newest log of a folder as it is now, with the calls of the tasks that it delegated."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ctxviz.chat import Call, Chat
from ctxviz.cost.folders import Bills, Source, sources
from ctxviz.errors import InputError
from ctxviz.files.agent_calls import Billed
from ctxviz.files.app_logs import path_to
from ctxviz.follow.tail import Tail, is_delegated

_SEARCH_SHARE = 20  # listing a folder takes at most a twentieth of the time
_QUIET_SECONDS = (
    60  # before going back to an earlier log, or two agents at work would swap the page each second
)
_ONE_EXCHANGE = 2  # messages
_FOR_GOOD = -1.0  # in place of a file's time, where no later writing would change what it is


class Followed:
    """A file or a folder. `tail` is None until a folder holds a log."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tail = None if path.is_dir() else Tail(path)
        self.chat: Chat | None = None
        self._made_of: object = None
        self._passed_over: dict[Path, float] = {}  # by when each was written
        self._shown: set[Path] = set()
        self._tasks: dict[Path, tuple[float, list[Billed]]] = {}
        self._files: list[tuple[float, Path]] = []
        self._next_search = 0.0

    @property
    def fault(self) -> str:
        return self.tail.fault if self.tail else "The folder holds no log yet."

    def poll(self) -> None:
        if self.path.is_dir() and (started := time.monotonic()) >= self._next_search:
            self._files = _newest_first(self.path)
            self._next_search = started + (time.monotonic() - started) * _SEARCH_SHARE
            self.tail = self._newest() or self.tail
        if not self.tail:
            return
        self.tail.poll()
        if chat := self.tail.chat:
            tasks = self._tasks_of(chat)
            if (made_of := (id(chat), chat, tasks)) != self._made_of:
                self._made_of, self.chat = made_of, _with_tasks(chat, tasks)

    def _newest(self) -> Tail | None:
        """Not a file that is no log, nor a delegated task's, which is written beside its parent's."""
        current = self.tail and self.tail.file
        is_busy = any(time.time() - at < _QUIET_SECONDS for at, file in self._files if file == current)
        for written, file in self._files:
            if file == current:
                break
            if is_busy and file in self._shown:
                continue
            if self._passed_over.get(file) not in (written, _FOR_GOOD):
                (other := Tail(file)).poll()
                if other.chat and not is_delegated(other.chat):
                    self._shown.add(file)
                    return other
                # A session's own file may open with one side request, such as a warm-up.
                is_task = other.chat and len(other.chat.messages) > _ONE_EXCHANGE
                self._passed_over[file] = _FOR_GOOD if is_task else written
        return None

    def _tasks_of(self, chat: Chat) -> list[Billed]:
        """Only a file that was written since the chat began can hold one."""
        if not (chat.log and chat.log.id and self.tail):
            return []
        began = next((message.time for message in chat.messages if message.time), 0)
        found = []
        for written, file in self._files:
            if written >= began and file != self.tail.file:
                if self._tasks.get(file, (None,))[0] not in (written, _FOR_GOOD):
                    (bills := Bills()).read(Source(file.name, file))
                    tasks = [log for log in bills.logs if log.parent and not log.is_fork]
                    self._tasks[file] = (_FOR_GOOD if bills.logs and not tasks else written, tasks)
                found += self._tasks[file][1]
        parents = {log.id: log.parent for log in found} | {chat.log.id: ""}
        return sorted(
            (log for log in found if chat.log.id in path_to(log.parent, parents)), key=lambda log: log.id
        )


def _newest_first(folder: Path) -> list[tuple[float, Path]]:
    found = []
    with suppress(InputError):
        for file in (each.content for each in sources([folder]) if isinstance(each.content, Path)):
            with suppress(OSError):
                found.append((file.stat().st_mtime, file))
    return sorted(found, reverse=True)


def _with_tasks(chat: Chat, tasks: list[Billed]) -> Chat:
    if not (chat.log and tasks):
        return chat
    calls = (
        Call(c.usage, "delegated", c.time, c.task or log.id, c.requests) for log in tasks for c in log.calls
    )
    return replace(chat, log=replace(chat.log, other_calls=(*chat.log.other_calls, *calls)))

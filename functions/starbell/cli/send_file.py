"""Sends the lines of a file, several inboxes at once and each inbox in the file's order."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice
from typing import cast

from starbell.cli.checking import problems_of
from starbell.cli.json_lines import Line
from starbell.cli.output import warn
from starbell.client import FunctionFailed, InvalidRequest, NewNotification, Starbell
from starbell.client.connection import encode

FAILED = "failed"
LINES_IN_MEMORY = 2000
LINES_PER_QUEUE_JOB = 100


class FileSender:
    def __init__(self, bell: Starbell, workers: int, through_queue: bool) -> None:
        self.outcomes: Counter[str] = Counter()
        self._bell = bell
        self._workers = workers
        self._through_queue = through_queue
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._advance: Callable[[int], None]

    def send(self, lines: Iterator[Line], advance: Callable[[int], None]) -> None:
        """A bad line is counted and the rest go on. An error that is not about one line stops the run."""
        self._advance = advance
        divide, work = (_in_slices, self._queue) if self._through_queue else (_by_inbox, self._create)
        with ThreadPoolExecutor(self._workers) as pool:
            try:
                while chunk := list(islice(lines, LINES_IN_MEMORY)):
                    readable = [line for line in chunk if self._passes(line, line.problem)]
                    for job in as_completed([pool.submit(work, part) for part in divide(readable)]):
                        job.result()
            finally:
                self._stopping.set()
                pool.shutdown(cancel_futures=True)

    def _create(self, lines: list[Line]) -> None:
        for line in lines:
            if self._stopping.is_set():
                return
            try:
                self._count(self._bell.connection.invoke("CreateNotification", line.notification)["outcome"])
            except (InvalidRequest, FunctionFailed) as error:
                self._fail(line, str(error))

    def _queue(self, lines: list[Line]) -> None:
        # The queue takes anything, so ask first: a bad line would otherwise turn up much later as a dead letter.
        problems = problems_of(self._bell, [encode(line.notification) for line in lines])
        valid = [line for line, problem in zip(lines, problems, strict=True) if self._passes(line, problem)]
        self._count("queued", self._bell.notify_many(cast(NewNotification, line.notification) for line in valid))

    def _passes(self, line: Line, problem: str | None) -> bool:
        if problem is not None:
            self._fail(line, problem)
        return problem is None

    def _fail(self, line: Line, problem: str) -> None:
        warn(f"line {line.number}: {problem}")
        self._count(FAILED)

    def _count(self, outcome: str, lines: int = 1) -> None:
        with self._lock:
            self.outcomes += Counter({outcome: lines})
        self._advance(lines)


def _by_inbox(lines: list[Line]) -> list[list[Line]]:
    """By user, since a line that names no star may mean the same inbox as one that does."""
    users: defaultdict[str, list[Line]] = defaultdict(list)
    for line in lines:
        users[str(line.notification.get("user_id"))].append(line)
    return list(users.values())


def _in_slices(lines: list[Line]) -> list[list[Line]]:
    return [lines[start : start + LINES_PER_QUEUE_JOB] for start in range(0, len(lines), LINES_PER_QUEUE_JOB)]

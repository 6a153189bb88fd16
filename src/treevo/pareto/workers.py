"""The threads, the clock and the progress bar of one fit."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from math import inf
from time import monotonic
from typing import Self, TypeVar

from tqdm.auto import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """Tasks ask `stopped` often, so that both the time limit and Ctrl-C end them soon."""

    def __init__(self, threads: int, seconds: float | None, verbose: bool) -> None:
        self._end = self._stage_end = inf if seconds is None else monotonic() + seconds
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None
        self._verbose = verbose

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stage_end = -inf
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def allow(self, share: float) -> None:
        """Give the next stage this share of the time that is left."""
        now = monotonic()
        self._stage_end = now + share * (self._end - now)

    @contextmanager
    def portion(self, share: float) -> Iterator[None]:
        """Let what happens inside take this share of the time that is left for all of it."""
        kept = 0.0 if self._end == inf else (1 - share) * max(0.0, self._end - monotonic())
        self._end -= kept
        yield
        self._end += kept

    @contextmanager
    def clock_paused(self) -> Iterator[None]:
        start = monotonic()
        yield
        pause = monotonic() - start
        self._end, self._stage_end = self._end + pause, self._stage_end + pause

    def stopped(self) -> bool:
        return monotonic() >= self._stage_end

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        if not self._pool:
            return list(map(task, items))
        futures = [self._pool.submit(task, item) for item in items]
        while wait(futures, 0.1).not_done:  # on some systems an endless wait is deaf to Ctrl-C
            pass
        return [future.result() for future in futures]

    def progress(self, steps: int) -> tqdm:
        return tqdm(total=steps, desc="Evolving", unit="step", disable=not self._verbose)

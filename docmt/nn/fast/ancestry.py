"""Which slots of a row's cache each hypothesis of a beam descends from. All of it stays on the host."""

import numpy as np


class Ancestry:
    """Hypotheses soon share their past, so a new token takes a slot that has no descendant left."""

    def __init__(self, rows: int) -> None:
        self.paths = np.zeros((rows, 1, 0), np.int64)  # [R, beam, steps] slots
        self.chosen = np.zeros((rows, 0), np.int64)  # [R, steps] the path of a hypothesis that has ended, then -1
        self._written = np.zeros((rows, 0), np.int64)  # [R, used] at which step

    @property
    def step(self) -> int:
        return self.paths.shape[2] - 1

    @property
    def beam(self) -> int:
        return self.paths.shape[1]

    @property
    def used(self) -> int:
        return self._written.shape[1]

    @property
    def newest(self) -> np.ndarray:
        """[R, beam] slots"""
        return self.paths[:, :, -1]

    @property
    def behind(self) -> np.ndarray:
        """[R, used] steps"""
        return self.step - self._written

    @property
    def visible(self) -> np.ndarray:
        """[R, beam, used]"""
        visible = np.zeros((*self.paths.shape[:2], self.used), bool)
        np.put_along_axis(visible, self.paths, True, 2)
        return visible

    def advance(self, parents: np.ndarray) -> None:
        rows, beam = parents.shape
        row = np.arange(rows)[:, None]
        inherited = self.paths[row, parents]
        taken = np.zeros((rows, self.used + beam + 1), bool)  # the last column takes the -1s
        taken[row, inherited.reshape(rows, -1)] = taken[row, self.chosen] = True
        free = taken[:, :-1].argsort(1, kind="stable")[:, :beam]
        self.paths = np.concatenate([inherited, free[:, :, None]], 2)
        self.chosen = np.concatenate([self.chosen, np.full((rows, 1), -1)], 1)
        if (more := free.max() + 1 - self.used) > 0:
            self._written = np.concatenate([self._written, np.zeros((rows, more), np.int64)], 1)
        self._written[row, free] = self.step

    def choose(self, rows: np.ndarray, hypotheses: np.ndarray) -> None:
        self.chosen[rows] = self.paths[rows, hypotheses]

    def keep(self, rows: np.ndarray) -> None:
        self.paths, self.chosen, self._written = self.paths[rows], self.chosen[rows], self._written[rows]

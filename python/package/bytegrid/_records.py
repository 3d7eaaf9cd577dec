"""The plain results of calls."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = tuple[int, int]
Area = tuple[int, int, int, int]


class Layer(NamedTuple):
    """A layer's description. `type` is bytegrid's name for it, such as "f32" or "side"."""

    name: str
    type: str
    dtype: np.dtype[Any]
    blank: Any
    edges: bool


class Cell(NamedTuple):
    """A cell's terrain, the numbers of its set flags, the sides that have walls, and its byte."""

    terrain: str
    flags: list[int]
    walls: list[str]
    byte: int


class Block(NamedTuple):
    """A block's id, its first cell in reading order, the area around it, and its shape in rows."""

    id: int
    origin: Point
    area: Area
    shape: str


class ChangedBlock(NamedTuple):
    """A block as it was before some changes or is after them, with its kind's name and its data."""

    block: Block
    kind: str | None
    data: bytes | None


class Conflict(NamedTuple):
    """What two sides of a merge changed in different ways, in words, and where it is."""

    text: str
    layer: str | None
    area: Area | None


class Kind(NamedTuple):
    """A kind of block. `hits` is how many more break it, or None if none do."""

    name: str
    shape: str
    colour: tuple[int, int, int]
    effect: str
    hits: int | None


class Route(NamedTuple):
    """A row of `x, y` for each cell on the way, their cost, and the index of the goal reached."""

    cells: NDArray[np.int64]
    cost: float
    reached: int


class MergeReport(NamedTuple):
    """What `merge_files` found. If `total`, `prefer` can only take the whole of one side."""

    conflicts: list[Conflict]
    total: bool
    notes: list[str]


class Report(NamedTuple):
    """What an import or an export did. The notes say what was left out."""

    format: str
    area: Area
    layers: list[str]
    notes: list[str]


class Salvage(NamedTuple):
    """The commit that was salvaged, a message for each loss, and the areas that were hit."""

    commit: int
    lost: list[str]
    areas: list[Area]


class Policy(NamedTuple):
    """How much history a world keeps. None stands for no limit."""

    age: timedelta | None
    max_size: int | None
    except_layers: list[str]


class Skipped(NamedTuple):
    """Something that a commit changed and a revert did not take back, in words, and where it is."""

    commit: int
    what: str
    area: Area | None


@dataclass(frozen=True)
class Picture:
    """A PNG, which a notebook shows by itself."""

    png: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the PNG to a file."""
        Path(path).write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png


def each_cell(entries: Iterable[tuple[Area, tuple[Any, ...]]]) -> Iterator[tuple[Any, ...]]:
    """Yields each cell of each area, followed by the area's fields."""
    for (left, top, width, height), fields in entries:
        for y in range(top, top + height):
            for x in range(left, left + width):
                yield (x, y), *fields

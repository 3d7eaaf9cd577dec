"""Unbounded 2D worlds of cells and typed layers in one crash-safe file, as NumPy arrays.

A cell is `(x, y)`, an area is `(x, y, width, height)`, and arrays are indexed `[y, x]`.

>>> import bytegrid
>>> world = bytegrid.World()  # or World.create("w.bworld")
>>> with world.transaction() as tx:
...     tx.add_layer("heat", "float32", blank=20.0)
...     tx.write((-1, 0), "heat", [[35.5, 36.0]])
>>> world.read((-2, 0, 3, 1), "heat")
array([[20. , 35.5, 36. ]], dtype=float32)
"""

from ._errors import (
    ConflictError,
    DamagedError,
    DivergedError,
    Error,
    FormatError,
    InternalError,
    InvalidError,
    LimitError,
    NoSuchLayerError,
    StateError,
    UpdateGapError,
    VersionError,
)
from ._history import Log
from ._native import (
    Changes,
    Committed,
    Entry,
    Merge,
    Publisher,
    Reader,
    Selection,
    Snapshot,
    Transaction,
    Update,
    View,
    World,
    __version__,
    diff_files,
    merge,
    merge_files,
    open,
    open_grid,
    salvage,
)
from ._records import (
    Block,
    Cell,
    ChangedBlock,
    Conflict,
    Kind,
    Layer,
    MergeReport,
    Picture,
    Policy,
    Report,
    Route,
    Salvage,
    Skipped,
)
from ._values import SIDES, TERRAINS

__all__ = [
    "SIDES",
    "TERRAINS",
    "Block",
    "Cell",
    "ChangedBlock",
    "Changes",
    "Committed",
    "Conflict",
    "ConflictError",
    "DamagedError",
    "DivergedError",
    "Entry",
    "Error",
    "FormatError",
    "InternalError",
    "InvalidError",
    "Kind",
    "Layer",
    "LimitError",
    "Log",
    "Merge",
    "MergeReport",
    "NoSuchLayerError",
    "Picture",
    "Policy",
    "Publisher",
    "Reader",
    "Report",
    "Route",
    "Salvage",
    "Selection",
    "Skipped",
    "Snapshot",
    "StateError",
    "Transaction",
    "Update",
    "UpdateGapError",
    "VersionError",
    "View",
    "World",
    "__version__",
    "diff_files",
    "merge",
    "merge_files",
    "open",
    "open_grid",
    "salvage",
]

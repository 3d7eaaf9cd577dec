"""Reading and writing more of a layer than fits in memory."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ._errors import InvalidError, LimitError
from ._native import Committed, Transaction, World
from ._pieces import Block, split
from ._records import Area, Layer

COMMIT_BYTES = 64 << 20

CELLS = Layer("cells", "u8", np.dtype(np.uint8), np.uint8(0), False)


def describe(world: Committed, layer: str | None, side: Any) -> Layer:
    """The layer's description, once it is known that it can be read with this side."""
    world.read((0, 0, 0, 0), layer, side=side)
    return CELLS if layer is None else world.layers[layer]


def write_blocks(
    world: World,
    area: Area,
    layer: str | None,
    side: Any,
    prepare: Callable[[Transaction], None],
    blocks: Iterable[Block],
) -> None:
    """Writes blocks that lie in `area`, in as few commits as bounded memory allows."""
    x, y, width, height = world._area(area)
    left, top, most_width, most_height = world.bounds or area
    if not (left <= x <= left + most_width - width and top <= y <= top + most_height - height):
        raise InvalidError(f"the area {area} reaches outside the bounds, {world.bounds}")
    tx, written = world.transaction(), 0
    try:
        prepare(tx)
        for corner, piece in split(blocks):
            if written < COMMIT_BYTES and _fits(tx, corner, layer, piece, side, written == 0):
                written += piece.nbytes
                continue
            tx.commit()
            tx, written = world.transaction(), piece.nbytes
            tx.write(corner, layer, piece, side=side)
    except BaseException as error:
        tx.__exit__(type(error), error, None)
        raise
    tx.commit()


def _fits(
    tx: Transaction, corner: Any, layer: str | None, piece: Any, side: Any, is_first: bool
) -> bool:
    try:
        tx.write(corner, layer, piece, side=side)
    except LimitError:
        if is_first:
            raise
        return False
    return True


def add_if_missing(tx: Transaction, layer: str | None, side: Any, dtype: Any, blank: Any) -> bool:
    """Returns whether it added the layer."""
    if layer is None or layer in tx.layers:
        return False
    (tx.add_layer if side is None else tx.add_edge_layer)(layer, dtype, blank)
    return True

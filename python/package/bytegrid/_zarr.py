"""Layers as Zarr arrays, and back. All storage is `zarr`'s own."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from ._errors import FormatError
from ._extras import needs
from ._native import Snapshot, Transaction, World
from ._pieces import Block, check_shape
from ._records import Point
from ._streams import add_if_missing, describe, write_blocks

with needs("zarr"):
    import zarr
    from zarr.core.sync import sync

CHUNK = 512

# `zarr` is given a batch of chunks of about this many cells a side, which it handles concurrently.
BATCH = 2048

# Past this many batches, asking the store which chunks exist is quicker than trying each.
MANY_BATCHES = 1024


def to_zarr(
    now: Snapshot, store: Any, layer: str | None, area: Any, side: Any, options: Any
) -> Any:
    info, options = describe(now, layer, side), dict(options or {})
    left, top, width, height = now._area(area)
    noted = {"origin": [left, top], "bytegrid": {"layer": layer, "type": info.type, "side": side}}
    options["attributes"] = {**(options.get("attributes") or {}), **noted}
    options.setdefault("chunks", (min(CHUNK, height) or 1, min(CHUNK, width) or 1))
    if options.get("zarr_format", 3) == 3:
        options.setdefault("dimension_names", ("y", "x"))
    shape = (height, width)
    array = zarr.create_array(
        store, shape=shape, dtype=info.dtype, fill_value=info.blank, **options
    )
    rows, columns = _batch_shape(array)

    def is_blank(x: int, y: int, width: int, height: int) -> bool:
        # One cell settles it for most ground that is not blank, and saves counting all of it.
        for part in (x + width // 2, y + height // 2, 1, 1), (x, y, width, height):
            everything = part[2] * part[3]
            if info.edges:
                everything = 2 * everything + part[2] + part[3]
            if now.count_value(part, layer, info.blank) != everything:
                return False
        return True

    # Halving what is not blank makes the time follow the data, and not the area.
    parts = [(0, 0, width, height)] if width and height else []
    while parts:
        x, y, width, height = parts.pop()
        if is_blank(left + x, top + y, width, height):
            continue
        down, across = math.ceil(height / rows), math.ceil(width / columns)
        if down > across:
            half = down // 2 * rows
            parts += (x, y + half, width, height - half), (x, y, width, half)
        elif across > 1:
            half = across // 2 * columns
            parts += (x + half, y, width - half, height), (x, y, half, height)
        else:
            values = now.read((left + x, top + y, width, height), layer, side=side)
            array[y : y + height, x : x + width] = values
    return array


def from_zarr(
    world: World, store: Any, layer: str | None, top_left: Point | None, options: Any
) -> None:
    is_open = isinstance(store, zarr.Array)
    array: Any = store if is_open else zarr.open_array(store, mode="r", **(options or {}))
    check_shape(array.shape)
    noted = array.attrs.get("bytegrid", {})
    layer, side = noted.get("layer", "values") if layer is None else layer, noted.get("side")
    left, top = top_left or _origin(array)
    area, (rows, columns) = (left, top, array.shape[1], array.shape[0]), _batch_shape(array)
    tops, lefts = range(0, array.shape[0], rows), range(0, array.shape[1], columns)
    # Filling an edge layer would change its other sides too.
    can_fill = array.fill_value is not None and (side is None or layer not in world.layers)
    stored = _stored_batches(array) if can_fill and len(tops) * len(lefts) > MANY_BATCHES else None

    def prepare(tx: Transaction) -> None:
        dtype = "side" if noted.get("type") == "side" else array.dtype
        if not add_if_missing(tx, layer, side, dtype, array.fill_value) and stored is not None:
            tx.fill_value(area, layer, array.fill_value)

    def read(corners: Iterable[tuple[int, int]]) -> Iterator[Block]:
        for y, x in corners:
            yield (left + x, top + y), array[y : y + rows, x : x + columns]

    corners = product(tops, lefts) if stored is None else stored
    write_blocks(world, area, layer, side, prepare, read(corners))


def _origin(array: Any) -> Point:
    match array.attrs.get("origin", [0, 0]):
        case [int(x), int(y)]:
            return x, y
        case other:
            raise FormatError(f"the origin {other!r} is not [x, y] in cells: give `top_left`")


def _batch_shape(array: Any) -> tuple[int, int]:
    rows, columns = (max(1, BATCH // length) * length for length in array.shards or array.chunks)
    return rows, columns


def _stored_batches(array: Any) -> list[tuple[int, int]] | None:
    """The `y, x` at which each batch with a stored chunk starts, or None if that is not known."""
    if not array.store.supports_listing:
        return None
    prefix = array.path + "/" if array.path else ""

    async def keys() -> list[str]:
        return [key.removeprefix(prefix) async for key in array.store.list_prefix(prefix)]

    found = sync(keys())
    # A web server may answer with an empty list.
    if "zarr.json" not in found and ".zarray" not in found:
        return None
    (height, width), (rows, columns) = array.shards or array.chunks, _batch_shape(array)
    matches = (re.fullmatch(r"(?:c[./])?(\d+)[./](\d+)", key) for key in found)
    corners = ((int(match[1]) * height, int(match[2]) * width) for match in matches if match)
    return sorted({(y - y % rows, x - x % columns) for y, x in corners})

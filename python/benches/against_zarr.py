"""Reads one mosaic of maps from a world and from Zarr arrays, and prints the ratios.

The maps are read from the folder in BYTEGRID_CORPUS. Without it, they are generated.
"""

import itertools
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import zarr

import bytegrid

MAPS = ["brc202d", "Aftershock", "64room_000", "maze512-32-0", "random512-10-0"]
SIDE, BAND, VIEW = 8192, 512, 256
ALL = (0, 0, SIDE, SIDE)
ROUNDS = 3

random = np.random.default_rng(1)


def read_map(path):
    with bytegrid.World().transaction() as tx:
        return tx.read_cells(tx.import_file(path).area)


def rocks(side):
    """A map with rocks of this side on about a fifth of it."""
    cells = np.zeros((BAND, BAND), np.uint8)
    for x, y in random.integers(0, BAND, (BAND * BAND // 5 // side**2, 2)):
        cells[y : y + side, x : x + side] = bytegrid.TERRAINS.index("rock")
    return cells


def mosaic(maps):
    """The maps side by side, again and again, in bands from the top."""
    cells, maps = np.zeros((SIDE, SIDE), np.uint8), itertools.cycle(maps)
    for y in range(0, SIDE, BAND):
        x = 0
        while x < SIDE:
            part = next(maps)[:, : SIDE - x]
            cells[y : y + part.shape[0], x : x + part.shape[1]] = part
            x += part.shape[1]
    return cells


def seconds(work, *args):
    start = time.perf_counter()
    work(*args)
    return time.perf_counter() - start


def best(work, *args, rounds=ROUNDS):
    return min(seconds(work, *args) for _ in range(rounds))


def areas(count, side=VIEW):
    return [(x, y, side, side) for x, y in random.integers(0, SIDE - side, (count, 2)).tolist()]


def read_each(read, places):
    for area in places:
        read(area)


def slices(array):
    return lambda area: array[area[1] : area[1] + area[3], area[0] : area[0] + area[2]]


def report(work, ours, theirs):
    ratios = ", ".join(f"{name} {time / ours:.1f}" for name, time in theirs.items())
    print(f"{work}: {ours * 1e3:.3f} ms; times as fast as {ratios}", flush=True)


def compare(folder, cells):
    path = folder / "mosaic.bworld"
    with bytegrid.World.create(path) as world, world.transaction() as tx:
        tx.write_cells((0, 0), cells)
    peers = {
        f"zarr {side}x{side}": slices(
            zarr.create_array(folder / f"{side}.zarr", data=cells, chunks=(side, side))
        )
        for side in (64, 512)
    }
    now, few, many = bytegrid.open(path), areas(100), areas(20_000)
    for read, area in itertools.product([now.read_cells, *peers.values()], few[:10]):
        assert (read(area) == slices(cells)(area)).all()

    theirs = {name: best(read_each, read, few) / len(few) for name, read in peers.items()}
    cold = best(lambda: read_each(bytegrid.open(path).read_cells, few))
    report("a 256x256 area, newly opened", cold / len(few), theirs)
    assert (now.read_cells(ALL) == cells).all()
    report("a 256x256 area, cached", best(read_each, now.read_cells, many) / len(many), theirs)

    # One pass over small chunks takes so long that it needs no repeating.
    theirs = {
        name: best(read, ALL, rounds=1 if "64" in name else ROUNDS) for name, read in peers.items()
    }
    report("all of it, newly opened", best(lambda: bytegrid.open(path).read_cells(ALL)), theirs)
    report("all of it, cached", best(now.read_cells, ALL), theirs)

    with ThreadPoolExecutor(2) as pool:
        for side, places in (VIEW, many), (1024, areas(1500, 1024)):

            def in_threads(*shares):
                list(pool.map(read_each, itertools.repeat(now.read_cells), shares))

            one, two = best(in_threads, places), best(in_threads, places[::2], places[1::2])
            print(f"two threads read {one / two:.2f} times as many {side}x{side} areas as one")


def main():
    if corpus := os.environ.get("BYTEGRID_CORPUS"):
        maps = [read_map(Path(corpus, "movingai", f"{name}.map")) for name in MAPS]
    else:
        maps = [rocks(side) for side in (1, 3, 8, 20, 50)]
    print(f"{'real' if corpus else 'generated'} maps, zarr {zarr.__version__}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), mosaic(maps))


if __name__ == "__main__":
    main()

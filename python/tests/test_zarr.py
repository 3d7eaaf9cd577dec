import subprocess
import sys

import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal

import bytegrid


@pytest.mark.parametrize(
    ("dtype", "blank"),
    [("float32", 20.1), ("float64", np.nan), ("uint64", 2**64 - 1), ("bool", True), ("side", 3)],
)
def test_the_origin_and_the_blank_value_survive(world, tmp_path, random, dtype, blank):
    area, store = (-100, -50, 700, 90), tmp_path / "v.zarr"
    with world.transaction() as tx:
        tx.add_layer("v", dtype, blank)
        tx.write((-100, -50), "v", random.integers(0, 2, (90, 200)))
    world.to_zarr(store, "v", area)
    array = zarr.open_array(store)
    assert (array.metadata.zarr_format, array.attrs["origin"]) == (3, [-100, -50])
    assert array.nchunks_initialized == 1
    assert_array_equal(array, world.read(area, "v"))
    copy = bytegrid.World()
    copy.from_zarr(store)
    assert repr(copy.layers["v"]) == repr(world.layers["v"])
    assert_array_equal(
        copy.read((-200, -200, 999, 400), "v"), world.read((-200, -200, 999, 400), "v")
    )


def test_negative_zero_is_not_taken_for_blank():
    world, store = bytegrid.World(), zarr.storage.MemoryStore()
    with world.transaction() as tx:
        tx.add_layer("v", float)
        tx.set_value((0, 0), "v", -0.0)
    assert np.signbit(world.to_zarr(store, "v")[0, 0])


@pytest.mark.parametrize("options", [{}, {"chunks": (64, 64), "shards": (512, 512), "name": "a/b"}])
def test_the_time_follows_the_data_and_not_the_area(world, options):
    store, far = zarr.storage.MemoryStore(), 10**9
    with world.transaction() as tx:
        tx.set_value((-far, -far), "heat", 1)
        tx.set_value((far, far), "heat", 2)
    array = world.to_zarr(store, "heat", **options)
    with world.transaction() as tx:
        tx.set_value((0, 0), "heat", 3)
    world.from_zarr(array)
    world.from_zarr(array, "copy")
    for layer in "heat", "copy":
        assert [world.value((at, at), layer) for at in (-far, 0, far)] == [1, 20, 2]


def test_cells_and_edges_go_back_where_they_came_from(world):
    with world.transaction() as tx:
        tx.add_edge_layer("doors", "uint8")
        tx.set_edge((-3, 4), "left", "doors", 7)
        tx.set_terrain((-3, 4), "lava")
    copy = bytegrid.World()
    copy.from_zarr(world.to_zarr({}, None))
    copy.from_zarr(world.to_zarr({}, "doors", (-3, 4, 1, 1), side="left"))
    assert (copy.get((-3, 4)).terrain, copy.edge((-4, 4), "right", "doors")) == ("lava", 7)


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_any_other_array_is_read(world, tmp_path, random, zarr_format):
    values, store = random.integers(-9, 9, (2100, 30), "i2"), tmp_path / "v.zarr"
    zarr.create_array(store, data=values, chunks=(100, 7), zarr_format=zarr_format)
    world.from_zarr(store)
    world.from_zarr(store, "heat", top_left=(-5, -5))
    assert_array_equal(world.read((0, 0, 30, 2100), "values"), values)
    assert_array_equal(world.read((-5, -5, 30, 2100), "heat"), values)


def test_dask_and_zarr_are_extras():
    script = """if True:
        import sys
        sys.modules.update(dask=None, zarr=None)
        import bytegrid
        with bytegrid.World().transaction() as tx:
            tx.write_cells((0, 0), [[1]])
        bytegrid.World().to_zarr({}, None)
    """
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stderr.strip().endswith("needs the extra `bytegrid[zarr]`")

import errno
import pickle

import numpy as np
import pytest

import bytegrid


def test_a_transaction_commits_or_rolls_back(world, path):
    before = bytegrid.open(path)
    with pytest.raises(ZeroDivisionError), world.transaction() as tx:
        tx.set_value((0, 0), "heat", 1)
        raise ZeroDivisionError
    with world.transaction(durable=False) as tx:
        tx.set_value((1, 0), "heat", 2)
        assert (tx.value((1, 0), "heat"), world.value((1, 0), "heat")) == (2, 20)
    now = bytegrid.open(path)
    assert now.read((0, 0, 2, 1), "heat").tolist() == [[20, 2]]
    assert (before.commit, now.commit, before.value((1, 0), "heat")) == (1, 2, 20)


def test_a_finished_transaction_raises(world):
    with world.transaction() as old:
        assert old.commit() == 1
    with world.transaction():
        for use in old.commit, old.rollback, old.__enter__, lambda: old.get((0, 0)):
            with pytest.raises(bytegrid.StateError, match="finished"):
                use()
        with pytest.raises(bytegrid.StateError, match="open transaction"):
            world.transaction()


def test_a_dropped_transaction_is_rolled_back(world):
    world.transaction().set_value((0, 0), "heat", 1)
    assert world.transaction().value((0, 0), "heat") == 20


def test_a_closed_world_raises_and_its_snapshots_last(world, path):
    now = world.snapshot()
    with pytest.raises(bytegrid.StateError, match="closed"), world.transaction() as tx:
        tx.set_value((0, 0), "heat", 1)
        world.close()
    for use in world.transaction, world.snapshot, world.compact, lambda: world.get((0, 0)):
        with pytest.raises(bytegrid.StateError, match="closed"):
            use()
    assert world.closed and "closed" in repr(world) and now.value((0, 0), "heat") == 20
    with bytegrid.World.open(path) as again:
        assert again.commit == 1


def test_a_call_from_inside_a_call_raises(tx):
    class Meddler:
        def __array__(self, dtype=None, copy=None):
            return tx.read_cells((0, 0, 1, 1))

    with pytest.raises(bytegrid.StateError, match="another call"):
        tx.write_cells((0, 0), Meddler())


def test_the_system_s_refusals_are_os_errors(world, path, tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        bytegrid.open(tmp_path / "none")
    assert (caught.value.errno, caught.value.filename) == (errno.ENOENT, str(tmp_path / "none"))
    with pytest.raises(FileExistsError):
        bytegrid.World.create(path)
    with pytest.raises(BlockingIOError):
        bytegrid.World.open(path)
    with pytest.raises(FileNotFoundError):
        world.backup(tmp_path / "none" / "copy.bworld")


@pytest.mark.skipif(not hasattr(bytegrid.Transaction, "_panic"), reason="it is a release build")
def test_a_panic_is_an_exception_that_ends_the_transaction(world):
    tx = world.transaction()
    tx.set_value((0, 0), "heat", 1)
    with pytest.raises(bytegrid.InternalError, match="on request"):
        tx._panic()
    with pytest.raises(bytegrid.StateError, match="finished"):
        tx.commit()
    assert world.transaction().value((0, 0), "heat") == 20


def test_other_errors_are_one_family(world, tmp_path):
    (tmp_path / "text").write_text("no world")
    with pytest.raises(bytegrid.FormatError):
        bytegrid.open(tmp_path / "text")
    with pytest.raises(KeyError, match=r'^there is no layer named "cold"') as caught:
        world.read((0, 0, 1, 1), "cold")
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), bytegrid.Error)
    world.transaction_budget = 100_000
    with pytest.raises(bytegrid.LimitError, match="budget"), world.transaction() as tx:
        tx.write((0, 0), "heat", np.eye(1000))


def test_damage_is_named_and_the_rest_is_read(world, tmp_path, random):
    values, copy = random.integers(0, 256, (64, 128), "u1"), tmp_path / "copy.bworld"
    with world.transaction() as tx:
        tx.write_cells((0, 0), values)
    world.backup(copy)
    data = bytearray(copy.read_bytes())
    data[data.index(values[0, :64].tobytes())] ^= 1
    copy.write_bytes(data)
    now = bytegrid.open(copy)
    assert (now.read_cells((64, 0, 64, 64)) == values[:, 64:]).all()
    for read in now.verify, lambda: now.read_cells((0, 0, 1, 1)):
        with pytest.raises(bytegrid.DamagedError, match="64x64 at"):
            read()


def test_layers_are_described_renamed_and_removed(world):
    with world.transaction() as tx:
        tx.add_edge_layer("doors", bool, True)
        tx.add_layer("spare", int)
        tx.rename_layer("heat", "warmth")
        tx.remove_layer("spare")
    assert list(world.layers.values()) == [
        ("warmth", "f32", np.float32, 20, False),
        ("doors", "bool", bool, True, True),
    ]


def test_cells_walls_and_bounds(tx):
    tx.fill((-2, -2, 4, 4), "water")
    tx.set_terrain((0, 0), "lava")
    tx.set_flag((0, 0), 1)
    tx.set_flag_name(1, "burnt")
    tx.set_wall((1, 0), "left")
    tx.set_border((0, 0, 1, 1))
    tx.set_wall((0, 0), "down", False)
    assert tx.get((0, 0)) == ("lava", [1], ["up", "right", "left"], 0b10_0110)
    assert tx.wall((-1, 0), "right") and tx.count(tx.extent, "water") == 15
    assert tx.flag_names == ["", "burnt", "", ""]
    tx.set_bounds((-2, -2, 4, 4))
    with pytest.raises(bytegrid.InvalidError, match="bounds"):
        tx.write_cells((1, 1), [[1, 1]])
    tx.clear(tx.bounds)
    assert tx.extent is None


def test_blocks_keep_their_data(tx):
    stove = tx.declare_kind("stove", "##/#.", hits=2, colour=(1, 2, 3), effect="coal")
    steel = tx.declare_kind("steel", "#", hits=None)
    assert tx.kinds[stove] == ("stove", "##/#.", (1, 2, 3), "coal", 2)
    assert tx.place_kind((-1, -1), "stove") == (stove, (-1, -1), (-1, -1, 2, 2), "##/#.")
    with pytest.raises(bytegrid.ConflictError):
        tx.place_block((0, -1), steel, "#")
    tx.set_block_data((0, -1), b"owner: 7")
    tx.move_block((0, -1), (5, 5))
    assert tx.turn_block((5, 5), "rotate_half").shape == ".#/##"
    assert (tx.hit((6, 6)), tx.block_data((5, 6))) == ("damaged", b"owner: 7")
    placed = tx.place_kind((0, 0), steel)
    assert len(tx.blocks_in((0, 0, 9, 9))) == 2
    assert [tx.hit(cell) for cell in [(0, 0), (6, 6), (6, 6)]] == ["unharmed", "broken", None]
    assert tx.remove_block((0, 0)) == placed and tx.block_at((0, 0)) is None


def test_data_and_metadata_take_any_buffer(tx):
    tx.set_data((-3, 4), bytearray(b"abc"))
    tx.set_metadata("seed", np.array([1, 2], "<u2"))
    assert (tx.data((-3, 4)), tx.data((0, 0))) == (b"abc", None)
    assert tx.data_in((-9, 0, 9, 9)) == {(-3, 4): b"abc"}
    assert (tx.metadata_names, tx.metadata("seed")) == (["seed"], b"\1\0\2\0")
    with pytest.raises(TypeError):
        tx.set_data((0, 0), 3)


def test_changes_list_areas_and_undo(world):
    before = world.snapshot()
    with world.transaction() as tx:
        tx.set_value((-3, 4), "heat", 1)
    changes = world.changes_since(before)
    assert changes.areas() == [(-3, 4, 1, 1)] and not changes.cropped((0, 0, 9, 9))
    undo = bytegrid.Changes.from_bytes(changes.inverted().to_bytes())
    with world.transaction() as tx:
        tx.apply(undo)
        with pytest.raises(bytegrid.ConflictError):
            tx.apply(undo)
    assert not world.changes_since(before)


def test_a_backup_has_the_same_version(world, tmp_path):
    copy = tmp_path / "copy.bworld"
    world.backup(copy)
    world.compact()
    with bytegrid.open(copy) as found:
        assert (found.version, found.path) == (world.version, copy)
    with pytest.raises(FileExistsError):
        world.backup(copy)
    world.backup(copy, replace=True)
    assert found.closed and world.upkeep_error() is None


def test_a_reader_follows_commits(world, path):
    reader = bytegrid.Reader(path)
    seen = reader.latest()
    assert reader.wait_after(seen, 0.01) is None
    with world.transaction() as tx:
        tx.set_terrain((0, 0), "rock")
    assert reader.wait_after(seen).commit == 2

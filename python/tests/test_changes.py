import itertools
import pickle

import pytest

import bytegrid
from bytegrid import Selection


def copy_of(primary, selection=None):
    replica = bytegrid.World()
    replica.apply_update(primary.update_since(replica.replica_version, selection))
    return replica


@pytest.fixture
def level():
    world = bytegrid.World()
    with world.transaction() as tx:
        tx.add_layer("floors", "uint16")
        tx.add_layer("ore", "float32")
        tx.add_edge_layer("doors", "bool")
        tx.declare_kind("stove", "##")
        tx.set_metadata("title", b"Mine")
    return world


def test_changes_list_what_is_selected(level):
    before = level.snapshot()
    with level.transaction() as tx:
        tx.set_value((3, 4), "floors", 7)
        tx.set_value((90, 4), "ore", 0.5)
        tx.set_edge((3, 4), "left", "doors", True)
        tx.set_wall((3, 4), "down")
        stove = tx.place_kind((0, 0), "stove")
        tx.set_data((1, 1), b"hi")
        tx.set_metadata("title", b"")
        changes = tx.changes()
    assert changes == level.changes_since(before)
    assert changes.layers == {"floors": 1, "ore": 1, "doors": 1} and changes.cell_count == 6
    assert list(changes.values("ore")) == [((90, 4), 0.0, 0.5)]
    assert list(changes.edges("doors")) == [((2, 4), "right", False, True)]
    assert list(changes.cells()) == [((3, 4), 0, 8)]
    assert list(changes.walls()) == [((3, 4), "down", True)]
    assert changes.blocks() == [((0, 0), None, (stove, "stove", None))]
    assert changes.data() == [((1, 1), None, b"hi")]
    assert changes.metadata() == [("title", b"Mine", None)]
    with pytest.raises(bytegrid.InvalidError, match="use `edges`"):
        changes.values("doors")

    for selection, layers in [
        (Selection(without_layers="ore"), {"floors", "doors"}),
        (Selection(layers=["ore"]), {"ore"}),
        (Selection(layers=False), set()),
        ((80, 0, 20, 20), {"ore"}),
    ]:
        assert level.changes_since(before, selection).layers.keys() == layers
        assert changes.selected(selection).layers.keys() == layers


def test_a_wide_fill_is_listed_lazily(level):
    with level.transaction() as tx:
        tx.fill_value((0, 0, 1 << 16, 1 << 16), "floors", 2)
        first = itertools.islice(tx.changes().values("floors"), 2)
    assert list(first) == [((0, 0), 0, 2), ((1, 0), 0, 2)]


def test_undo_can_be_forced_and_an_area_restored(level):
    before = level.snapshot()
    with level.transaction() as tx:
        tx.place_kind((0, 0), "stove")
        built = tx.changes()
        tx.set_block_data((0, 0), b"3 logs")
        with pytest.raises(bytegrid.ConflictError):
            tx.apply(built.inverted())
        tx.apply(built.inverted(), force=True)
        assert tx.blocks_of_kind("stove") == []
        tx.fill_value((0, 0, 3, 1), "floors", 5)
        tx.restore((0, 0, 2, 2), before)
    assert level.used_areas("floors") == [(2, 0, 1, 1)]


def test_a_merge_needs_a_side_only_for_conflicts(level):
    base, theirs = level.snapshot(), copy_of(level)
    for world, x, value in [(level, 0, 1), (theirs, 1, 2)]:
        with world.transaction() as tx:
            tx.fill_value((x, 0, 2, 1), "floors", value)
    assert not bytegrid.merge(base, level, base).changes()
    merged = bytegrid.merge(base, level, theirs)
    assert merged.conflicts == [('layer "floors" at cell (1, 0)', "floors", (1, 0, 1, 1))]
    with pytest.raises(bytegrid.ConflictError, match=r"cell \(1, 0\)"):
        merged.changes()
    with level.transaction() as tx:
        tx.apply(merged.changes(prefer="theirs"))
    assert level.read((0, 0, 3, 1), "floors").tolist() == [[1, 2, 2]]


def test_a_client_holds_its_selection_and_hears_of_lost_updates(level):
    visible = Selection((0, 0, 80, 45), without_layers=["ore"])
    client, publisher = copy_of(level, visible), bytegrid.Publisher(level)
    assert list(client.layers) == ["floors", "doors"] and client.metadata("title") is None
    version, updates = client.replica_version, []
    for x in (79, 80):
        with level.transaction() as tx:
            tx.set_value((x, 0), "floors", 9)
        publisher.publish(level)
        sent = publisher.update(version, visible)
        assert len(sent.to_bytes()) <= 100
        updates.append(bytegrid.Update.from_bytes(sent.to_bytes()))
        version = sent.version
    with pytest.raises(bytegrid.UpdateGapError):
        client.apply_update(updates[1])
    assert [client.apply_update(update) for update in updates * 2] == [True, True, False, False]
    assert client.extent == (79, 0, 1, 1)
    with client.transaction() as tx:
        tx.set_terrain((0, 0), "lava")
    with pytest.raises(bytegrid.DivergedError):
        level.update_since(client.replica_version)


def test_a_layer_changes_its_type_or_names_the_cell_that_cannot(level):
    with level.transaction() as tx:
        tx.set_value((5, 6), "floors", 300)
        with pytest.raises(bytegrid.InvalidError, match=r"\(5, 6\)"):
            tx.change_layer_type("floors", "uint8")
        tx.change_layer_type("floors", "float64")
    assert level.layers["floors"].type == "f64" and level.value((5, 6), "floors") == 300


def test_a_tagged_commit_is_an_ordinary_snapshot_that_other_processes_can_find(tmp_path):
    with bytegrid.World.create(tmp_path / "w.bworld") as world:
        for value in (1, 2):
            with world.transaction() as tx:
                if value == 1:
                    tx.add_layer("floors", "uint8")
                tx.set_value((0, 0), "floors", value)
            assert world.tag(f"day {value}") == value
        assert world.tags == {"day 1": 1, "day 2": 2}
        then = pickle.loads(pickle.dumps(world.as_of("day 1")))
        assert then.value((0, 0), "floors") == 1 and then.version == world.as_of(1).version
        assert then.to_dask("floors").sum().compute(scheduler="sync") == 1
        with pytest.raises(bytegrid.InvalidError, match="already names"):
            world.tag("day 1")
        assert world.tag("day 1", replace=True) == world.commit == world.tags["day 1"]
        world.delete_tag("day 1")
        with pytest.raises(bytegrid.InvalidError, match="not kept"):
            world.as_of(1)

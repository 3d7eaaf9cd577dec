import pickle
from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import pytest

import bytegrid

ROW = (0, 0, 4, 1)
NOON = datetime(2100, 3, 1, 12, 0, 0, 123456, tzinfo=UTC)
HOUR = timedelta(hours=1)


def paint(world, area, value, **label):
    with world.transaction(**label) as tx:
        tx.fill_value(area, "floors", value)
        tx.set_value((0, 0), "heat", value)


def floors(view):
    return view.read(ROW, "floors")[0].tolist()


@pytest.fixture
def raided(world):
    """Commit 2 starts the history, which leaves out "heat". Commits 3 to 5 are an hour apart."""
    with world.transaction() as tx:
        tx.add_layer("floors", "uint8")
    world.keep_history(except_layers="heat")
    paint(world, ROW, 1, author="alice", note="laid a floor", time=NOON)
    world.tag("built")
    paint(world, ROW, 9, author="mallory", time=NOON + HOUR)
    paint(world, (3, 0, 1, 1), 2, time=NOON + 2 * HOUR)
    return world


def test_the_policy_is_kept_and_can_be_dropped(world):
    assert (world.history_policy, world.log(), world.oldest_commit) == (None, [], 1)
    world.keep_history(timedelta(days=30), max_size=1 << 30, except_layers=["a", "b"])
    assert bytegrid.open(world.path).history_policy == (timedelta(days=30), 1 << 30, ["a", "b"])
    for wrong in ["30d", 30, timedelta(0), False, None]:
        with pytest.raises(bytegrid.InvalidError, match="timedelta"):
            world.keep_history(wrong)
    world.keep_history("none")
    assert world.history_policy is None


def test_the_log_is_filtered_and_makes_a_data_frame(raided):
    def commits(*selection, **filters):
        return [entry.commit for entry in raided.log(*selection, **filters)]

    assert commits() == [5, 4, 3] and commits(limit=1) == [5]
    assert commits((0, 0, 1, 1)) == [4, 3] and commits(author="alice") == [3]
    assert commits(since="built") == commits(since=NOON + HOUR) == commits(since=3) == [5, 4]
    assert commits(until="built") == [3] and commits(since=3, until=4) == [4]
    assert list(raided.log()[0].changes().values("floors")) == [((3, 0), 9, 2)]
    assert raided.history_size > 0

    frame = pd.DataFrame(raided.log().columns()).set_index("commit")
    assert frame.loc[3].tolist() == [NOON, "alice", "laid a floor", ["built"]]
    assert frame.time.dt.hour.tolist() == [14, 13, 12] and frame.author.isna().sum() == 1
    assert list(pd.DataFrame(raided.log(author="nobody").columns()))[:2] == ["commit", "time"]


def test_a_long_log_is_whole():
    world = bytegrid.World()
    world.keep_history()
    for x in range(2048):
        with world.transaction() as tx:
            tx.set_terrain((x, 0), "lava")
    assert world.log().columns()["commit"] == list(range(2048, 0, -1))


def test_a_past_commit_is_named_by_a_number_a_tag_or_a_time(raided):
    in_paris = (NOON + 1.5 * HOUR).astimezone(timezone(HOUR))
    for revision in [4, in_paris, in_paris.isoformat(), pd.Timestamp(in_paris), NOON + HOUR]:
        assert floors(raided.as_of(revision)) == [9, 9, 9, 9]
    assert floors(raided.as_of("built")) == [1, 1, 1, 1]
    for wrong, cause in [
        (datetime(2100, 3, 1), "no zone"),
        (datetime(1900, 1, 1, tzinfo=UTC), "oldest"),
        ("2100-13-01T00:00:00Z", "RFC 3339"),
    ]:
        with pytest.raises(bytegrid.InvalidError, match=cause):
            raided.as_of(wrong)


def test_a_label_that_is_refused_leaves_no_transaction_open(raided):
    for label in [{"author": "x" * 256}, {"note": "x" * 65536}, {"time": NOON}]:
        with pytest.raises(bytegrid.Error):
            raided.transaction(**label)
    with raided.transaction() as tx:
        tx.set_author("e\x1b[2J")
        tx.set_note("late")
        tx.set_terrain((0, 0), "rock")
    entry = raided.log(limit=1)[0]
    assert (entry.author, entry.note) == ("e\x1b[2J", "late") and "\x1b" not in repr(entry)


def test_a_revert_skips_what_others_changed_later(raided):
    with raided.transaction() as tx:
        skipped = tx.revert(raided.log(author="mallory"))
        assert floors(tx) == [1, 1, 1, 2]
        assert [(item.commit, item.area) for item in skipped] == [(4, (3, 0, 1, 1))]
        tx.rollback()
    with raided.transaction() as tx:
        assert tx.revert(entry for entry in reversed(raided.log()) if entry.commit > 3) == []
        with pytest.raises(TypeError):
            tx.revert([4])
    assert floors(raided) == [1, 1, 1, 1]


def test_a_layer_that_is_left_out_is_skipped_with_a_warning(raided, tmp_path):
    then = raided.as_of(4)
    assert then.layers_left_out == ["heat"] and raided.as_of("built").value((0, 0), "heat") == 1
    with pytest.raises(bytegrid.Error, match="heat"):
        then.value((0, 0), "heat")
    with raided.transaction() as tx:
        for call in [
            lambda: tx.restore(ROW, then),
            lambda: raided.changes_since(then),
            lambda: then.backup(tmp_path / "then.bworld"),
            then.to_bytes,
        ]:
            with pytest.warns(RuntimeWarning, match="heat"):
                call()
    assert (floors(raided), raided.value((0, 0), "heat")) == ([9, 9, 9, 9], 2)


def test_dask_and_pickle_find_a_past_commit_until_it_is_forgotten(raided):
    then = raided.as_of(4)
    lazy, latest = then.to_dask("floors", ROW), raided.to_dask("floors", ROW)
    paint(raided, ROW, 7)
    assert lazy.compute(scheduler="processes").tolist() == [[9, 9, 9, 9]]
    # That commit had "heat" when it was the latest, and the history cannot give it whole.
    with pytest.raises(bytegrid.VersionError):
        latest.compute()
    for past in [then, bytegrid.open(raided.to_bytes()).as_of(4)]:
        assert floors(pickle.loads(pickle.dumps(past))) == [9, 9, 9, 9]

    raided.forget_before(5)
    assert raided.oldest_commit == 5
    with pytest.raises(bytegrid.VersionError):
        lazy.compute()


def test_dask_finds_a_commit_that_was_the_latest_in_a_whole_history(raided):
    raided.keep_history("all")
    paint(raided, ROW, 7)
    latest = raided.to_dask("floors", ROW)
    paint(raided, ROW, 8)
    assert latest.compute().tolist() == [[7, 7, 7, 7]]


def test_a_backup_has_the_past_unless_told_not_to(raided, tmp_path):
    raided.backup(tmp_path / "all.bworld")
    raided.backup(tmp_path / "bare.bworld", history=False)
    assert bytegrid.open(tmp_path / "all.bworld").log().columns() == raided.log().columns()
    for bare in map(bytegrid.open, [tmp_path / "bare.bworld", raided.to_bytes(history=False)]):
        assert (bare.log(), bare.tags, floors(bare)) == ([], {}, [9, 9, 9, 2])

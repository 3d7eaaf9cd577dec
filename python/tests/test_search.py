import math
import signal
import threading

import numpy as np
import pytest

import bytegrid


@pytest.fixture
def river(tx):
    """Five columns, of which the middle one is water."""
    tx.set_bounds((-2, -1, 5, 3))
    tx.fill((0, -1, 1, 3), "water")
    return tx


def test_a_route_is_rows_of_x_and_y(river):
    assert river.route((-2, 0), (2, 0)) is None
    cells, cost, _ = river.route((-2, 0), (2, 0), terrain={"water": 3})
    assert (cells.tolist(), cost) == ([[x, 0] for x in range(-2, 3)], 6)
    assert river.route(cells[0], [(2, 0), (-1, 1)], diagonal=True).cost == math.sqrt(2)


def test_rules_follow_layers_flags_and_edits(tx):
    tx.add_layer("mud", "uint8", 1)
    tx.add_layer("fire", bool)
    tx.set_value((1, 0), "mud", 2)
    tx.set_flag((1, 0), 2)

    def cost(**rules):
        return tx.route((0, 0), (2, 0), **rules).cost

    assert [cost(), cost(cost="mud"), cost(avoid=2), cost(extra_cost={2: 0.5})] == [2, 3, 4, 2.5]
    assert cost(avoid=["fire"]) == 2
    tx.set_value((1, 0), "fire", True)
    assert cost(avoid=["fire"]) == 4
    assert tx.route((0, 0), (2, 0), (0, 0, 3, 1), avoid="fire") is None
    assert tx.route((0, 0), (2, 0), avoid="fire", width=2) is None


def test_regions_and_distances_line_up_with_read(river):
    assert river.regions().tolist() == [[1, 1, 0, 2, 2]] * 3
    assert river.regions((0, 0, 2, 1)).tolist() == [[0, 1]]
    assert river.distances((-2, -1))[1].tolist() == [1, 2, np.inf, np.inf, np.inf]
    assert river.distances(np.array([(-2, 0), (2, 0)]))[1].tolist() == [0, 1, np.inf, 1, 0]


def test_bad_rules_are_refused(river):
    with pytest.raises(TypeError, match="diagonl"):
        river.regions(diagonl=True)
    for rules in {"terrain": {"water": 0}}, {"terrain": {"mud": 1}}, {"width": 0}, {"avoid": 4}:
        with pytest.raises(bytegrid.InvalidError):
            river.regions(**rules)
    with pytest.raises(bytegrid.Error, match="mud"):
        river.regions(cost="mud")
    with pytest.raises(bytegrid.InvalidError, match="bounds"):
        river.regions((0, 0, 9, 9))


def test_a_rule_can_test_a_value(tx):
    tx.set_bounds((0, 0, 3, 2))
    tx.add_layer("occupancy", "int8", 10)
    tx.set_value((1, 0), "occupancy", 66)
    assert tx.route((0, 0), (2, 0), avoid="occupancy") is None
    assert tx.route((0, 0), (2, 0), avoid="occupancy>65").cost == 4
    assert tx.route((0, 0), (2, 0), extra_cost={"occupancy != 10": 1.5}).cost == 3.5
    assert tx.regions(avoid="occupancy<=10").tolist() == [[0, 1, 0], [0, 0, 0]]
    with pytest.raises(bytegrid.InvalidError, match="not a number"):
        tx.route((0, 0), (2, 0), avoid="occupancy>high")


def test_a_route_tells_which_goal_it_came_next_to(tx):
    tx.place_block((9, 0), 1, "##")
    tx.place_block((-5, 0), 1, "##")
    route = tx.route((0, 0), [(9, 0), (-5, 0)], next_to=True)
    assert (route.reached, route.cells[-1].tolist()) == (1, [-3, 0])


def test_the_memory_limit_can_be_set(tx):
    with pytest.raises(bytegrid.LimitError, match="1000 bytes"):
        tx.route((0, 0), (900, 900), memory_limit=1000)
    assert tx.route((0, 0), (900, 900)).cost == 1800


def test_a_signal_stops_a_long_route(tx):
    tx.add_layer("mud", "uint8", 3)
    tx.set_value((0, 1), "mud", 1)

    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    try:
        # Left to itself, this search would end at its memory limit.
        with pytest.raises(KeyboardInterrupt) as caught:
            tx.route((0, 0), (50_000, 50_000), cost="mud")
        assert caught.value.__context__ is None
    finally:
        signal.signal(signal.SIGINT, before)

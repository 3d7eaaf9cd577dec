import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import bytegrid

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "w.bworld"


@pytest.fixture
def world(path):
    """A world file whose layer "heat" is blank."""
    with bytegrid.World.create(path) as world:
        with world.transaction() as tx:
            tx.add_layer("heat", "float32", blank=20.0)
        yield world


@pytest.fixture
def tx():
    with bytegrid.World() as world, world.transaction() as tx:
        yield tx


@pytest.fixture
def command():
    found = os.environ.get("BYTEGRID_COMMAND") or shutil.which("bytegrid")
    return found or pytest.skip("the command is neither in BYTEGRID_COMMAND nor on the PATH")

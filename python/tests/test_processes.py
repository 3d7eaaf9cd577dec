"""Threads, forks, and the command."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bytegrid

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="the system cannot fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def fork(child):
    """Runs `child` in a process that is killed if it hangs."""
    pid = os.fork()
    if pid == 0:
        try:
            signal.alarm(20)
            child()
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    return pid


def succeeds(pid):
    return os.waitpid(pid, 0)[1] == 0


@forks
def test_a_forked_child_reads_and_cannot_write(world, path):
    now, reader, tx = world.snapshot(), bytegrid.Reader(path), world.transaction()
    tx.set_value((0, 0), "heat", 1)

    def child():
        for view in world, now, reader.latest(), bytegrid.open(path):
            assert view.value((0, 0), "heat") == 20
        for change in tx.commit, world.transaction, world.compact:
            with pytest.raises(bytegrid.StateError, match="forked"):
                change()
        world.close()

    before = path.read_bytes()
    assert succeeds(fork(child)) and path.read_bytes() == before
    with pytest.raises(BlockingIOError):
        bytegrid.World.open(path)
    tx.commit()
    assert bytegrid.open(path).value((0, 0), "heat") == 1


@forks
def test_a_child_that_exits_through_its_parent_s_blocks_does_no_harm(path):
    script = """if True:
        import os, sys, bytegrid
        with bytegrid.World.create(sys.argv[1]) as world, world.transaction() as tx:
            tx.set_terrain((0, 0), "lava")
            if os.fork() == 0:
                sys.exit(0)
            assert os.wait()[1] == 0
    """
    subprocess.run([sys.executable, "-c", script, path], check=True, timeout=60)
    now = bytegrid.open(path)
    now.verify()
    assert (now.commit, now.get((0, 0)).terrain) == (1, "lava")


@forks
def test_a_living_child_does_not_keep_the_lock(world, path):
    pid = fork(signal.pause)
    try:
        world.close()
        bytegrid.World.open(path).close()
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


@forks
def test_a_child_reads_whatever_its_parent_s_threads_were_doing(world, path, random):
    values, area = random.integers(0, 256, (512, 512), "u1"), (0, 0, 512, 512)
    with world.transaction() as tx:
        tx.write_cells((0, 0), values)
    world.close()
    # The cache is too small, so that the threads are always changing it.
    now, done = bytegrid.open(path, cache=100_000), threading.Event()

    def read():
        assert (now.read_cells(area) == values).all()

    def keep_reading():
        while not done.is_set():
            read()

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(keep_reading) for _ in range(2)]
        try:
            assert all(succeeds(fork(read)) for _ in range(100))
        finally:
            done.set()
    assert [reader.exception() for reader in readers] == [None, None]


@pytest.mark.parametrize("name", ["read", "write", "distances", "picture"])
def test_long_calls_release_the_gil(tx, name):
    area, values = (0, 0, 512, 512), np.zeros((512, 512), "u1")
    # NumPy would let go of the GIL to copy or to allocate, so neither is left for it to do.
    call = {
        "read": lambda: tx.read_cells(area, out=values),
        "write": lambda: tx.write_cells((0, 0), values),
        "distances": lambda: tx.distances((0, 0), (0, 0, 64, 64)),
        "picture": lambda: tx.picture(area, scale=1),
    }[name]
    call()
    go, ran, interval = threading.Event(), [], sys.getswitchinterval()
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(call() is ... or ran for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_transaction(tx):
    def write(number):
        tx.write_cells((100 * number, 0), np.full((100, 100), number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(8)))
    assert (tx.read_cells((0, 0, 800, 100)) == np.arange(8).repeat(100)).all()


def test_a_snapshot_pickles_as_its_path_and_version(world):
    pickled = pickle.dumps(world.snapshot())
    assert pickle.loads(pickled).version == world.version
    with world.transaction() as tx:
        tx.set_terrain((0, 0), "rock")
    with pytest.raises(bytegrid.VersionError):
        pickle.loads(pickled)


def test_the_command_reads_what_python_wrote(world, path, command):
    with world.transaction() as tx:
        tx.write((-4, 4), "heat", [[1, 35.5]])
    found = json.loads(subprocess.check_output([command, "get", path, "-3,4", "--json"]))
    assert (found["layers"], found["commit"]) == ({"heat": 35.5}, 2)


def test_python_reads_beside_the_command_s_edit(world, path, command):
    world.close()
    reader = bytegrid.Reader(path)
    now = reader.latest()
    with subprocess.Popen([command, "edit", path], stdin=subprocess.PIPE, text=True) as edit:
        for value in 1, 2:
            print(f"set heat -3,4 {value}\ncommit", file=edit.stdin, flush=True)
            now = reader.wait_after(now, 60)
            assert bytegrid.open(path).value((-3, 4), "heat") == value
        with pytest.raises(BlockingIOError):
            bytegrid.World.open(path)
    assert edit.returncode == 0

"""Worlds from bytes and from URLs."""

import pickle
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from distributed import Client
from numpy.testing import assert_array_equal
from test_dask import cluster

import bytegrid

AREA = (-100, -50, 300, 200)


class Handler(BaseHTTPRequestHandler):
    """Serves ranges of the server's one file, and notes the length of each answer."""

    def do_HEAD(self):
        self.answer(200, self.server.path.stat().st_size, b"")

    def do_GET(self):
        with self.server.path.open("rb") as file:
            if self.server.has_ranges and "Range" in self.headers:
                first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
                file.seek(first)
                status, body = 206, file.read(last + 1 - first)
            else:
                status, body = 200, file.read()
        self.answer(status, len(body), body)

    def answer(self, status, length, body):
        if self.headers["X-Key"] != self.server.key:
            status, length, body = 403, 0, b""
        self.server.sent.append(len(body))
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.path, server.sent, server.has_ranges, server.key = path, [], True, None
        server.url = f"http://127.0.0.1:{server.server_port}/w.bworld"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def heat(world, random):
    values = random.random((200, 300), "f4")
    with world.transaction() as tx:
        tx.write(AREA[:2], "heat", values)
    world.compact()
    return values


def test_bytes_are_those_of_a_file(world, heat, tmp_path):
    data = world.to_bytes()
    (tmp_path / "copy").write_bytes(data)
    for source in data, bytearray(data), memoryview(data), tmp_path / "copy":
        now = bytegrid.open(source)
        assert now.version == world.version
        assert_array_equal(now.read(AREA, "heat"), heat)
    copy = bytegrid.World.from_bytes(data)
    with copy.transaction() as tx:
        tx.set_value((0, 0), "heat", -1)
    assert (copy.commit, copy.path, copy.value((0, 0), "heat")) == (world.commit + 1, None, -1)


def test_wrong_bytes_are_refused(world, heat):
    data = world.to_bytes()
    for call in bytegrid.open, bytegrid.World.from_bytes:
        with pytest.raises(bytegrid.FormatError):
            call(b"w.bworld")
        with pytest.raises(bytegrid.DamagedError):
            call(data[: len(data) // 2])
    with pytest.raises(bytegrid.InvalidError, match="only for a URL"):
        bytegrid.open(data, storage_options={"anon": True})
    with pytest.raises(TypeError, match="a path, a URL or bytes"):
        bytegrid.open(7)


def test_a_snapshot_of_bytes_carries_them_once(world, heat):
    data = world.to_bytes()
    now = bytegrid.open(data).snapshot()
    assert_array_equal(pickle.loads(pickle.dumps(now)).read(AREA, "heat"), heat)
    lazy = now.to_dask("heat", chunks=64)
    assert sum(len(pickle.dumps(task)) for task in dict(lazy.dask).values()) < 2 * len(data)
    assert_array_equal(lazy, heat)


def noise(y, side):
    return np.random.default_rng(y).integers(0, 256, (1024, side), "u1")


@pytest.mark.parametrize("side", [2048, pytest.param(32768, marks=pytest.mark.slow, id="1GiB")])
def test_an_area_takes_few_requests(path, server, side):
    with bytegrid.World.create(path) as world:
        for y in range(0, side, 1024):
            with world.transaction() as tx:
                tx.write_cells((0, y), noise(y, side))
    assert path.stat().st_size > side * side
    middle = side // 2
    for x, y in (1024, 256), (middle - 100, middle - 130), (side - 300, 700):
        server.sent.clear()
        found = bytegrid.open(server.url).read_cells((x, y, 256, 256))
        top = y // 1024 * 1024
        rows = np.vstack([noise(top, side), noise(top + 1024, side)])
        assert_array_equal(found, rows[y - top :][:256, x : x + 256])
        print(f"at {x},{y}: {len(server.sent)} requests, {sum(server.sent)} bytes")
        assert len(server.sent) <= 16 and sum(server.sent) < 512 << 10


def test_workers_read_a_url_with_its_options(world, heat, server):
    server.key = "secret"
    with pytest.raises(OSError):
        bytegrid.open(server.url)
    now = bytegrid.open(server.url, storage_options={"headers": {"X-Key": "secret"}})
    lazy, pickled = now.to_dask("heat", chunks=128), pickle.dumps(now)
    assert now.path is None and str(world.path).encode() not in pickle.dumps(lazy) + pickled
    with cluster() as workers, Client(workers):
        assert_array_equal(lazy.compute(), heat)
    assert_array_equal(pickle.loads(pickled).read(AREA, "heat"), heat)

    with world.transaction() as tx:
        tx.set_value((0, 0), "heat", 1)
    with pytest.raises(bytegrid.VersionError, match="http://"):
        lazy.compute()


def test_a_failed_request_raises_and_can_be_tried_again(heat, server):
    now = bytegrid.open(server.url)
    server.key = "changed"
    with pytest.raises(OSError, match="403"):
        now.read(AREA, "heat")
    server.key = None
    assert_array_equal(now.read(AREA, "heat"), heat)


def test_ctrl_c_during_a_request_is_not_tried_again(heat, server, monkeypatch):
    now = bytegrid.open(server.url)

    def interrupted_once(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr("bytegrid._remote.RemoteFile.read", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        now.read(AREA, "heat")
    assert_array_equal(now.read(AREA, "heat"), heat)


def test_a_server_with_no_ranges_is_named_without_its_query(heat, server):
    server.has_ranges = False
    with pytest.raises(OSError, match="does not serve ranges") as caught:
        bytegrid.open(server.url + "?signature=secret")
    assert "secret" not in str(caught.value)

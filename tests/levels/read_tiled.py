"""Prints the tile layers of a map as pytiled_parser reads them: for each, a list of [x, y, id].

It gets only the layers, since it would stop at a missing tileset or an unknown property type.
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.tmx import layer as tmx_layer


def cells(rows, left=0, top=0):
    return [[left + x, top + y, id] for y, row in enumerate(rows) for x, id in enumerate(row) if id]


def tiles(layer):
    chunks = [cells(c.data, int(c.coordinates.x), int(c.coordinates.y)) for c in layer.chunks or []]
    return sum(chunks, cells(layer.data or []))


def json_layers(parent):
    for layer in parent["layers"]:
        if layer["type"] == "group":
            yield from json_layers(layer)
        elif layer["type"] == "tilelayer":
            yield tiles(json_layer.parse({**layer, "properties": []}, "utf-8"))


def tmx_layers(root):
    for layer in root.iter("layer"):
        # It cannot read tiles that are elements.
        if ids := [tile.get("gid", "0") for tile in layer.findall("data/tile")]:
            layer.find("data").set("encoding", "csv")
            layer.find("data").text = ",".join(ids)
        yield tiles(tmx_layer.parse(layer, "utf-8"))


path = Path(sys.argv[1])
if path.suffix == ".tmx":
    layers = tmx_layers(ElementTree.parse(path).getroot())
else:
    layers = json_layers(json.loads(path.read_text()))
print(json.dumps(list(layers)))

import doctest
import inspect
import re

import bytegrid


def test_the_manual_s_examples_run(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.S)
    assert examples
    exec("\n".join(examples), {})


def test_the_package_s_example_runs():
    failed, attempted = doctest.testmod(bytegrid)
    assert attempted and not failed


def test_everything_public_has_a_docstring():
    items = [item for item in map(vars(bytegrid).get, bytegrid.__all__) if callable(item)]
    for owner in filter(inspect.isclass, items.copy()):
        members = (item for name, item in vars(owner).items() if not name.startswith("_"))
        items += [
            item for item in members if inspect.isroutine(item) or inspect.isgetsetdescriptor(item)
        ]
    assert len(items) > 100 and [item for item in items if not inspect.getdoc(item)] == []

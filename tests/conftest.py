import json
import pkgutil
from dataclasses import dataclass
from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

import prometheus_model
from prometheus_model.audit.ledger import use_changes
from prometheus_model.cli import main

# Hypothesis mixes in the numbers of whatever source is imported. With all of it imported first,
# a test gets the same draws alone as it does after others.
for module in pkgutil.walk_packages(prometheus_model.__path__, "prometheus_model."):
    if not module.name.endswith("__main__"):
        import_module(module.name)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=15,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def run(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        return Result(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def change():
    """Gives figures other values, as a chapter's first cell does, until the test ends."""
    yield lambda **values: use_changes(values)
    use_changes({})


@pytest.fixture
def write(tmp_path):
    def write(content, name="claims.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write

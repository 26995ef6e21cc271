import json
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[3]


@pytest.fixture
def repository():
    return REPOSITORY


@pytest.fixture
def kernels():
    return REPOSITORY / "examples/kernels.ptx"


@pytest.fixture
def command():
    """Runs the installed command, and gives its lines of JSON without the paths."""

    def run(*arguments):
        program = Path(sys.executable).with_name("ptxq")
        done = subprocess.run([program, *arguments, "--json"], capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        records = [json.loads(line) for line in done.stdout.splitlines()]
        assert records
        origin = {"path", "old", "new"}
        return [{key: it[key] for key in it.keys() - origin} for it in records]

    return run

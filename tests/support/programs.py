"""Finds the programs that tests run. Without one a test is skipped, except in CI."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".cache" / "tools" / "bin"  # where .ci/install puts what Debian lacks


def missing(how_to):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(how_to)


def find(name):
    return shutil.which(name) or shutil.which(name, path=TOOLS)


def program(name):
    return find(name) or missing(f"this test needs {name}: install it, or on Debian run .ci/install")


def output_of(*command, **options):
    run = subprocess.run(command, capture_output=True, encoding="utf-8", **{"cwd": ROOT} | options)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout

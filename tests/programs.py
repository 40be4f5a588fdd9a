"""Finds the system programs that some tests drive."""

import os
import shutil
import socket

import pytest


def require(program, package, path=None):
    """The program's path. Without it a test fails in CI, and elsewhere skips and says what to install."""
    found = shutil.which(program, path=path)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is missing: install {package}")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]

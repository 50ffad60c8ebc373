"""Ctrl-C at the moments when Python would lose it, hang, or leave files behind."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import shutil, threading, time
from descant.cli import main
from descant.core.threads import in_parallel
from descant.engine.disk import OnDisk

def interrupted(function):
    def call(*arguments, **options):
        function(*arguments, **options)
        raise KeyboardInterrupt
    return call

@main.command()
def removing():
    remove, shutil.rmtree = shutil.rmtree, interrupted(lambda *_, **__: None)
    shards = OnDisk(["private answers"])
    shutil.rmtree = remove
    del shards
    for _ in range(1000):
        time.sleep(0.01)

@main.command()
def starting():
    threading.Thread.start = interrupted(threading.Thread.start)
    list(in_parallel(abs, [1, 2]))

main()
"""


@pytest.mark.parametrize("moment", ["removing", "starting"])
def test_an_interrupted_command_ends_and_leaves_nothing(tmp_path, moment):
    command, environment = [sys.executable, "-c", PROGRAM, moment], os.environ | {"TMPDIR": str(tmp_path)}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr.strip()) == (1, "Aborted!")
    assert not list(tmp_path.iterdir())

"""Runs `rumpus` as a user would, in a folder of the test's."""

import asyncio
import contextlib
import re
import subprocess
import sys

from tests.serving import until

RUMPUS = (sys.executable, "-P", "-m", "rumpus")


def run(*command, cwd=None, **options):
    """The output of a command that has to succeed."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Running:
    def __init__(self, process, log):
        self.process = process
        self.log = log
        self.url = None

    def said(self, text, times=1):
        return until(lambda: self.log.read_text().count(text) >= times, timeout=90)

    async def serving(self, times=1):
        await self.said("The admin page", times)
        self.url = re.search(r"serving .* at (\S+)", self.log.read_text())[1]


@contextlib.asynccontextmanager
async def running(*args, cwd, program=RUMPUS, **options):
    """`rumpus serve` or `rumpus dev` on a free port."""
    log = cwd / "output.log"
    with log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(
            *program, *args, "--port=0", cwd=cwd, stdout=output, stderr=output, **options
        )
    try:
        yield Running(process, log)
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
        print(log.read_text())

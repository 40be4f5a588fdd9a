"""Fuzzes the parsers with atheris: `python -m tests.fuzz [TARGET...] [--seconds 30]`, after `pip install atheris`.

An input that fails is written to the system's temporary folder, and its path is printed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path


def fuzz(name, seconds):
    import atheris

    with atheris.instrument_imports(include=["rumpus.wire", "rumpus.engine.patches"]):
        from tests.fuzz.targets import TARGETS, WORDS
    check, seeds = TARGETS[name]
    folder = Path(tempfile.mkdtemp(prefix=f"rumpus-fuzz-{name}-"))
    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    words = folder / "words"
    words.write_text("\n".join('"\\x' + word.hex(" ").replace(" ", "\\x") + '"' for word in WORDS))
    flags = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=600", f"-dict={words}", "-verbosity=0"]
    atheris.Setup([name, str(corpus), *flags, "-print_final_stats=1", f"-artifact_prefix={folder}/"], check)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        fuzz(options.targets[0], options.seconds)
    from tests.fuzz.targets import TARGETS

    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"There is no target {min(unknown)}. Targets: {', '.join(TARGETS)}.")
    failed = []
    for name in options.targets or TARGETS:
        print(f"Fuzzing {name}", flush=True)
        # libFuzzer ends the process, so each target needs its own.
        if subprocess.call([sys.executable, "-m", "tests.fuzz", "--here", name, f"--seconds={options.seconds}"]):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


main()

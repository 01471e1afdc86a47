"""Checks and times every kernel on this machine, on generated data, and saves the figures as JSON.

It takes under 8 minutes, and needs only Python. The corpus grows fourfold for as long as there is time.
"""

import argparse
import json
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

MOST_SECONDS = 460
# Documents, and rows to compare. The last is 75 million tokens, and 100,000 x 100,000 pairs.
SIZES = [(round(375_000 / 4**step), 100_000 // 2**step) for step in reversed(range(5))]


def run(command: list[str], deadline: float) -> dict[str, Any]:
    print("semlat", *command[1:], file=sys.stderr)
    start, outcome = time.monotonic(), dict[str, Any](command=command[1:], rows=[])
    try:
        done = subprocess.run([*command, "--json"], capture_output=True, timeout=deadline - start, check=False)
    except subprocess.TimeoutExpired:
        return outcome | {"status": "out of time"}
    return outcome | {
        "status": "passed" if done.returncode == 0 else "failed",
        "seconds": time.monotonic() - start,
        "rows": [json.loads(line) for line in done.stdout.splitlines()],
        "messages": done.stderr.decode(errors="replace").splitlines(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--semlat", default="semlat", help="the binary")
    parser.add_argument("--device", default="auto", help="an adapter, such as gpu:1, in place of all real ones")
    options, deadline = parser.parse_args(), time.monotonic() + MOST_SECONDS
    try:
        version = subprocess.check_output([options.semlat, "--version"], text=True).strip()
    except OSError as error:
        parser.error(f"cannot run {options.semlat}: {error.strerror}; name the binary with --semlat")
    runs: list[dict[str, Any]] = []

    def add(*arguments: str) -> dict[str, Any]:
        runs.append(run([options.semlat, *arguments, "--device", options.device], deadline))
        figures = {"version": version, "system": platform.platform(), "runs": runs}
        options.output.write_text(json.dumps(figures, indent=1) + "\n")
        return runs[-1]

    add("devices")
    add("selftest")
    for documents, rows in SIZES:
        last = add("bench", "--topics", "100,1024", "--documents", str(documents), "--rows", str(rows))
        if last["status"] != "passed" or time.monotonic() + 4 * last["seconds"] > deadline:
            break
    rows_agree = all(row.get("agrees", True) for done in runs for row in done["rows"])
    is_sound = rows_agree and all(done["status"] != "failed" for done in runs)
    print(f"saved {options.output}" + ("" if is_sound else "; something failed, and the file says what"))
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())

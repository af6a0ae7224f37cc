#!/usr/bin/env python3
"""Measures a GPU with microbenchmarks, compares the simulator with it, and fits a configuration to it."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import readings
from fit import PUBLISHED, RULES, fit
from suite import HERE, ROOT, Gpu, Simulator, measure


def simulator_of(args: argparse.Namespace) -> Simulator:
    options = ["--gpu", args.gpu]
    for setting in args.set:
        options += ["--set", setting]
    return Simulator(args.warpsim, options)


def run_measure(args: argparse.Namespace) -> None:
    query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    heading = subprocess.check_output(query, text=True).strip()
    print(readings.to_text(measure(Gpu(), args.names, args.log), heading), end="")


def run_compare(args: argparse.Namespace) -> None:
    recorded = readings.load(args.readings)
    print(readings.comparison(recorded, measure(simulator_of(args), args.names, args.log)), end="")


def run_fit(args: argparse.Namespace) -> None:
    keys = [*PUBLISHED, *(rule.key for rule in RULES)]
    if unknown := [prefix for prefix in args.names if not any(key.startswith(prefix) for key in keys)]:
        raise ValueError(f"no key that can be fitted starts with {unknown[0]!r}; they are {', '.join(keys)}")
    recorded = readings.load(args.readings)
    base = Path(args.gpu).resolve() if Path(args.gpu).is_file() else args.gpu
    print(f"base = {json.dumps(str(base), ensure_ascii=False)}")
    for line in fit(simulator_of(args), recorded, args.names):
        print(line, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    measuring = commands.add_parser("measure", help="print the readings of this machine's GPU")
    comparing = commands.add_parser("compare", help="print the simulator's readings beside a GPU's, worst first")
    fitting = commands.add_parser("fit", help="print a configuration that reads as a GPU does")
    measuring.set_defaults(run=run_measure)
    comparing.set_defaults(run=run_compare)
    fitting.set_defaults(run=run_fit, set=[])
    for command in (measuring, comparing):
        command.add_argument("names", nargs="*", metavar="PREFIX", help="of the readings to take (default: all)")
        command.add_argument("--log", type=Path, help="append the probes' own output, with their traces, to this file")
    fitting.add_argument("names", nargs="*", metavar="PREFIX", help="of the keys to fit (default: all)")
    for command in (comparing, fitting):
        command.add_argument("--readings", type=Path, default=HERE / "readings" / "h100.txt")
        command.add_argument("--gpu", default="h100", help="the preset or file to start from")
        command.add_argument("--warpsim", type=Path, default=ROOT / "build" / "bin" / "warpsim")
    comparing.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    try:
        args.run(args)
    except (ValueError, OSError, RuntimeError, subprocess.CalledProcessError) as error:
        print(f"calibrate: {error}", file=sys.stderr)
        return 2 if isinstance(error, ValueError | OSError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

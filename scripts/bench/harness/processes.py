"""Starts the contenders' processes and exchanges lines with them. README.md defines the protocol."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

from cases import MIB, Device

HARNESS_DIRECTORY = Path(__file__).resolve().parent


class ContenderError(Exception):
    """A contender exited, or its result was wrong."""


def find_device(build_directory):
    """Returns the device that Tycho selects by default."""
    script = 'local d = require("tycho").context().device; print(d.name, d.driver_version, d.type)'
    reply = subprocess.run([build_directory / "tycho", "-e", script], stdout=subprocess.PIPE, text=True,
                           check=False)
    if reply.returncode != 0:
        sys.exit(reply.returncode)
    name, driver, device_type = reply.stdout.strip().split("\t")
    return Device(name, driver, device_type == "gpu")


def get_command_line(contender, suite_directory, build_directory, default_host):
    name, _, host = contender.partition(":")
    hosts = {
        "executable": build_directory / "tycho",
        "module": "lua5.4",
        "embedded": build_directory / "bench/embedded",
    }
    if (script := suite_directory / f"with_{name}.lua").exists():
        return [hosts[host or default_host], script]
    if (script := suite_directory / f"with_{name}.py").exists():
        return [sys.executable, script]
    return [build_directory / "bench" / suite_directory.name / f"with_{name}"]


class Process:
    """A running contender, which answers each line with a number."""

    def __init__(self, run, suite_directory, options):
        self.name = run.label
        build_directory = options.baseline if run.uses_baseline else options.build
        environment = os.environ | {
            "BENCH_SUITE": str(suite_directory),
            "LUA_PATH_5_4": f"{HARNESS_DIRECTORY}/?.lua",
            "LUA_CPATH_5_4": f"{build_directory}/?.so",
            "PYTHONPATH": os.pathsep.join([str(HARNESS_DIRECTORY), *filter(None, [os.getenv("PYTHONPATH")])]),
        }
        command = get_command_line(run.contender, suite_directory, build_directory, options.host)
        self.start_time = time.perf_counter()
        self.child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, pipesize=MIB
        )

    def send_request(self, line):
        """Returns the number that the contender answers."""
        try:
            os.write(self.child.stdin.fileno(), f"{line}\n".encode())
            return float(self.child.stdout.readline())
        except (BrokenPipeError, ValueError):
            raise ContenderError(f"{self.name} did not answer '{line}'") from None

    def read_result(self):
        return self.child.stdout.read(int(self.send_request("stop")))

    def close_pipes(self):
        self.child.stdin.close()
        self.child.stdout.close()

    def close(self):
        self.close_pipes()
        self.child.wait()


class ProcessPool(contextlib.AbstractContextManager):
    """The processes of one suite, which its cases reuse. A contender has one for each of its runs in a case."""

    def __init__(self, suite_directory, options):
        self.suite_directory, self.options, self.processes = suite_directory, options, {}

    def start_process(self, run):
        return Process(run, self.suite_directory, self.options)

    def get_processes(self, case):
        """Maps the case's runs to processes, and starts those that are missing."""
        assigned = {}
        for run in (run for run in case.runs if not run.is_new_process):
            key = run.contender, sum(other.contender == run.contender for other in assigned), run.uses_baseline
            if key not in self.processes:
                self.processes[key] = self.start_process(run)
            assigned[run] = self.processes[key]
        return assigned

    def close(self):
        for process in self.processes.values():
            process.close_pipes()
        while self.processes:
            self.processes.popitem()[1].close()

    def __exit__(self, *_):
        self.close()

import os
import re
import signal
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest

import datasemver

COMMAND = Path(sysconfig.get_path("scripts"), "datasemver")


def test_the_command_is_installed_with_the_package():
    printed = subprocess.check_output([COMMAND, "--version"], text=True)
    assert printed.startswith(".".join(datasemver.__version__.split(".")[:2]))


def test_every_finding_of_the_executable_is_a_change_type():
    reference = subprocess.check_output([COMMAND, "explain", "--markdown"], encoding="utf-8")
    rules = set(re.findall(r"^\| `(\w+)`", reference, re.MULTILINE))
    findings = {rule for rule in rules if not rule.endswith("_greater_than")} - {"explained_by_update"}
    assert findings == {kind.value for kind in datasemver.ChangeType}


def test_the_package_is_typed_and_needs_no_other():
    assert Path(datasemver.__file__).with_name("py.typed").exists()
    assert not metadata.requires("datasemver")
    script = (
        "import sys; sys.modules.update(pandas=None, polars=None, pyarrow=None, typing_extensions=None);"
        "import datasemver; print(datasemver.analyze('old.csv', 'wider.csv').next_version)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True, env=os.environ | {"PATH": ""}) == "0.1.0\n"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe and signals")
def test_an_interrupt_ends_the_child():
    os.mkfifo("endless.csv")
    script = "import datasemver as d; d.analyze(d.load_schema('old.csv'), 'endless.csv')"
    # A shell starts its background jobs with the signal ignored.
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {script}"
    python = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True)
    # This returns once the executable reads the pipe. Only Python gets the signal, as in a notebook.
    with open("endless.csv", "wb", buffering=0) as pipe:
        python.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in python.communicate(timeout=30)[1]
        with pytest.raises(BrokenPipeError):
            pipe.write(b"nobody reads this")


def test_the_types_inside_results_are_exported():
    column = datasemver.analyze("old.csv", "old.csv").diff.columns[0]
    for value in (column, column.status, datasemver.load_rules().ignored[0]):
        assert type(value).__name__ in datasemver.__all__

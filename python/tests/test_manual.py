import re
import shutil
import subprocess
import sys
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_run_and_print_what_their_comments_say():
    shutil.copy("wider.csv", "new.csv")
    script = "".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
    printed = subprocess.check_output([sys.executable, "-c", f"{script}\ntest_consumers_are_safe()"], text=True)
    assert printed.startswith("1.5.0\n")
    for comment in re.findall(r"  # (.*)", script):
        assert comment in printed

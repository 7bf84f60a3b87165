"""Installs the working tree as a user would.

An editable install adds an import hook to every start of Python, and so flatters the ratios.
"""

import subprocess
import sys
from pathlib import Path


def install(folder, *extras):
    """Makes an environment in `folder`, and returns its `bin`."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run(
        [*pip, "install", f"{Path(__file__).parents[2]}[{','.join(extras)}]"], check=True
    )
    return folder / "bin"

"""Installed as `sitecustomize`, this stops pip-compile from starting a process, which every build needs."""

import sys
from pathlib import Path


def _refuse(event: str, arguments: object) -> None:
    if event == "subprocess.Popen":
        raise PermissionError("relbot runs no source build")


# A launcher, such as pyenv's, may itself be Python, and must still start the tool.
if __name__ == "sitecustomize" and any("pip-compile" in word for word in getattr(sys, "orig_argv", ())):
    sys.addaudithook(_refuse)
    Path(__file__).with_name("active").touch()

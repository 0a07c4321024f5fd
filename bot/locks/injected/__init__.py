"""Modules that are copied beside a lock tool's input, to keep it from running a project's build."""

from importlib.resources import files


def source(module: str) -> str:
    return files(__name__).joinpath(f"{module}.py").read_text("utf-8")

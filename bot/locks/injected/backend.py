"""A build backend that builds nothing. It hands over the metadata that lies beside it."""

import shutil
from pathlib import Path

_FOLDER = "project-0.dist-info"


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    metadata = Path(__file__).with_name("METADATA")
    if not metadata.exists():
        raise SystemExit("Only a build can tell this project's dependencies, and relbot runs no build.")
    (Path(metadata_directory) / _FOLDER).mkdir()
    shutil.copy(metadata, Path(metadata_directory) / _FOLDER)
    return _FOLDER


prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel

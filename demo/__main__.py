import tempfile
import time
from pathlib import Path

from demo.scenes import SCENES
from demo.stage import Stage
from tests import sample
from tests.index import PackageIndex
from tests.live import LiveService
from tests.standin import GitHub


def main() -> None:
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="relbot-demo-") as scratch,
        GitHub(Path(scratch, "github"), validate=False) as github,
        PackageIndex() as index,
    ):
        project = sample.build(github, index)
        settings = sample.environment(github, index, Path(scratch)) | {
            "RELBOT_CONFIG": str(sample.SHIPPED_CONFIG)
        }
        with LiveService(github, settings, Path(scratch)):
            stage = Stage(project, index)
            for scene in SCENES:
                stage.begin(str(scene.__doc__))
                scene(stage)
    stage.narrate(f"That took {time.monotonic() - started:.0f} seconds, with no token and no network.")


main()

"""The configuration's schema, and loading it with line numbers."""

from bot.config.dependencies import Dependency, Variant
from bot.config.loading import REPO_CONFIG, load_file, load_repo_config
from bot.config.schema import Config
from bot.config.sources import SourceConfig

__all__ = ["REPO_CONFIG", "Config", "Dependency", "SourceConfig", "Variant", "load_file", "load_repo_config"]

"""The configuration's schema, and loading it with line numbers."""

from bot.config.dependencies import Dependency, SourceConfig, Variant
from bot.config.loading import REPO_CONFIG, load_file, load_repo_config
from bot.config.schema import Config

__all__ = ["REPO_CONFIG", "Config", "Dependency", "SourceConfig", "Variant", "load_file", "load_repo_config"]

"""Git without a checkout: plumbing on a bare, blobless mirror or on a clone's object store."""

from bot.git.clone import Clone
from bot.git.mirror import Mirror
from bot.git.mirror_folder import prune_mirrors
from bot.git.objects import Commit, Diffstat, FileChange, TreeEntry
from bot.git.repository import Repository
from bot.git.runner import require_version

__all__ = [
    "Clone",
    "Commit",
    "Diffstat",
    "FileChange",
    "Mirror",
    "Repository",
    "TreeEntry",
    "prune_mirrors",
    "require_version",
]

"""Trees and commits made through the API, which is how an App's commits get GitHub's signature."""

from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress

from bot.core.errors import Failed
from bot.core.markdown import code
from bot.forge.github.connection import Json
from bot.forge.github.session import Session
from bot.forge.records import TreeEdit

_ENTRIES_AT_ONCE = 100
_LARGEST_INLINE = 100_000  # bytes


class GitDataArea(Session):
    def create_tree(self, base: str | None, edits: Sequence[TreeEdit]) -> str | None:
        for start in range(0, len(edits), _ENTRIES_AT_ONCE):
            entries = [self._entry(edit) for edit in edits[start : start + _ENTRIES_AT_ONCE]]
            on_base = {"base_tree": base} if base else {}
            with self._gate("create a tree"):
                base = self._api.send("POST", f"{self._path}/git/trees", tree=entries, **on_base)["sha"]
        return base

    def create_signed_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        with self._gate("create a signed commit"):  # naming an author or committer would leave it unsigned
            made = self._api.send(
                "POST", f"{self._path}/git/commits", message=message, tree=tree, parents=parents
            )
        if not made["verification"]["verified"]:
            raise Failed(f"GitHub did not sign my commit: {code(made['verification']['reason'])}.")
        return str(made["sha"])

    def _entry(self, edit: TreeEdit) -> Json:
        """Makes a tree's entry. Small text goes inline, which spares a request."""
        entry = {"path": edit.path, "mode": edit.mode, "type": edit.kind}
        if edit.content is None:
            return entry | {"sha": edit.oid}
        if 0 < len(edit.content) <= _LARGEST_INLINE and b"\0" not in edit.content:
            with suppress(UnicodeDecodeError):
                return entry | {"content": edit.content.decode()}
        with self._gate(f"upload {edit.path}"):
            encoded = b64encode(edit.content).decode()
            blob = self._api.send("POST", f"{self._path}/git/blobs", content=encoded, encoding="base64")
        return entry | {"sha": blob["sha"]}

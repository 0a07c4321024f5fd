"""The notice on a PR whose ciflow labels cannot simply become tags."""

from collections.abc import Sequence

from bot.core.markdown import code, codes, paragraphs, suggestion


def not_allowed(labels: Sequence[str], allowed: Sequence[str]) -> str:
    hint = suggestion(labels[0], allowed) if len(labels) == 1 else ""
    return f"{codes(labels)} will start nothing: `ciflow.allowed` lists only {codes(allowed)}.{hint}"


def awaiting_approval(head: str) -> str:
    return (
        f"CI has not started for {code(head[:7])}: a ciflow tag runs this PR's code with the repository's "
        "secrets. Someone with write access can start it by approving this commit in a review, or by "
        "applying a ciflow label now. Each push needs that again."
    )


def notice(notes: Sequence[str], tags: Sequence[str], head: str, approved_by: str | None) -> str:
    approval = f", approved by {code(approved_by)}" if approved_by else ""
    tagged = f"Tagged {code(head[:7])} as {codes(tags)}{approval}." if tags else "No ciflow tag is needed."
    return paragraphs(*notes) or tagged

"""The frame around every reply, and what is said when a command cannot even start."""

from collections.abc import Sequence

from bot.core.markdown import clip, code, paragraphs, suggestion
from bot.core.model import Outcome, Status

_SIGNS = {
    Status.DONE: "✅",
    Status.PLANNED: "📝",
    Status.UNCHANGED: "☑️",
    Status.WAITING: "⏳",
    Status.REFUSED: "🚫",
    Status.INVALID: "❓",
    Status.FAILED: "❌",
}
_ROOM = 60_000


def reply(answers: Sequence[tuple[str, Outcome]]) -> str:
    """Each command as it was typed, then its result."""
    return "\n\n---\n\n".join(
        paragraphs(
            f"> {_SIGNS[outcome.status]} {code(clip(typed, 200))}", _fitted(outcome.message, len(answers))
        )
        for typed, outcome in answers
    )


def _fitted(message: str, shares: int) -> str:
    if len(message) <= _ROOM // shares:
        return message
    kept = clip(message, _ROOM // shares)
    return kept + "\n```" * (kept.count("\n```") % 2)


def unknown_command(word: str, names: Sequence[str], prefix: str) -> str:
    listed = f"{code(f'{prefix} help')} lists them."
    return f"There is no command {code(clip(word, 60))}.{suggestion(word, names)} {listed}"


def too_many(most: int) -> str:
    return f"A comment can hold {most} commands at most, so I ran none of these."


def needs_github(word: str) -> str:
    return f"{code(word)} needs GitHub, and this is a local clone. Pass `--repo OWNER/NAME`."


def withheld(action: str, is_paused: bool) -> str:
    return f"relbot is paused here, so I did not {action}." if is_paused else f"Dry run: I would {action}."


def our_fault(request_id: str) -> str:
    return f"That failed through a fault in relbot. Its log has the details, under {code(request_id)}."


def disk_full() -> str:
    return "The disk is full. Free some space, then try again."

"""What `label` says."""

from collections.abc import Sequence

from bot.core.markdown import code, codes, paragraphs, suggestion


def labelled(
    added: Sequence[str],
    present: Sequence[str],
    unknown: Sequence[str],
    existing: Sequence[str],
    dry_run: bool,
) -> str:
    return paragraphs(
        f"{'Dry run: I would add' if dry_run else 'Added'} {codes(added)}." if added else None,
        f"It already has {codes(present)}." if present else None,
        *(f"There is no label {code(label)}.{_nearest(label, existing)}" for label in unknown),
    )


def _nearest(typed: str, existing: Sequence[str]) -> str:
    """Suggests the label that was meant. `trunk` is near `ciflow/trunk`, though few of its letters are."""
    holding = [label for label in existing if len(typed) > 2 and typed.lower() in label.lower()]
    hint = f" Did you mean {code(min(holding, key=len))}?" if holding else suggestion(typed, existing)
    return hint or " I only add labels that exist."


def ciflow_needs_pull(labels: Sequence[str]) -> str:
    return f"{codes(labels)} would start CI on a pull request, and this is an issue. I added nothing."

"""What the bot says of merge queues."""

from bot.core.markdown import clip, code
from bot.forge.records import PullRequest

ACTIONS_TOKEN = (
    "{base} has a merge queue, which starts no checks for what the default Actions token adds. "
    "Add the PR to it on GitHub, or give relbot a GitHub App or a personal token."
)
OWN_RULES = "The queue runs the branch's required checks itself, and excuses none of them."
NO_VERDICT = "The PR's head has no such status from relbot."

# GitHub's timeline and its webhooks word one reason differently.
_REASONS = {
    ("ci_failure", "failed_checks"): "a required check failed on the merge group",
    ("ci_timeout", "checks_timed_out"): "a required check did not report on the merge group in time",
    ("merge_conflict",): "it conflicts with the base, or with a PR ahead of it",
    ("manual",): "someone took it out",
    ("queue_cleared",): "the queue was cleared",
    ("branch_protections", "branch_protection_failure"): "it no longer meets the branch's rules",
}


def entry(head: str, base: str) -> str:
    return f"{code(head[:7])} to the merge queue of {code(base)}"


def added_unfollowed(pull: PullRequest) -> str:
    return f"Added {entry(pull.head, pull.base)}. The PR will show how that ends."


def merged(pull: PullRequest) -> str:
    landed = f" as {pull.merge_commit}" if pull.merge_commit else ""
    return f"Merged {code(pull.head[:7])} into {code(pull.base)}{landed}, through the merge queue."


def removed(pull: PullRequest, reason: str, prefix: str) -> str:
    known = next((text for names, text in _REASONS.items() if reason in names), None)
    why = known or (f"GitHub's reason is {code(clip(reason, 200))}" if reason else "GitHub gave no reason")
    return (
        f"{code(pull.head[:7])} left the merge queue of {code(pull.base)} unmerged: {why}. "
        f"To add it again: {code(f'{prefix} merge')}"
    )


def taken_out(pull: PullRequest) -> str:
    return f"I took #{pull.number} out of the merge queue."

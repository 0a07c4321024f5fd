# Copy this to .github/workflows/relbot.yml. docs/operations/actions.md explains it.
name: relbot

on:
  issue_comment:
    types: [created]
  # A public repository must allow this event in an Actions policy.
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, closed]
  # For automerge: an approval, and the end of CI. Remove these four if you do not use it.
  pull_request_review:
    types: [submitted]
  workflow_run:
    workflows: [CI] # the `name` of every workflow that a merge waits for
    types: [completed]
  check_suite: # other services' checks
    types: [completed]
  status:
  # Only with a merge queue whose branch requires one of the bot's statuses.
  merge_group:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:
    inputs:
      command:
        description: A command, such as "bump nccl 2.17.1"
        default: check
  # Only if a slash-command dispatcher already handles your comments. It then replaces issue_comment.
  # repository_dispatch:
  #   types: [revert-command]

# For the default token. An App or a personal token brings permissions of its own.
permissions:
  contents: write
  issues: write
  pull-requests: write
  statuses: write
  actions: write
  checks: read

jobs:
  relbot:
    # Spares a runner for most comments, and for the reviews and CI of all but the bot's bumps.
    # Change "@bot" if you set another `mention`.
    if: >-
      !contains(fromJSON('["issue_comment", "pull_request_review", "workflow_run", "check_suite", "status"]'), github.event_name)
      || contains(github.event.comment.body, '@bot')
      || startsWith(github.event.comment.body, '/')
      || (startsWith(github.event.pull_request.head.ref, 'relbot/bump-')
      && github.event.pull_request.head.repo.full_name == github.repository)
      || startsWith(github.event.workflow_run.head_branch, 'relbot/bump-')
      || startsWith(github.event.workflow_run.head_branch, 'ciflow/')
      || startsWith(github.event.check_suite.head_branch, 'relbot/bump-')
      || (github.event.state == 'success' && contains(join(github.event.branches.*.name), 'relbot/bump-'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # No checkout: relbot fetches what it needs, and a PR's code must not run beside these secrets.
      - uses: acme/relbot@main # your copy of relbot; pin it to a commit
        with:
          # Pushes made with the default token start no CI, so set RELBOT_TOKEN to a personal token.
          token: ${{ secrets.RELBOT_TOKEN || github.token }}
          signing-key: ${{ secrets.RELBOT_SIGNING_KEY }}

# Copy this to .github/workflows/relbot.yml. docs/operations/actions.md explains it.
name: relbot

on:
  issue_comment:
    types: [created]
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, closed]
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
    # Spares a runner for most comments. Change "@bot" if you set another `mention`.
    if: >-
      github.event_name != 'issue_comment'
      || contains(github.event.comment.body, '@bot')
      || startsWith(github.event.comment.body, '/')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # No checkout: relbot fetches what it needs, and a PR's code must not run beside these secrets.
      - uses: acme/relbot@main # your copy of relbot; pin it to a commit
        with:
          # Pushes made with the default token start no CI, so set RELBOT_TOKEN to a personal token.
          token: ${{ secrets.RELBOT_TOKEN || github.token }}
          signing-key: ${{ secrets.RELBOT_SIGNING_KEY }}

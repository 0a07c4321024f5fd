name: relbot
description: Bump, revert and release pinned dependencies from comments and on a schedule, with no server.

inputs:
  token:
    description: A personal token. Pushes made with the default token start no CI.
    default: ${{ github.token }}
  app-id:
    description: A GitHub App's id. With app-private-key, it is used instead of the token.
  app-private-key:
    description: That App's private key.
  signing-key:
    description: >-
      A lasting secret that signs the markers in the bot's comments.
      Needed with the default token, which is a new one in every run.
  config:
    description: >-
      The operator's configuration, which may set what .github/relbot.yaml may not.
      A path in the repository is read from the default branch, never from a checkout.
  python:
    description: Python 3.11 or newer, with its venv module.
    default: python3

runs:
  using: composite
  steps:
    # The workspace may hold a PR's files. Isolated mode (-I) keeps Python from importing any of them.
    - name: Install relbot
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        cd "$RUNNER_TEMP"
        "$PYTHON" -I -m venv relbot-venv
        relbot-venv/bin/python -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - name: Handle the event
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        GITHUB_APP_ID: ${{ inputs.app-id }}
        GITHUB_APP_PRIVATE_KEY: ${{ inputs.app-private-key }}
        RELBOT_SIGNING_KEY: ${{ inputs.signing-key }}
        RELBOT_CONFIG: ${{ inputs.config }}
      run: |
        RELBOT_DATA_DIR="$RUNNER_TEMP/relbot-data" "$RUNNER_TEMP/relbot-venv/bin/python" -I -m bot handle-event

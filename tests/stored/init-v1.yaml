# What relbot may bump. `relbot init` wrote this from the pins it found; it is yours to edit.
#
#   relbot validate                    check this file, and that every pin matches
#   relbot status                      see what is behind
#   relbot bump NAME [VERSION]         make a branch that moves every pin of NAME
#
# A dependency has a `source`, which says what versions exist, and `pins`, which say where it is written.
# A git source takes `tag: "release-{version}"` for tags of another shape, or `branch: main` to follow a tip.
# Dependencies also take `allowed: "<2"`, `cooldown_days: 3`, `labels` and `reviewers`.

dependencies:
  base:  # now 2.1
    source: {image: acme/base, tag: "{version}-slim"}
    pins:
      - {image: Dockerfile, name: acme/base, value: "{version}-slim"}

  codec:  # now 3.2.0
    # No source was found. Until you add one, a bump takes its value as told.
    pins:
      - {file: ci/pins/codec-cu12.txt}

  gizmo:  # now 1.0
    source: {pypi: gizmo}
    pins:
      - {requirement: [Dockerfile, requirements.txt], package: gizmo}
      - {variable: Dockerfile, name: GIZMO_VERSION}

  setup:  # now 1.0.0
    source: {git: "https://github.com/acme/setup"}
    pins:
      - {action: .github/workflows/ci.yml, name: acme/setup, value: "{tag}"}

# Seen, but not placed:
#   Dockerfile:4: image acme/tools:latest: its tag is not a version

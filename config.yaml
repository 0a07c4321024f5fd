# The operator's configuration. A repository may replace top-level keys in its own .github/relbot.yaml.
# Every key is optional; docs/reference/configuration.md lists them all. `make demo` runs on this very file.

mention: bot                    # people write `@bot`; the bot's own login always works too
repositories: [acme/torchlet]   # events from any other are ignored
schedule: "0 2 * * *"           # the bump check, in UTC

labels:
  bump: [dependencies]
  revert: [ci-no-td]
  reverted: [Reverted]          # put on the original once its revert lands
  paths:
    ".ci/pins/**": [ciflow/inductor]

ciflow:                         # the label ciflow/X on PR N becomes the tag ciflow/X/N, which starts CI
  allowed: [trunk, periodic, inductor, h100]

permissions:                    # read, triage, write, maintain or admin, by command
  bump: write
  revert: write

dependencies:
  nccl:
    source: {git: "https://github.com/NVIDIA/nccl", tag: "v{version}-{*}"}
    labels: ["topic: not user facing"]
    ciflow: [periodic, inductor]
    reviewers: [acme/distributed]
    cooldown_days: 3            # the scheduled check lets a release age first
    pins:
      - {submodule: third_party/nccl/nccl}
    variants:
      cu11:
        frozen: CUDA 11 stays on 2.14
        pins:
          - {file: .ci/pins/nccl-cu11.txt, value: "{tag}"}
          - {requirement: scripts/matrix.py, package: nvidia-nccl-cu11}
      cu12:
        requires: [{pypi: nvidia-nccl-cu12}]   # no tag is pinned unless this wheel exists too
        pins:
          - {file: .ci/pins/nccl-cu12.txt, value: "{tag}"}
          - {requirement: [scripts/matrix.py, ".github/workflows/generated-*.yml"], package: nvidia-nccl-cu12}

  vision:
    source: {git: "https://github.com/pytorch/vision", branch: main}
    pins:
      - {submodule: third_party/vision}
      - {file: .ci/pins/vision.txt, value: "{sha}"}

  pillow:
    source: {pypi: pillow}
    allowed: "<8.3"             # a standing limit; `hold` makes the temporary ones
    pins:
      - {requirement: requirements.txt, package: pillow}

release:
  branch: "release/{major}.{minor}"
  tag: "v{version}"

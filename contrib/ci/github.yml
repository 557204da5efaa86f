# Copy this into .github/workflows/. Each job needs a step that installs ghc-perf and the project's
# compiler; the page watching.md of ghc-perf's manual has one. The job "record" pushes git notes.
name: performance
on:
  pull_request:
  push:
    branches: [main]

jobs:
  # Both sides are measured here, interleaved, so a shared runner's speed does not matter.
  # HEAD is the pull request merged into the present tip of its base, which is HEAD^1.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ghc-perf history measure --interleave --repeat 10 HEAD^1 HEAD
      - run: ghc-perf history check --baseline HEAD^1 --format markdown >>"$GITHUB_STEP_SUMMARY"

  # These jobs may run side by side, since sync merges their results. Do not put them in a
  # concurrency group: that cancels the jobs that wait, and their commits are never measured.
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      BEFORE: ${{ github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ghc-perf history sync --no-push
      # A push may bring several commits. The first push, or a forced one, has no range.
      - run: |
          if git merge-base --is-ancestor "$BEFORE" HEAD 2>/dev/null; then commits="$BEFORE..HEAD"; else commits=HEAD; fi
          ghc-perf history measure --first-parent --test-env github "$commits"
      - if: ${{ !cancelled() }}
        run: ghc-perf history sync

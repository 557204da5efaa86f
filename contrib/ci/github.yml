# For .github/workflows/. The runner needs ghc-perf and the project's compiler.
name: performance
on:
  pull_request:
  push:
    branches: [main]

jobs:
  # Both sides are measured here, interleaved, so a shared runner's speed does not matter.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ghc-perf history measure --interleave --repeat 10 "$BASE" HEAD
      - run: ghc-perf history check --baseline "$BASE" --format markdown >>"$GITHUB_STEP_SUMMARY"

  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    concurrency: performance-notes
    steps:
      - uses: actions/checkout@v4
      - run: git fetch origin 'refs/notes/*:refs/notes/*'
      - run: ghc-perf history measure --test-env github HEAD
      - run: git push origin refs/notes/perf refs/notes/ghc-perf

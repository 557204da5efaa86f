#!/usr/bin/env bash
# Builds ghc-perf in build/, and measures a Haskell program with it.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"

need_to_build binutils
command -v ghc >/dev/null || need ghc
say "Building build/ghc-perf"
build build

mkdir -p "$root/build/demo"
cd "$root/build/demo"
say "ghc -O WordCount.hs"
cp "$root/contrib/examples/WordCount.hs" .
ghc -v0 -O WordCount.hs
say "ghc-perf -r 5 --summarize --stdout null ./WordCount"
../ghc-perf -r 5 --summarize --stdout null ./WordCount

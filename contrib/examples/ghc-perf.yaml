# Measures a Haskell program at two sizes, and with two settings of the collector.
build:
  command: ghc -O -rtsopts -fforce-recomp -outputdir build WordCount.hs -o build/WordCount
  prepare: mkdir -p build
  sizes: {object: build/Main.o}

defaults:
  repeat: 5
  warmup: 1

tolerances:
  bytes allocated: 0.5%
  max_bytes_used: 5%

benchmarks:
  - name: small
    command: build/WordCount 10000
  - name: large
    command: build/WordCount 100000
    variants:
      default:
      nursery:
        args: +RTS -A32m -RTS

# Measures GHC itself as it compiles each Haskell file in this folder. In a GHC checkout, add a build,
# such as "hadrian/build -j --flavour=perf", and make the command _build/stage1/bin/ghc.
defaults:
  repeat: 3

benchmarks:
  - glob: "*.hs"
    name: "{stem}"
    command: ghc -c -fforce-recomp -outputdir build/{variant} -o build/{variant}/{stem}.o {path}
    prepare: mkdir -p build/{variant}
    sizes: {object: "build/{variant}/{stem}.o"}
    variants:
      O0: {args: -O0}
      O2: {args: -O2}

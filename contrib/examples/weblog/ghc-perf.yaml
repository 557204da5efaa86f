benchmarks:
  - name: weblog
    cabal: exe:weblog
    args: 200000
tolerances:
  executable size: 10%

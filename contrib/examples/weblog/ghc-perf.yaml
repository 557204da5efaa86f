benchmarks:
  - name: weblog
    cabal: exe:weblog
    args: 50000
tolerances:
  executable size: 10%

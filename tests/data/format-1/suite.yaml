build: ./score 0
tolerances: {passed: 2%}
user-metrics: {passed: {unit: tests, better: higher, steady: true}, latency: {unit: ms}}
defaults: {repeat: 2, metrics: figures}
benchmarks:
  - name: score
    command: ./score
    param: {size: small}
    sizes: {script: score}
    variants: {default: {args: 100}, fewer: {args: 90, env: {LEVEL: low}}}
  - {name: broken, command: ./score fail}
  - {name: extra, command: ./score 7}

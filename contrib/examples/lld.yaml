# Put this file at the top of lld-speed-test. DIR/response.txt becomes the benchmark DIR, and
# DIR/response-icf.txt becomes DIR-icf.
benchmarks:
  - glob: "*/response*.txt"
    name: "{1}{2}"
    directory: "{dir}"
    command: ld.lld @{file} -o t --threads=1
    prepare: rm -f t
    warmup: 1
    repeat: 10
    events: [task-clock, context-switches, page-faults]
    perf: true
    sizes: {output: t}

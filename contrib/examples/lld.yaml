# Put this at the top of lld-speed-test: DIR/response.txt is DIR, and DIR/response-icf.txt is DIR-icf.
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

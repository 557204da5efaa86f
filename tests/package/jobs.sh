#!/usr/bin/env bash
# jobs.sh JOB...: has the installed ghc-perf do each JOB on ./Known, and checks its answers.
# The job "page" uses what "heap" leaves, and "dashboard" what "history" leaves.
# contrib/check-deb.sh runs this in a minimal system, so it uses only Debian's essential programs.
set -euo pipefail

# expect WHAT GOT WANTED
expect() {
    if [ -z "$2" ] || [ "$2" != "$3" ]; then
        echo "$1 is '$2', but should be '$3'." >&2
        exit 1
    fi
}

# expect_text TEXT FILE
expect_text() {
    if [ -z "$1" ] || ! grep -qF -- "$1" "$2"; then
        head -c 2000 "$2" >&2
        echo "$2 should hold '$1'." >&2
        exit 1
    fi
}

# figure LABEL FILE: prints the value of that label in a TSV file of results.
figure() {
    awk -F '\t' -v label="$1" '$1 == label { print $2 }' "$2"
}

# reported WORDS ARGUMENT...: prints the number that the program's own +RTS -s puts before WORDS.
reported() {
    ./Known "${@:2}" +RTS -s 2>&1 | awk -v words="$1" 'index($0, words) { gsub(",", ""); print $1 }'
}

# cell COLUMN FILE: prints that column of a CSV file's first row.
cell() {
    awk -F , -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR == 2 { print $at }' "$2"
}

job_run() {
    ghc-perf -q --stdout null -o run.tsv ./Known hold 100000
    expect "The allocation" "$(figure 'Known//run//rts stats//bytes allocated' run.tsv)" \
        "$(reported 'bytes allocated in the heap' hold 100000)"
    expect "The residency" "$(figure 'Known//run//rts stats//max_bytes_used' run.tsv)" \
        "$(reported 'bytes maximum residency' hold 100000)"
}

job_ab() {
    ghc-perf ab -q -r 3 --metric 'bytes allocated' --format csv './Known hold 100000' './Known hold 200000' >ab.csv
    expect "The base's allocation" "$(cell base ab.csv)" "$(reported 'bytes allocated in the heap' hold 100000)"
    expect "The new allocation" "$(cell new ab.csv)" "$(reported 'bytes allocated in the heap' hold 200000)"
    expect "The verdict" "$(cell verdict ab.csv)" regressed
}

job_profile() {
    ghc-perf profile -q --stdout null -o profile.tsv ./Known spin 300000000 >/dev/null
    local hottest
    hottest=$(grep '//profile//stack//' profile.tsv | sort -t $'\t' -k 2 -g | tail -n 1 | cut -f 1)
    # GHC may move the loop into a worker, whose name has $w before the function's.
    hottest=${hottest/\$w/}
    expect "The hottest function" "${hottest##*//}" Main.spin
}

job_heap() {
    ghc-perf heap -q --stdout null -o heap.tsv ./Known hold 100000 >/dev/null
    expect "The size of the chain" "$(grep '//band//.*//Main.Link' heap.tsv | cut -f 2 | sort -n | tail -n 1)" 2400000
}

# The page's assets are in the executable, since the sources are not there.
job_page() {
    ghc-perf show --format html heap.tsv >heap.html
    expect_text Main.Link heap.html
    expect_text '</html>' heap.html
}

job_manual() {
    expect "The version" "$(ghc-perf --version)" \
        "ghc-perf $(dpkg-query --show --showformat='${source:Upstream-Version}' ghc-perf)"
    zcat /usr/share/man/man1/ghc-perf.1.gz >man.txt
    expect_text '.SH SYNOPSIS' man.txt
    local file
    for file in bash-completion/completions/ghc-perf zsh/vendor-completions/_ghc-perf \
        fish/vendor_completions.d/ghc-perf.fish; do
        expect_text haskell-stacks "/usr/share/$file"
    done
    # ls fails if the README links to a file that was not installed, or was compressed.
    (cd /usr/share/doc/ghc-perf && grep -oP '\]\(\K[^):#]+(?=[)#])' README.md | xargs ls -L >/dev/null)
}

# The manual's own commands must give a folder that has each example which the manual names.
job_examples() {
    local manual=/usr/share/doc/ghc-perf
    sed -n '/^## The examples/,/^## /s/^    //p' $manual/docs/install.md | bash -e
    (cd ghc-perf-examples && ls contrib/examples/weblog/.gitignore >/dev/null &&
        grep -ohP 'contrib/(examples|ci|service)/[\w./-]*' $manual/README.md $manual/docs/*.md | xargs ls >/dev/null)
}

job_libraries() {
    /sbin/ldconfig -p >libraries.txt
    expect_text libcurl.so.4 libraries.txt
    # apt itself needs libstdc++, so that library is there whether or not the package asks for it.
    dpkg-query --show --showformat='${Recommends}' ghc-perf >recommends.txt
    expect_text libstdc++6 recommends.txt
}

# commit_size N: commits a script that has the program hold N links.
commit_size() {
    printf '#!/bin/sh\nexec %s/Known hold %d\n' "$HOME" "$1" >chain
    chmod +x chain
    git add .
    git commit -q -m "Hold $1 links"
}

job_history() {
    git init -q -b main project
    cd project
    git config user.name Test
    git config user.email test@example.invalid
    echo 'benchmarks: [{command: ./chain, rts: on, repeat: 3}]' >ghc-perf.yaml
    commit_size 100000
    commit_size 200000
    ghc-perf history measure -q --interleave HEAD^ HEAD >/dev/null
    local status=0
    ghc-perf history check --baseline HEAD^ --metric 'bytes allocated' >../check.txt || status=$?
    cd ..
    expect "The status of the gate" $status 1
    expect_text regressed check.txt
}

job_dashboard() {
    env -C project ghc-perf dashboard -o ../site
    find site -type f -exec cat {} + >site.txt
    expect_text 'Chart.js v' site.txt
    expect_text 'Hold 200000 links' site.txt
    expect_text "$(reported 'bytes allocated in the heap' hold 200000)" site.txt
}

for job in "$@"; do
    "job_$job"
    echo "$job: right"
done

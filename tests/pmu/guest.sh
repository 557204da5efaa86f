#!/bin/busybox sh
# shellcheck shell=sh
# This is the first process of the QEMU guest. It runs each case through the real command line, and
# prints the outcome for test_pmu.py to check.
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
chmod 1777 /tmp
cd /tmp || exit

# try CASE USER ARGUMENTS: runs ghc-perf as USER, and prints its status and output under the name CASE.
try() {
    rm -f out.json
    su "$2" -c "ghc-perf $3" >stdout 2>stderr </dev/null
    printf '@@ %s status\n%s\n' "$1" $?
    for file in stdout stderr out.json; do
        echo "@@ $1 $file"
        [ ! -e "$file" ] || cat "$file"
    done
}

# With ASLR, the C library's start-up takes two more instructions in about one run of a hundred.
save='-q --no-aslr -o out.json'
twelve=instructions:u,cycles:u,cpu-cycles:u,INST_RETIRED:u,CPU_CYCLES:u,r08:u,r8:u,r11:u,r011:u
twelve=$twelve,inst_retired:u,armv8_pmuv3/inst_retired/u,armv8_pmuv3/event=0x11/u

try short root "$save -r 100 -e instructions:u loop 00100000"
try long root "$save -r 100 -e instructions:u loop 10100000"
for where in thread fork; do
    try "short-$where" root "$save -e instructions:u loop 00100000 $where"
    try "long-$where" root "$save -e instructions:u loop 10100000 $where"
done
try alone root "$save -e instructions:u,cycles:u loop 300000000"
try multiplexed root "$save -s -e $twelve loop 300000000"
try passes root "$save -r 2 --passes -e $twelve loop 300000000"
try perf root "$save -s --perf loop 1000000"
try profile root "profile $save loop 300000000 thread"
try events root "events --format json"
try doctor root "doctor --format json"

echo 2 >/proc/sys/kernel/perf_event_paranoid
try level-2 user "$save --perf loop 10100000"
echo 3 >/proc/sys/kernel/perf_event_paranoid
try level-3 user "$save --perf loop 10100000"
try profile-3 user "profile $save loop 300000000 thread"
try fragile user "profile $save -F 5000 --timeout 600 fragile 2"
restless >expected
try restless user "profile $save -F 5000 -r 10 --ignore-failure --expect-stdout expected --stdout null restless"
try stacks root "profile --haskell-stacks loop 1"
try doctor-3 user "doctor --format json"

echo "@@ end end"
poweroff -f

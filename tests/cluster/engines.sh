#!/usr/bin/env bash
# The tests of every engine over TCP between three hosts. Arguments are options of scripts/hosts, for the link.
source "$(dirname "$0")/hosts.sh"
link=("$@")

run_tests() {
    on_hosts "$1" --gtest_brief=1 --gtest_color=no --gtest_filter="$2" | tee report
    [[ $(grep -c 'PASSED.* [1-9][0-9]* test' report) == 3 ]]
}

run_tests suite-tests '*'
run_tests stencil-tests 'Random*:Run.*:Heat.*Bytes*'
run_tests stream-tests 'Stream.*:StreamRanks.*'
run_tests fft-test 'Divided*'
run_tests files-tests '*'
run_tests distributedcl-tests '-Endurance.*'

# The samples of distributedCL.h. The first checks its own results.
expect 0 '*Machine 2 completed second EnqueueReadBuffer*' on_hosts nonblocking_communication 2
clfleet heat make 64 -o world
"$MPIEXEC" -n 1 step_world_distributed 0.5 60 <world >alone
on_hosts step_world_distributed 0.5 60 <world >together
cmp alone together

# Shared memory within each host, and TCP between them.
link+=(--ranks-each 2)
faulty-job input
on_hosts faulty-job healthy everything
faulty-job leftovers

#!/usr/bin/env bash
# Faults between hosts, where TCP and the launcher's daemons carry the news.
source "$(dirname "$0")/hosts.sh"

faulty-job input
on_hosts faulty-job healthy everything
for part in kernels stencils checkpoints streams ffts distributedcl; do
    faulty-job leftovers
    refused '*rank 1*out of ideas*' on_hosts faulty-job throws $part
    faulty-job leftovers
    cut_link $part
done
refused '*rank 1 has finished*' on_hosts faulty-job returns
refused '*rank 1*finish*' on_hosts faulty-job another-call
refused '*rank 1*File too large*' on_hosts faulty-job failing-write

start=$SECONDS
! OMPI_MCA_orte_execute_quiet=0 on_hosts faulty-job killed 2>errors || fail "a job outlived its rank"
((SECONDS - start <= 10))
grep -q 'rank 1 .*signal 9' errors
faulty-job leftovers
[[ ! $(find . -name '*.clfleet-part') ]]

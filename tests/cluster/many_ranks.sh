#!/usr/bin/env bash
# Every engine on 16 and on 64 ranks of this machine. A rank's messages must grow with the logarithm of their number,
# and not in proportion, except where every rank needs something of every other.
# shellcheck source=tests/support/steps.sh
source "$(dirname "$0")/../support/steps.sh"
PATH=$CLFLEET_BIN_DIR:$PATH
export CLFLEET_QUIET=1 CLFLEET_PATIENCE=0

faulty-job input
for ranks in 16 64; do
    "$MPIEXEC" -n $ranks faulty-job costs >costs$ranks
    faulty-job leftovers
done
echo "On 16 ranks and on 64: the part, and the worst rank's messages, KiB of shared memory and ms of CPU time"
paste costs16 costs64 | tee costs
[[ $(wc -l <costs) == 7 ]]
awk '$1 != "ffts" && $1 != "streams" && $6 > 2 * $2 { exit 1 }' costs
awk '$7 > 64 * 1024 { exit 1 }' costs

! "$MPIEXEC" -n 64 faulty-job all-throw 2>errors || exit 1
[[ $(grep -c '^clfleet: ' errors) == 1 ]]

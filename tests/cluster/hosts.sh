# shellcheck shell=bash
# Sourced by the tests of this folder: three pretend hosts, with or without a shared file system.
# shellcheck source=tests/support/steps.sh
source "$(dirname "$0")/../support/steps.sh"
PATH=$CLFLEET_BIN_DIR:$PATH:/usr/sbin:/sbin
export CLFLEET_QUIET=1 OMPI_MCA_orte_execute_quiet=1
link=()

fail() {
    echo "$*" >&2
    exit 1
}

# on_hosts COMMAND...: a rank on each host, all in this folder. Skips the test where there can be no hosts.
on_hosts() {
    local status=0
    timeout "${limit:-3000}" "$CLFLEET_SOURCE_DIR/scripts/hosts" "${link[@]}" 3 "$@" || status=$?
    ((status != 77)) || exit 77
    return $status
}

# on_own_disks COMMAND...: the same in the folder `disk`, where the hosts find host1, host2 and host3 instead.
on_own_disks() {
    mkdir -p disk host1 host2 host3
    # shellcheck disable=SC2016
    on_hosts sh -c 'mount --bind "$(hostname)" disk && cd disk && exec "$@"' - "$@"
}

# refused PATTERN COMMAND...: the command fails within 10 s, with one message, which matches the pattern.
refused() {
    local pattern=$1 start=$SECONDS
    shift
    ! limit=60 "$@" 2>errors || fail "$* succeeded"
    ((SECONDS - start <= 10)) || fail "$* took $((SECONDS - start)) s to fail"
    # shellcheck disable=SC2053
    [[ $(grep -c '^clfleet: ' errors) == 1 && $(<errors) == $pattern ]] || fail "$* printed: $(<errors)"
}

# cut_link PART: takes the second host's link down halfway through the part, and up again once the others have named
# its rank. The job must then end rightly. The paused rank's own shell does it, since only that is on the host.
cut_link() {
    cat >cutter <<'SCRIPT'
faulty-job paused "$1" & job=$!
if [ "$(hostname)" = host2 ]; then
    while [ ! -e midway ] && kill -0 $job; do sleep 0.05; done
    ip link set eth0 down
    rm midway
    until grep -q 'for rank 1, which does not answer' notices || ! kill -0 $job; do sleep 0.05; done
    ip link set eth0 up
fi
wait $job
SCRIPT
    CLFLEET_PATIENCE=1 limit=120 on_hosts sh cutter "$1" 2>notices || fail "after a cut link: $(<notices)"
    grep -q '^clfleet: rank [02] has waited [0-9]* s.* for rank 1, which does not answer: .* cut off$' notices
}

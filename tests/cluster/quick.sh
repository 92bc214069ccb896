#!/usr/bin/env bash
# Every engine over TCP between three hosts that share no disk, and a link that is cut.
source "$(dirname "$0")/hosts.sh"

faulty-job input
for host in host1 host2 host3; do
    mkdir $host
    cp in.npy $host
done
on_own_disks faulty-job healthy everything
[[ $(ls -A host2) == $'in.npy\npids' ]]

cut_link kernels
cmp out.npy host1/out.npy

#!/usr/bin/env bash
# The commands on three hosts that share no disk: each gives one rank's bytes, or one error and no file.
source "$(dirname "$0")/hosts.sh"

everywhere() {
    for host in host1 host2 host3; do cp -r "$@" $host; done
}

# agrees COMMAND...: it writes `out` on the first host alone, just as one rank does here.
agrees() {
    "$@"
    on_own_disks "$@"
    cmp out host1/out
    rm out host1/out
    [[ ! $(find host? -name out -o -name '*.clfleet-part') ]]
}

# refuses PATTERN COMMAND...
refuses() {
    refused "$1" on_own_disks "${@:2}"
    [[ ! $(find host? -name out -o -name '*.clfleet-part') ]]
}

# spoil FILE: one byte near the end of the third host's copy.
spoil() {
    printf 1 | dd of="host3/$1" bs=1 seek=$(($(stat -c %s "$1") - 4)) conv=notrunc status=none
}

mkdir host1 host2 host3
faulty-job input
clfleet heat make 100 --binary -o world
echo 'u(1,0) + 1' >rule.cl
echo '#define MORE 1' >more.h
cat >add.cl <<'KERNEL'
#include "more.h"
kernel void add(global const int* from, global int* to) {
    const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    to[i] = from[i] + MORE;
}
KERNEL
run=(clfleet run add.cl add --global '701,131' --in from=in.npy:own --out to=out:own)
stencil=(clfleet stencil in.npy out --rule rule.cl --boundary periodic --steps)
heat=(clfleet heat step 0.1 20 --exact -i world -o out)

echo "Files that only the first host has"
cp in.npy world rule.cl add.cl more.h host1
refuses "*rank 1 on host2*'add.cl': No such file*" "${run[@]}"
refuses "*rank 1 on host2*'rule.cl': No such file*copy it to every host*" "${stencil[@]}" 5
refuses "*rank 1 on host2*'world': No such file*" "${heat[@]}"
everywhere add.cl
refuses "*ranks 0 and 1 compile different*included ones too*" "${run[@]}"
everywhere more.h
refuses "*rank 1 on host2*'in.npy': No such file*" "${run[@]}"
"${heat[@]}"
on_own_disks clfleet heat step 0.1 20 --exact <world | cmp - out

echo "Copies on every host"
everywhere in.npy world rule.cl
agrees "${run[@]}"
CLFLEET_MEMORY=100K agrees "${run[@]}"
agrees "${stencil[@]}" 5
agrees "${heat[@]}"
CLFLEET_MEMORY=100K refuses "*rank 1 on host2*No such file*" "${run[@]}" --repeat 3 --swap from,to

echo "A checkpoint, which only the first host holds, beside another job's on the second"
clfleet stencil in.npy other --rule 'u(1,0)' --steps 3 --checkpoint host2/saved
on_own_disks "${stencil[@]}" 4 --checkpoint saved
CLFLEET_QUIET=0 on_own_disks "${stencil[@]}" 9 --checkpoint saved 2>&1 | grep 'resumed from step 4'
"${stencil[@]}" 9
cmp out host1/out
rm out host1/out

echo "A cache and a trace on each host"
CLFLEET_CACHE=cache CLFLEET_QUIET=0 on_own_disks "${run[@]}" --trace trace.json 2>&1 | grep 'will lack 2 of the 3 ranks'
rm host1/out
for rank in 0 1 2; do
    [[ $(ls host$((rank + 1))/cache) ]]
    clfleet trace host$((rank + 1))/trace.json >summary
    grep -q "rank $rank" summary
done
CLFLEET_QUIET=0 on_hosts "${run[@]}" --trace trace.json 2>notices
! grep 'will lack' notices || fail "a shared trace lacks no rank"

echo "Different files of one name"
spoil in.npy
spoil world
refuses "*'in.npy' is not the same file on rank 2 (host3)*" "${run[@]}"
CLFLEET_MEMORY=100K refuses "*'in.npy' is not the same file on rank 2*" "${run[@]}"
refuses "*'in.npy' is not the same file on rank 2*" "${stencil[@]}" 5
refuses "*'in.npy' is not the same file on rank 2*" clfleet fft in.npy out
refuses "*'world' is not the same file on rank 2*" "${heat[@]}"
everywhere in.npy
spoil rule.cl
refuses "*'rule.cl' is not the same file on rank 2*" "${stencil[@]}" 5
echo '#define MORE 2' >host3/more.h
refuses "*ranks 0 and 2 compile different*" "${run[@]}"
sed -i 's/#include "more.h"/#define HEADER "more.h"\n#include HEADER/' add.cl
everywhere add.cl
refuses "*ranks 0 and 2 compile different*" "${run[@]}"

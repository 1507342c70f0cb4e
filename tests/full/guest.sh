# shellcheck shell=bash
# The guests of tests/full/numa, for a test file to source.

# node NUMBER CPUS MEBIBYTES: adds one to the array `machine`. CPUS may be "none", the size 0.
node() {
    local node=node,nodeid=$1
    [ "$2" = none ] || node+=,cpus=$2
    if (($3 > 0)); then
        machine+=(-object "memory-backend-ram,id=memory$1,size=$3M")
        node+=,memdev=memory$1
    fi
    machine+=(-numa "$node")
    mebibytes=$((mebibytes + $3))
}

# Two packages, each of two nodes with two CPUs.
four_nodes() {
    machine+=(-smp "8,sockets=2,cores=4")
    node 0 0-1 256
    node 1 2-3 256
    node 2 4-5 256
    node 3 6-7 256
}

# One CPU a node, all of one speed. Each is a thread of the host, and one that had a host CPU to
# itself would outrun three that shared another. So all share one, in equal turns.
four_equal_nodes() {
    machine+=(-smp "4,sockets=2,cores=2")
    host_cpus=${host_cpus##*[,-]}
    node 0 0 256
    node 1 1 256
    node 2 2 256
    node 3 3 256
}

sixteen_cores() {
    machine+=(-smp "16,sockets=2,cores=8")
    node 0 0-7 512
    node 1 8-15 512
}

# Node 2 has no memory, and node 1 is its nearest. Node 3 has no CPU.
uneven_nodes() {
    local pair from to distance
    machine+=(-smp "6,sockets=3,cores=2")
    node 0 0-1 256
    node 1 2-3 256
    node 2 4-5 0
    node 3 none 256
    for pair in 0,1,20 0,2,30 0,3,40 1,2,15 1,3,40 2,3,40; do
        IFS=, read -r from to distance <<<"$pair"
        machine+=(-numa "dist,src=$from,dst=$to,val=$distance")
    done
}

# confine CPUS NODES: in a guest, moves the shell into a cpuset.
confine() {
    echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
    mkdir -p /sys/fs/cgroup/job
    echo "$1" >/sys/fs/cgroup/job/cpuset.cpus
    echo "$2" >/sys/fs/cgroup/job/cpuset.mems
    echo $$ >/sys/fs/cgroup/job/cgroup.procs
}

# guest MACHINE <COMMANDS: boots it and runs the commands in busybox's `sh -e`, with `confine` and
# those of run-cli's helpers that need no jq. The files that they write appear in this folder.
guest() {
    local machine=() mebibytes=0 status=0 host_cpus
    host_cpus=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    "$1"
    {
        declare -f fail expect contains lacks refused confine
        cat
    } >commands
    echo commands | cpio --quiet -o -H newc | cat "$INITRAMFS" - >initramfs
    rm -f guest.status
    timeout --foreground -k 5 "${GUEST_SECONDS:-600}" taskset -c "$host_cpus" \
        qemu-system-x86_64 -accel tcg -cpu Nehalem \
        -nodefaults -nic none -display none -no-reboot -m "$mebibytes" "${machine[@]}" \
        -kernel "$KERNEL" -initrd initramfs \
        -append "console=ttyS0 quiet panic=-1 mitigations=off nokaslr no_timer_check" \
        -serial file:console -serial file:files.tgz </dev/null || status=$?
    ((status == 0)) || fail "QEMU exited $status (124 is a timeout): $(tail -n 20 console)"
    tar -xzmf files.tgz --no-same-owner --no-overwrite-dir ||
        fail "the guest sent no files: $(tail -n 20 console)"
    [ "$(cat guest.status)" = 0 ] || fail "in the guest: $(tail -n 20 guest.log)"
}

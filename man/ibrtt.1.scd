ibrtt(1)

# NAME

ibrtt - measure RDMA round-trip latency, from one adapter (HCA) to a whole job

# SYNOPSIS

*ibrtt* _HOST_ [_OPTION_...]++
*ibrtt serve* [_OPTION_...]++
*ibrtt loopback* [_OPTION_...]++
*ibrtt matrix* [_OPTION_...]++
*ibrtt topology* [*--xml* _FILE_] [*--json*]

# DESCRIPTION

*ibrtt* _HOST_ measures against *ibrtt serve* on that host, and *ibrtt loopback*
between two queue pairs (QPs) of this one. *ibrtt matrix* compares the hosts of a
job and names the slow one. All use reliable connections (RC), on InfiniBand or
RoCE, and need no privilege. Nothing is simulated: without a verbs device, *ibrtt*
says so.

Every time is a *full round trip*, there and back. For sends and writes that is
twice what perftest (*ib_send_lat*, *ib_write_lat*) prints as latency; for reads
(*ib_read_lat*) it is the same. The report has the minimum, median, 99th and
99.9th percentiles, maximum and a histogram.

Both ends poll without pause, each on a core near its adapter and inside the
CPUs that it was given. Two ends on one host take different cores. Each test has
a warm-up and a payload of its own. After the timed part, the last message that
came back is compared with what was sent.

# WHAT TO MEASURE

Only the client takes these: it tells the server.

*--operation* _NAME_
	*send*, *write* or *read*, or several between commas. All three by default.

*-s*, *--size* _BYTES_
	From 1 byte to 1G, where K is 1,024. A sweep is a list, such as *8,64,4K*; a
	range that doubles, such as *8-1M*; or *all*, which is *2-8M*. By default 8
	bytes for round trips and 64K for streams.

*-n*, *--iterations* _N_
	Round trips in each test, up to 10,000,000. By default 10,000, or as many as
	fit in *--duration*.

*--duration* _TIME_
	The length of each stream, and the limit for each test of round trips; 1s by
	default. An *-n* without *--duration* has no limit.

*--bandwidth*
	After the round trips, stream writes and reads, and compare them with the data
	rate of the slower port. *This fills the link*, and slows other work on it.
	Between two queue pairs of one port, data does not leave the adapter.

*--histogram*
	Print histograms in a sweep too.

*--json*
	Print JSON. The schemas are _rtt_, _rtt-matrix_ and _rtt-topology_.

# PORTS AND PATHS

*ibrtt* chooses among the active ports of both ends, and prints its choice. It
prefers InfiniBand, then RoCE v2, the addresses that the TCP connection uses,
routable addresses, IPv4, the faster link, and adapters of one name.

*-C*, *--ca* _NAME_; *-P*, *--port* _N_; *--gid-index* _N_
	The local adapter, port and GID. A server offers only these. On InfiniBand,
	packets carry GIDs only where an index is given or the port requires it.

*--peer-ca* _NAME_; *--peer-port* _N_; *--peer-gid-index* _N_
	The same for the other end. In *loopback* they default to the local ones.

*--mtu* _BYTES_
	256 to 4096. By default the lesser of the two ports'.

*--inline* _BYTES_
	Sends and writes up to this size go inside the work request. By default 220,
	or less where either device cannot do that.

*--sl* _N_
	The service level (SL); 0 by default.

*--tclass* _N_
	The traffic class of both directions, from 0 (the default) to 255. Under RoCE v2
	it is the DSCP times four, plus the ECN bits, and chooses the switches' queue:
	give what jobs have in *NCCL\_IB\_TC* or *UCX\_IB\_TRAFFIC\_CLASS*. On InfiniBand it
	adds a global header. A server of release 0.1 answers in class 0.

*--pkey* _KEY_
	The partition (P\_Key), in hexadecimal, such as 0x8012. By default the first of
	the local port's in which the two can talk.

# THE CONTROL CONNECTION

*--tcp-port* _N_
	18525 by default, and 18526 for *matrix*. A server given 0 prints the free
	port that it took.

*--listen* _ADDRESS_
	The one address on which a server, or rank 0, listens; by default all.

*--secret-file* _FILE_
	A secret that all ends must share; by default that in *IBRTT_SECRET*, if it is
	set. Blanks around it do not count. Both ends prove that they know it
	(HMAC-SHA-256 over fresh nonces), so it never travels. Make it long and random.
	What follows is neither encrypted nor signed.

*--wait* _TIME_
	How long a client keeps trying to connect; by default it tries once. In
	*matrix*, how long the ranks have to arrive; 60s by default.

*-t*, *--timeout* _MS_
	The longest wait for any one message, over TCP or verbs; 10000 by default. The
	adapter's retries are timed to end within it. During the tests a server waits as
	long as its client, up to its *--max-time*.

# THE SERVER

Without a secret, *ibrtt serve* serves one client and exits. With one, it serves
clients one after another. Callers that send garbage, stay silent or lack the
secret are turned away: they keep nobody out, and do not count as clients. A
client can reach only one zeroed buffer, which is made for it and no larger than
its largest message, rounded up to a page.

*--idle* _TIME_
	Exit after so long without a client; 5m by default.

*--max-size* _BYTES_
	The largest message, and so the most memory, for a client; 64M by default.

*--max-time* _TIME_
	The longest that a client may stay; 10m by default.

# MATRIX

Start one *ibrtt matrix* on each host, with *srun* or with the *mpirun* of Open
MPI, MPICH, MVAPICH or Intel MPI. No MPI library is involved: rank and size come
from the environment, and every rank connects to rank 0 over TCP.

Disjoint pairs measure at the same time, one rail after another. A rail is the
active ports of one name on all hosts; where a host names its adapters
differently, they fill its gaps in order, but never for a port that is down.
Each pair has one test of round trips:
8-byte sends unless *--operation* and *--size* say otherwise, at most *-n* of
them, within *--duration* (0.25s here). With *--bandwidth* it also streams writes
and reads, and the slower of the two counts. A pair that seems slow is measured
once more at the end, and keeps its better figures, so that a passing burst of
other work is not taken for a fault. With *--bandwidth*, up to 64 such pairs then
run one at a time, and more in 64 groups.

Rank 0 prints a heat map for each rail: every pair for up to 16 ranks, else one
mark for each rank. Then it names what is at fault:

*SLOW*, *LOW BANDWIDTH*, *UNREACHABLE*
	An adapter that has at least two bad pairs and at most a quarter good ones,
	while its partners do better elsewhere. Bad pairs that no adapter explains are
	listed apart: look at the links between them with *ibdoctor --hosts*. Streams
	that shared an uplink both times also show up there. It takes three ranks to blame one.

*MISSING*, *UNUSABLE*
	A host that lacks a rail which most have, or that cannot measure, for example
	because of its locked-memory limit (memlock, *ulimit -l*).

*ABSENT*, *DIED*, *SILENT*
	A rank that did not arrive within *--wait*, ended early, or hung for four times
	*--timeout* beyond its tests. The others go on without it. Should rank 0 be lost,
	each of the others prints its own results on standard error.

Some launchers end the whole job when a process is killed. To prevent that, give
*srun* *--kill-on-bad-exit=0*. MPICH's *mpirun* keeps the job running if a shell
exits in the process's place: *mpirun sh -c 'ibrtt matrix --leader* _HOST_*; exit
$?'*.

*--leader* _HOST_
	Where rank 0 runs. Under Slurm, the first host of the step by default.

*--rail* _PATTERN_
	Only the adapters whose names match, such as *mlx5\_[0-3]*, as in
	*fabric-inspect*(7).

*--cross-rail*
	Also pair each rail with every other of its link layer.

*--rounds* _N_
	Partners for each adapter. By default all of them for up to 16 ranks, else 8
	from all over the job, the same on every run.

*--slow-factor* _X_
	A pair is bad when it is more than _X_ times as slow as is typical, which is
	the better quartile of its rail. By default 2 for the median round trip, and 1.5
	for bandwidth.

# TOPOLOGY

*ibrtt topology* shows each adapter's PCIe link, NUMA node, nearby CPUs and
nearest GPUs, as hwloc sees them.

*--xml* _FILE_
	A file that *lstopo* wrote, of up to 32 MiB, in place of this machine; *-* is
	standard input.

# FAILURES

A failure names its stage and both ends: by IP address while they greet and choose
ports, and from then on by port, LID and GID.

_HOST_ may also be a LID or a link-local GID from an error message, such as *lid37*
or *fe80::2:c903:0:1001*. Finding its host takes access to the fabric, as for
*ibwalk*(1). A RoCE GID such as *::ffff:10.1.0.2* is an address, and needs none.

# EXIT STATUS

*0*
	Everything was measured. In *matrix*, rank 0 alone carries the verdict.

*1*
	*matrix* found a fault, or a payload came back corrupt.

*2*
	Wrong usage, an unknown host or an unreadable file.

*3*
	Nothing could be measured, or a server's only client failed.

*4*
	The run broke off after some results, or *matrix* had no partner for an adapter.

# EXAMPLES

```
ssh node02 ibrtt serve & ibrtt node02 --wait 10
ibrtt loopback -C mlx5_0 --peer-ca mlx5_1 --size 8-1M
srun --nodes=64 --ntasks-per-node=1 ibrtt matrix --bandwidth
mpirun -ppn 1 -hosts node01,node02,node03 ibrtt matrix --leader node01
```

## Without an adapter

Soft-RoCE makes a verbs device of any Ethernet interface that has an address. Its
times are those of software. With the packages iproute2 and ibverbs-providers:

```
sudo modprobe rdma_rxe
sudo rdma link add rxe0 type rxe netdev eth0
ibrtt loopback
sudo rdma link delete rxe0
```

_docs/soft-roce.md_ has a QEMU guest with two such devices, which needs neither root
nor a kernel module on the host.

# SEE ALSO

*ibdoctor*(1), *fabric-inspect*(7), *lstopo*(1), *rdma-link*(8)

fabric-inspect(7)

# NAME

fabric-inspect - what the InfiniBand inspection tools have in common

# DESCRIPTION

*ibwalk*(1), *ibtop*(1), *ibfw*(1), *ibdoctor*(1) and *ibmetrics*(1) read a
fabric with management datagrams (MADs). Every MAD that they send is a Get: no
counter is reset, no port touched, no firmware burnt. What could not be read is
absent, with its cause, and never zero.

A _walk_ is the discovery of the topology by directed route (DR), as
*ibnetdiscover* does it. A _gap_ is a place where the walk could not go on. A
_sweep_ is one reading of the port counters, and has nothing to do with the sweeps
of the subnet manager (SM). *ibdoctor*(1) lists the error counters by name.

# CHOOSING A FABRIC

*-C*, *--ca* _NAME_; *-P*, *--port* _N_
	The local adapter (host channel adapter, HCA) and port. By default the first
	port on the fabric that is active, else the first whose link is up. See
	*THE LOCAL PORT*.

*--from* _PATH_
	A saved fabric in place of the live one: a file, a folder or an archive; *-* is
	standard input. Of two, the last counts, with a warning. See *SAVED FABRICS*.

*--tables* _PATH_
	Forwarding tables for the fabric of *--from*, in place of any that it has. See
	*FORWARDING TABLES*.

*--fabric* _NAME_
	Take options from _/etc/fabric-inspect/NAME.conf_; a name with a slash is the file
	itself. See *A FILE FOR EACH FABRIC*.

*--demo*, *--demo=*_HOSTS_
	A simulated cluster of about 300 adapters with a few planted faults, or a
	healthy fat tree of 2 to 40,000 hosts. It is always labelled as simulated.

*--hosts* _LIST_
	Only these hosts, and every link on a shortest path between an adapter of
	one and an adapter of another. See *HOST LISTS*. Given again, it adds hosts.
	A host that is not on the fabric is named, as a gap with the cause
	*host_not_found*; if none is, the exit status is 2.

	A LID, a GID or a GUID stands for its host, as NCCL, UCX and perftest print them:
	*37*, *0x25*, *dlid=37*, *fe80::2:c903:0:1001*. A RoCE GID is an IP address, which
	only *ibrtt* and *ibdoctor launch* take.

*--rail* _PATTERN_
	Only the adapters whose names match. The pattern is a shell's, in any letter
	case, and is tried on what follows the host (*mlx5\_[0-3]*) and on the whole
	name (*gpu\**). Commas separate several, and a range of numbers counts as in
	a host list, so *mlx5\_[8-11]* is four adapters. It may stand for up to 1,000
	names. Without *--hosts*, every switch stays.

*--node-name-map* _FILE_
	Names for nodes, in the format of infiniband-diags: lines such as
	*0x0002c90300001000 "leaf01"*, and comments after *#*. The first line for a
	node GUID counts. By default _/etc/rdma/ib-node-name-map_, if it exists;
	*/dev/null* gives none. A map may have up to 64 MiB.

*--keys* _PATH_
	OpenSM's folder of keys, or a file that holds the subnet's one management key
	(M\_Key). See *KEYS*.

*--pkey* _KEY_
	The partition (P\_Key) in which counters and firmware are read, in hexadecimal, such
	as *0x8001*. By default the default partition. See *PARTITIONS*.

# A FILE FOR EACH FABRIC

```
# /etc/fabric-inspect/compute.conf
ca = mlx5_0
keys = /var/cache/opensm
node-name-map = compute.names
plan = compute.csv
state = /var/lib/ibdoctor/compute.json
expect = 4xNDR
expect = store*=4xHDR
```

The settings are *ca*, *port*, *keys*, *pkey*, *node-name-map*, *plan*, *ignore*,
*state*, *expect*, *physical*, *timeout*, *retries*, *smp-window*, *gmp-window*,
*listen* and *shard*; any other is refused. Each tool takes those for which it has an
option. The command line wins, and *--from* or *--demo* there sets *ca* and *port* aside. A
relative path starts at the file's folder.

The systemd templates *ibmetrics@*_NAME_, *ibtop-record@*_NAME_ and
*ibdoctor@*_NAME_*.timer* run with *--fabric* _NAME_.

# PORTS AND THEIR LABELS

Ports go by the numbers that devices give them. Where the panel has another label, it
follows in brackets: _rail5 port 47 (1/24/1)_ is port 1 of cage 24. The label is that
of a saved file, or else by *mlxlink*'s formulas for Quantum and Quantum-2, split or
not. Directors and other models have none. In place of a number, *1/24/1*, *24/1* and
*sw24p1* are accepted.

# THE LOCAL PORT

Not every device that calls itself InfiniBand leads to the cluster. All tools tell
these apart, and by default pass over them: the NVLink management bridge of a B200
or B300 board, Omni-Path, Ethernet (RoCE) and virtual functions (SR-IOV). The
bridge is known by *SW_MNG* in its vital product data; where only root may read
that, by being a ConnectX-7 with four functions.

A run inspects the one fabric that its port is cabled to. Where a host has
active ports in others, the tools name them, unless a port was chosen or the walk
has gaps.

An adapter with planes, such as ConnectX-8, is two devices: the main one carries
counters and firmware, and its SMI device, with a port for each plane, carries
the walk. They are paired by their port GUID, and *-C* may name either. A walk
sees all that switches connect to its plane, and no further: choose another plane
with *-C* _SMI-DEVICE_ *-P* _PLANE_.

A switch's last port may lead to its SHARP aggregation
node, which is no host and has no cable. Nor are a switch's router, or the
management links between the chips of a Quantum-3, cables. A width or speed that
is newer than this version is shown as its file or sysfs writes it.

Planes, XDR, split ports, keys and *--pkey* have been tried only in simulation.

# KEYS

A device drops a request with a wrong key in silence, and sends the subnet manager
a trap. So each request carries one key, and no other is ever tried. Where a key
is the likely cause of a gap or of missing readings, the message says so. Keys
appear in no output, snapshot, recording or script.

A _file_ holds the M\_Key alone, as *0x* and hexadecimal digits or in decimal, or
in a line *m_key* _KEY_; so _opensm.conf_ will do, unless it has *m_key_per_port*,
which makes that key a mere seed. *-* is standard input. The key
itself is refused as an argument, where every user of the host could see it.

A _folder_ is _/var/cache/opensm_ of the master subnet manager, or a copy. These
files are read where they exist, and may have up to 64 MiB each:

_guid2mkey_
	Each port's M\_Key, for the walk.

_neighbors_
	Which port is at the far end of each cable. Where ports have keys of their
	own, this tells which to send before a device has said who it is.

_guid2vskey_
	The keys of the vendor class (VS\_Key), for firmware.

_guid2pmkey_
	The keys of the performance class (PM\_Key), for counters. They are sent in the same
	bytes as the others, which no public source confirms.

A port that a file lacks gets the key that more than half of its ports have, else
none. *ibtop* and *ibmetrics* read the files again two seconds after their last
change. They keep the last keys where a file is then faulty, or _guid2mkey_ is
empty; *ibmetrics* logs that.

# PARTITIONS

The walk ignores partitions, but queries for counters and firmware obey them:
two limited members cannot talk. On a host that is only a limited member of the
default partition, other limited members' readings are missing, with the cause
*class_ignored*. Name a partition with *--pkey* in which this host is a full
member, or run on the subnet manager's host. Devices outside that partition stay
unread, and that may include the switches.

The top bit of _KEY_ does not count: full membership is used where the port has
it. If the port is not in the partition, the error lists those that it is in.

# WATCHING A FABRIC

*ibtop* and *ibmetrics* walk the fabric once, and then sweep its counters: both
ends of every link in each sweep; down switch ports and forward error correction
(FEC) counters once a minute.

_Counters_
	A device with all its counters in PortCountersExtended costs one MAD a port. Its
	short counters (PortCounters) are read once a minute, when a long error counter
	changes, and in every sweep where they are ahead of the long ones; the larger
	counts. A value just below 2^64 is no count. A refused attribute loses only its
	own counters.

_Topology_
	Each port's state is rechecked within a minute, a few ports each second, and
	at once where its counters or its silence suggest a change. A change shows in
	the sweep after it is found. A new master subnet manager has every port
	rechecked at once.

_LIDs_
	Answers about counters do not say who gave them. After silence, a counter reset,
	new errors, an impossible rate or any sign of changed LIDs, a device's readings count only
	once it has confirmed its LID by directed route; until then their cause is
	*unconfirmed*. A LID that two nodes have is not asked (*duplicate_lid*), nor is a
	port that no subnet manager has configured (*no_lid*).

_Silence_
	A silent device is stale, and is left out of the sweeps. It is asked again with
	one request, at intervals that double up to a minute, or at once when its link
	changes. Where a key or a partition is the likely cause, they grow to ten
	minutes.

	A sweep does not wait for an adapter that has lost its link. After 10 ms without
	any answer, it asks the switches about the adapters that still owe one: one
	window of SMPs, and more while links prove to be down. For 30 seconds after a
	link has counted a link-down, the directed routes of sweeps and slow readings go
	round it. The rechecks of the topology learn of it by time-outs, so the loss of a
	link that most routes take, such as the first uplink of the local switch, can take
	several seconds to show in the topology.

_Rates_
	They come from each answer's own time, on a clock that never steps. A counter
	gives none if it was reset, is stuck at its maximum, or rose by more than its
	link can carry. What was in flight while the process was stopped, as by Ctrl-Z,
	is asked again, and the pause counts against no device.

_The local port_
	At the start, a port that cannot be used is an error. Later, when its link drops,
	its driver is unloaded or its key changes, each sweep says so and holds no
	readings. When the port is back, the fabric is walked anew. It is known by its
	GUID, whatever its adapter is then called, and no other port is taken in its place.

_Stopping_
	SIGTERM, SIGINT and SIGHUP end them cleanly, and a closed pipe ends them without
	a message. One that is blocked, as on a pipe that nobody reads, is killed by the
	signal five seconds later.

# SAVED FABRICS

A saved fabric is one of these. Its content tells which, never its name.

- a snapshot from *ibwalk --json*
- a _dump_: the output of *ibnetdiscover*, plain, with *-g*, with *--full* or with
  *-p*, or ibdiagnet's _.ibnetdiscover_
- a subnet list: _opensm-subnet.lst_ or _ibdiagnet2.lst_
- _ibdiagnet2.db_csv_ or _ibdiagnet2.net_dump_
- a folder of ibdiagnet's or OpenSM's files, or a tar or zip archive of one: see
  *IBDIAGNET'S FOLDER*

Any of them, and a cabling plan, may be compressed with gzip, bzip2, xz or zstd, or
be the only file in an archive. Nothing is extracted to disk. A dump may stand
amid other text, such as a terminal's log or a mail that quotes it and wraps its
lines.

A dump that is cut short, or that refers to nodes it does not hold, loads as a
partial fabric: each such place is a gap with the cause *not_in_file*. A line
that looks like a record and cannot be read is a gap with the cause
*unreadable_line*, and is named by its number. So is a record with one damaged
field, such as an empty LID, but that keeps its links. A file with no topology,
or with two, is refused; one that is known and not read, such as ibdiagnet's
_.pm_ or _.log_, is named with the file to give instead.

A dump has no port states, firmware, counters, subnet managers or time zone, so
these and its time are unknown. The *-p* form also has no models and no node
GUIDs: each port of an adapter is a node that goes by its port GUID. A subnet list
adds the states of its links, and OpenSM's the master. ibdiagnet's files have the
time of their run.

A fabric may have 500,000 nodes and 4,000,000 ports. A snapshot, a dump or a plan
may have 1 GiB once it is unpacked. The other files are read as a stream, in
lines of up to 1 MiB, and one _PATH_ may stand for 8 GiB and 100,000 files. A dump
may have 10,000 unreadable lines, a _db_csv_ counters of 1,000,000 ports, and a
snapshot may nest 32 deep. There may be 49,151 forwarding tables (LFTs), with
4,000,000 blocks of 64 LIDs in all.

# IBDIAGNET'S FOLDER

_db_csv_ gives the topology, panel labels, subnet managers, firmware and uptime,
partitions, counters, temperatures and, where ibdiagnet was asked for them,
modules, bit error rates, fans and power supplies. _.net_dump_ adds the states of
ports that are down, _.cables_ modules, _.net_dump_ext_ bit error rates, and _.fdbs_
forwarding tables. Where _db_csv_ was written without its links, they come from
another file. Its keys are never read.

A run replaces only the files that it writes, so a folder can mix runs. The one of
_db_csv_ counts. Files with another time are passed over, except cable records,
which keep their own date. Of several folders, the run nearest the top is taken,
and of those the latest. Standard error tells of each such choice.

PM\_DELTA is a second reading of the counters, *--pm_pause_time* seconds before
that of PM\_INFO. No port has a time of its own, so rates are approximate. A
snapshot keeps both readings.

# FORWARDING TABLES

*--tables* reads the output of *ibroute* and *dump_fts*, _opensm-lfts.dump_, and the
_.fdbs_ of OpenSM and ibdiagnet: from one file, or from the files nearest the top of
a folder or archive. Tables that lie beside the topology in the folder of *--from*
are used without it. They hold no links, so they must be of the same moment as the
topology. In a folder, an _.mcfdbs_, _opensm-sl2vl.dump_ or an _.slvl_, and path SLs
as lines of "0xNODEGUID DLID SL" are read too, for the check of credit loops.

A table that is cut short, repeats a LID, has a damaged line or a wrong closing
count, or differs from a second table of its switch is a gap that names the file.
So are tables that have another port at a LID than the topology has. Each block of
64 LIDs that this leaves in doubt stays unread, so that it shows no false dead end.

# HOST LISTS

A list is written as in Slurm: *node[01-16,20],rack[1-2]n[1-4]*. *@*_FILE_ reads
one from a file, or from standard input for *@-*. The file may hold:

- such lists, or a host on each line, as in *$PBS_NODEFILE*
- an Open MPI or MPICH host file: *node01 slots=8*, *node01:8*, also several on a line
- Grid Engine's *$PE_HOSTFILE*
- LSF's *$LSB_DJOB_HOSTFILE*, *$LSB_HOSTS* or *$LSB_MCPU_HOSTS*
- a TORQUE or PBS *exec_host* string, alone or in the output of *qstat -f*

Letter case does not count, and a short name matches the same name with a
domain. Addresses are not looked up. A list may have up to 250,000 hosts, a
name 255 characters, and a file up to 256 MiB.

# TIERS

Whether a switch is a leaf, a spine or a core is inferred from the cables, never
from names. Switches that share most of their neighbours are in one tier, so a
leaf without hosts is still a leaf, and a spine with a few hosts is still a
spine. In a chain, every switch with its share of hosts is a leaf.

A ring, torus, hypercube or dragonfly is told by the cables between its switches:
few of them have the same neighbours as another. All its switches are leaves,
whichever hosts are on. A dragonfly+ has leaves and spines, also by its cables alone.
A mesh of fewer than about nine switches can be the same graph as a small tree that
lacks cables; there the hosts decide.

# THE LOAD ON THE FABRIC

Subnet management packets (SMPs) find the nodes. They travel without flow
control, and a switch answers them from one small processor that the subnet
manager needs too. General management packets (GMPs) read counters and firmware.

*-t*, *--timeout* _MS_
	How long to wait for each try; 500 by default.

*--retries* _N_
	How many further tries a request gets; 2 by default.

*--smp-window* _N_
	The most SMPs in flight; 16 by default, and never more than 2 at one device.
	The probe that asks who is behind a port counts at the switch that it leaves,
	since its far end is not yet known.

*--gmp-window* _N_
	The most GMPs in flight; 128 by default, and never more than 4 at one device.

A request that has waited a quarter of its time-out stops counting, so that
silent devices time out side by side. At most four windows' worth are ever
outstanding, and a window shrinks while devices that had answered time out. In an
SMP window of three or more, a monitor keeps two places free for the questions that a
sweep waits for. Its question to the local port after each sweep never waits for room.

A forwarding table takes one SMP for each 64 LIDs, which makes 2.4 million for the
switches of 40,000 hosts. *ibdoctor* reads them all, as does *ibwalk* with *--routes*,
*routes* or *impact*. From 100,000 SMPs on, they give the number on standard error
before they start, and a terminal shows how many are done. With *--from* and
*--tables*, they read the subnet manager's dump instead.

A refused GMP raises a trap at the subnet manager. So if 48 devices, drawn from
the whole fabric, all ignore counter or firmware queries, the others are not
asked. *ibtop* and *ibmetrics* try again every ten minutes, and when the keys or
the subnet manager change.

# CAPTURES

*--capture* _FILE_
	Keep every MAD and its answer in a pcap file, which Wireshark and *tshark* open.
	It replaces an older capture, unless that is still being written, and no other
	file; a pipe will not do. Each packet is written at once, so a run that crashes
	leaves them all.

*--capture-limit* _SIZE_
	The file's greatest size, such as *50M* or *2G*; 256M by default. A request and
	its answer take 644 bytes.

At the limit, or where a write fails, the capture ends with a whole packet and the
run goes on. Standard error says so; the dashboard does when it ends. After a failed
write, an exit status of 0 becomes 4.

The keys of all classes are zero, in requests and in answers, and so are PortInfo's
M\_Key, SMInfo's SM\_Key and the Q\_Keys in attributes. Of a MAD that answers no
request, or is another attribute than was asked for, only the first 24 bytes are kept.
Names, GUIDs, partitions and serial numbers stay.

The packets are ERF records of type InfiniBand. The kernel shows only a MAD and its
address, so the headers around it are made up from those, and its own retries are not
seen. *erf.flags.cap* is 0 for a request, 1 for an answer, and 2 for a time-out, which
repeats its request. The upper half of the transaction id counts the openings of the
local port, and the PSN the bytes that a short answer lacked.

```
ibwalk --all --capture walk.pcap
tshark -r walk.pcap -Y 'erf.flags.cap == 2'
```

*fabric-inspect-selftest*(1) makes captures too, with all else that a report of a fault
needs.

# OUTPUT

Data goes to standard output; warnings and progress go to standard error. Colour
appears only on a terminal, and a non-empty *NO_COLOR* turns it off.

A node's description is text that its host's administrator can set. Control
characters and bytes that are not UTF-8 are spelt out, as in *\\x1b*.

A _name_ is the description (NodeDescription), unless a name map gives another. A
_host_ is the first word of an adapter's name; factory texts and *localhost* name
none.

Each JSON document names its schema in a *schema* member. GUIDs are strings,
unknown values are *null*, times are in UTC, and a *cause* is a fixed word. Later
releases may add members and words, and rename none.

# HELP

*-h*, *--help*; *-V*, *--version*
	Every tool has these, and each of its commands its own help.

*--completion* *bash*|*zsh*
	Print the tool's completions. An installation already has them.

# ACCESS WITHOUT ROOT

MADs go through _/dev/infiniband/umad\*_, which only root may open. To let a
group of operators in, put this in _/etc/udev/rules.d/90-umad.rules_, and run
*udevadm trigger --subsystem-match=infiniband_mad*:

	SUBSYSTEM=="infiniband_mad", KERNEL=="umad\*", GROUP="ibops", MODE="0660"

That access is not read-only, although these tools are. With any other program,
its holder can send Sets: disable ports, change LIDs and routes, reset counters,
and on unmanaged switches even write firmware, across the whole subnet, unless
management keys protect it. Give it only to people whom you would trust with root
on the subnet manager's host. For the rest, *sudo* rules for these tools are no
safer, since options such as *-o* write files: let them read a snapshot, a
recording or the metrics.

*--from*, *--replay*, *--demo*, *--local*, *ibfw image*, *ibrtt*, and *ibdoctor*'s
*host*, *compare* and *launch* need no privilege.

# EXIT STATUS

*0*
	Everything that was asked for was seen, and nothing was found wrong.

*1*
	Findings: differences, faults, mixed firmware.

*2*
	Wrong usage, or unreadable input.

*3*
	Could not inspect: no adapter, no permission, link down.

*4*
	A partial answer. The output says what is missing.

# SEE ALSO

*ibwalk*(1), *ibtop*(1), *ibdoctor*(1), *ibfw*(1), *ibmetrics*(1), *ibrtt*(1),
*fabric-inspect-selftest*(1)

The _docs/_ that these pages name, with the JSON schemas in _docs/schemas/_, is
installed in _share/doc/fabric-inspect/_.

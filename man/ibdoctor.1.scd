ibdoctor(1)

# NAME

ibdoctor - InfiniBand health check: is it the fabric, the hosts, or neither?

# SYNOPSIS

*ibdoctor* [_OPTIONS_] [*--hosts* _LIST_ | *--job* _ID_ | *--this-job*]++
*ibdoctor* [_OPTIONS_] *--replay* _FILE_ [*--at* _TIME_] [*--until* _TIME_] [*--job* _ID_]++
*ibdoctor* *host* [_OPTIONS_] [*--sysfs* _DIR_]++
*ibdoctor* *compare* [_OPTIONS_] [_FILE_...]++
*ibdoctor* *launch* [_OPTIONS_] [*--hosts* _LIST_ | *--job* _ID_] [*--launcher* _NAME_]++
*ibdoctor* *checks* [*--json*]

# DESCRIPTION

*ibdoctor* prints a verdict in one line, then its findings, worst first. Each
has a place, evidence, and what to do. It only ever sends Gets.

It does the job of the fabric checks of *ibdiagnet*, and checks hosts and their
adapters (HCAs) too. It does not read the group tables of adaptive routing.
It never runs *ibdiagnet*, but judges its output with *--from*.

An _error_ breaks or slows jobs now. A _warning_ may. A _note_ is worth knowing
and leaves the verdict clean. Checks that blame one cable give one finding, and
faults that are alike give one line with a host list.

The verdict is *Faults*, *Clean* or *Unknown*. *Unknown* means that nothing was
found, and that something that should have been read was not. A check that has
nothing to go on, as with the counters of an *ibnetdiscover* dump, is listed as
skipped. These are listed as _not seen_, and rule out *Clean*:

- a port or a table that did not answer, and a gap in the walk;
- a port that refuses PortCounters, or whose LID has moved since the walk;
- a link whose width or speed is newer than this version;
- a part of *--rail* that matches nothing;
- a port that the first reading lacks, as after an adapter was replaced;
- an error counter or PortXmitWait that is stuck at its maximum, or that was
  cleared between the readings, unless the ignore file accepts that link for the
  check that reads the counter;
- the rest of the fabric, where *--from* names a snapshot that was made with
  *--hosts* or *--rail*;
- everything, where none of the chosen checks could run.

The checks of routes need every switch's forwarding table, which is much to read on
a large fabric: see *THE LOAD ON THE FABRIC* in *fabric-inspect*(7).
*--skip route-broken,credit-loop,route-balance* leaves the tables unread, and
for a job only the blocks on its routes are read.

# COMMANDS

Without a command, *ibdoctor* judges the fabric. Where it has no access to it,
it runs the checks of *host* instead and says so; the verdict is then never
clean.

*host*
	Judge this host. It needs no privilege and sends no MAD, so it suits a job
	prolog or a node health check. With *--json* it prints one line, which also
	has the versions of the kernel, driver, firmware and rdma-core, and of the
	UCX, MPI and scheduler on the *PATH*.

*compare* [_FILE_...]
	Name the odd hosts, from their *host --json* in files or on standard input,
	and pass on their own errors and warnings. What most hosts have counts as
	right; of equals, the newest. A host may report many times. Text before a
	report, as from *srun --label* or *pdsh*, is passed over. Any other line is
	named, and rules out a clean verdict. A file may have up to 512 MiB, and
	250,000 lines that are no reports.

	*srun* cuts long lines into pieces, and mixes those of different hosts.
	*compare* puts reports of up to 56 KiB together again. For other programs, such
	as *jq*, give each host a file with *srun --output=%N.json*.

*launch*
	Find why a job will not start: see *LAUNCH*. It needs no privilege.

*checks*
	List the checks.

# OPTIONS

*--hosts* _LIST_
	Judge only for these hosts: see *JOBS*. A GUID, a GID or a LID stands for its
	host, as in *fabric-inspect*(7).

*--job* _ID_
	The same for the hosts of a Slurm job that runs, is completing or has ended:
	from *squeue*, *scontrol* or *sacct*, whatever *SQUEUE\_USERS* and its like say.
	The id of an array or a heterogeneous job stands for all its parts.

*--this-job*
	The same for the job that this runs in, under Slurm, PBS, TORQUE, LSF or Grid
	Engine.

*--replay* _FILE_, *--at* _TIME_, *--until* _TIME_
	Judge a recording of *ibtop*(1), or a stretch of it: see *RECORDINGS*.

*--watch* _SECONDS_
	The least time between the two readings of the counters; 1 by default. With
	0, the default of *host*, there is one reading, which shows only old totals.
	SIGINT or SIGTERM ends the watch early, and what has been seen until then is judged.

*--since* _PATH_
	Take the first reading from a snapshot, a saved case or a run of *ibdiagnet*.
	It also tells what was cabled to a port that is now down. If it has no
	counters, they are watched for a second. A counter that has been cleared
	since, or whose node has restarted, rose by at least what it holds now.

*--physical*
	Also read error rates, modules and sensors, by register Gets. Without it their
	checks are listed as skipped, unless a saved fabric holds those readings. A
	*--watch* of two seconds or more reads the error rates twice.

*--save* _FILE_
	Keep all that was read, with the hosts, the choice of checks, the plan and
	the ignore file. *--from* _FILE_ then gives the same verdict anywhere, and the other tools
	open it as a snapshot. It holds no keys.

*--state* _FILE_; *--only-new*
	Remember the findings and the last reading, and tell only what has changed: see
	*FROM RUN TO RUN*.

*--plan* _FILE_
	A cabling plan, as *ibwalk*(1) describes it. It names the switches that have no
	name, gives each finding its cable's rack and label, and turns on *plan-mismatch*.

*--format* _NAME_
	*csv* is a work list: a row for each piece of work, in order of rack, with both
	ends, their labels and module serials, and what to do. Faults with one cause, such
	as a dead leaf or a cage, are one row, and notes are left out unless *--fail-on*
	counts them. *html* is the page of *ibwalk*(1), with the verdict and the findings on
	top. *text* is the default, and *json* the same as *--json*.

*--expect* [_HOSTS_*=*]_RATE_
	Make a rate such as *4xNDR*, *HDR100* or *400G* binding: any slower link is an
	error. The planes of an XDR port count together. With a host list or a shell's
	pattern in front, as in *'store\*=HDR'*, it holds for the links of those hosts, in
	place of the general one. It may be repeated; the last that fits a host counts.

*--only* _CHECKS_; *--skip* _CHECKS_
	Run only these checks, or all but these; commas separate them. What no chosen
	check needs is not read.

*--ignore* _FILE_
	Known faults, to accept: see *THE IGNORE FILE*.

*--fail-on* _LEVEL_
	The least severity that gives exit status 1: *error*, *warning* (the default)
	or *note*.

*--sysfs* _DIR_
	With *host*, a folder that stands in for _/sys_. Device files and providers are
	then not checked. The name, limits and software are still this machine's.

*--json*
	Print JSON, as *doctor.schema.json*, *doctor-host.schema.json* and
	*doctor-checks.schema.json* describe it.

*-v*, *--verbose*
	List every place of every finding.

The options that choose a fabric, and the limits of the load on it, are in
*fabric-inspect*(7): *--from*, *--demo*, *--rail*, *--node-name-map*, *-C*, *-P*,
*-t* and more.

# CHECKS OF THE FABRIC

*subnet-manager*
	No master subnet manager (SM), or more than one: an error. Another SM that does
	not answer: a warning.

*duplicate-guid*, *duplicate-lid*
	Errors. Aggregation nodes and unassigned LIDs do not count. Counters that
	were read at a shared LID are not judged.

*node-silent*
	A link is up and its far end does not answer: an error, once for a switch
	behind many links.

*link-degraded*
	A link's width or speed is below what both ends have enabled, or below what it
	was in the earlier reading: an error. So is an XDR port with three planes. Below its
	parallel links, or the links of comparable hosts, or neighbouring links: a
	warning. A group that is uniformly slower, such as older storage or split cables,
	is at most one note, unless it runs at QDR or less and four speeds below what is
	enabled. Links inside a switch are not judged.

*link-flapping*
	A link went down (LinkDownedCounter) or retrained (LinkErrorRecoveryCounter)
	between the readings: once is a warning, more is an error. A reboot is
	neither, and explains up to three link-downs for every two minutes, and 100 in all.
	Without an uptime or cleared counters to prove it, an adapter that counted fewer
	link-downs than its switch port is taken to have rebooted, up to once in two hours. Old totals are a note from 10 and a warning from 20, on the conditions
	given under *link-errors*.

*link-errors*
	SymbolErrorCounter, PortRcvErrors or FECUncorrectableBlocks (of forward error
	correction) rose. Of the short counter (PortCounters) and the long one
	(PortCountersExtended) the larger counts, since some adapters leave the long ones
	at 0. From 10 errors it is an error if the bit error rate (BER) is above the
	limit below, and from 3 a warning if it is above a tenth of that. The BER is
	estimated: PortRcvErrors against the data that arrived (PortRcvData), the others
	against the link's rate. Any rise of LocalLinkIntegrityErrors or
	ExcessiveBufferOverrunErrors is a warning, and from 3 an error.

	The limits are NVIDIA's. For symbol errors: 1e-12 up to FDR, and 1e-13 from EDR on;
	1e-14 with retransmission (PLR) from NDR on, or on HDR between 7 nm chips. For
	uncorrectable blocks: 1e-13, and 1e-11 from NDR on unless PLR is known to be off.
	Many sound links have a few such blocks, so their total counts only where it
	passes the limit over the device's whole uptime. Ports whose FEC counters could not
	be read, as in the low-latency mode of EDR, get a note, and so do those that
	refuse PortCountersExtended.

	Ten or more dropped packets (PortXmitDiscards, PortXmitConstraintErrors or
	PortRcvConstraintErrors) are a warning if they are more than one in a million.

	Old error totals are notes. They are a warning from 100 errors, if that
	is over ten times the median of comparable links or a 16-bit counter is stuck at
	its maximum, and reboots do not explain it. After an hour in which they did not rise,
	as once a cable was replaced, they are a note again. A reboot shows in the switch's LinkDownedCounter and not in the
	adapter's. A total that rose between the readings is never called old.

*link-down*
	A switch port that is stuck in training, or down after it was in use: a
	warning. It is a note if it is disabled, or looks like a host switched off,
	which a port of a spine never does. The
	peer is named where *--since* knows it, or where only one other port fits. A port
	was in use if *--since* shows a peer, or if a counter of *link-flapping* or
	*link-errors*, other than those of dropped packets, is above zero.

	Without *--since*, down ports of spines that add up to half a leaf's uplinks are one
	finding. With it, a switch whose links are all down is one finding, which names
	the hosts that were cabled to it: an error, or a warning if there were none.

*port-not-active*
	Up, but never configured (state Init or Armed) or without a LID: one error for all.

*host-missing*
	A named host or LID that is not on the fabric: an error. While some adapters
	have no name, a host is only "not found by name", and a warning. A host that
	lacks an adapter which most hosts with similar names have: a warning, once for each
	rail, unless most of its neighbours have just as many under other names.

*route-broken*
	A dead end or a loop in the forwarding tables (LFTs), on a route between two
	hosts: an error, once for the port or the LID that explains it.

*partition-mismatch*
	Hosts of a job with no partition (P\_Key) in common: an error. A port that can
	talk to no other host: a warning.

*congestion*
	The port at the root of congestion, by PortXmitWait and PortXmitData. A warning
	where a slow receiver, or a switch port that holds up others, makes ports wait a
	quarter of the time. A full link is a note.

*rail-miswired*
	An adapter on the leaf of another rail: a warning. It is judged only among
	hosts that have adapters of the same names and share several leaves.

*uplinks-uneven*
	Fewer uplinks than the switches that have mostly the same upper neighbours: a
	warning. Evenly fewer to each of them is a note. It is skipped for a snapshot of
	a part of the fabric, and for a chain, torus, hypercube or dragonfly. The global links
	of a dragonfly+ are not compared, which a note says. Where *--plan* has a switch's
	uplinks, *plan-mismatch* judges them instead.

*firmware-mixed*
	Different versions under one PSID: a warning. Devices that do not report theirs
	are a note.

*duplicate-description*
	Two hosts under one name (NodeDescription): a warning. Factory descriptions are
	one note.

*credit-loop*
	A cycle of links that each wait for the credits of the next, in the unicast and
	multicast routes: an error. One that virtual lanes may break is a warning or a
	note. _docs/routing.md_ has the rules of this check and of the next three.

*multicast-broken*
	A multicast tree with a cycle, or with members that cannot reach each other.

*route-balance*
	Notes on ports of a tree that carry far more destinations than others of their
	tier and direction, and on switches that send routes a longer way than need be.
	*ibwalk routes* has the figures. Not for *--hosts* or a job.

*adaptive-routing*
	Switches that differ from the others in whether it is on, or for which SLs.

*link-mismatch*
	An active link whose ends differ in MTU or operational VLs.

*route-shared*
	For a job, a note on an uplink that carries far more of its routes than the
	switch's others.

*plan-mismatch*
	Only with *--plan*. A cable that is missing, misplaced or slower than planned: a
	warning. A planned node with several cables that is not on the fabric: one error. A
	cable that the plan lacks is a note.

Where both ports of one cage have the same fault, that is one finding, which suspects
their module. A switch without a name of its own goes by its GUID, and the evidence
says which hosts or switches it is cabled to.

The following need *--physical*, or saved readings such as ibdiagnet's.
_docs/physical.md_ has their limits. Where the light at the two ends of a cable
shows which part is at fault, the remedy of any finding at that cable names it.

*bit-errors*
	A raw, effective or symbol BER above the limit for the link's speed, FEC and
	medium, worst first. A link that has not counted long enough is not yet known,
	and rules out a clean verdict.

*link-margin*
	A FEC histogram whose tail nears what FEC can repair, a lane far worse than its
	siblings, or a raw BER that climbs against *--since*.

*module-limits*
	A module's temperature, voltage, light or laser bias beyond its own limits.

*module-firmware*
	Different firmware under one module part number.

*chip-hot*, *fan-failed*, *supply-failed*
	A chip near its limit of temperature, a fan outside its limits, and a power
	supply that reports an error.

No check judges PortRcvRemotePhysicalErrors, PortRcvSwitchRelayErrors, VL15Dropped,
QP1Dropped or FECCorrectableBlocks. *ibtop*(1) and *ibwalk --counters show* show
them.

# JOBS

With hosts named, a fault counts by where it is:

- at one of their adapters, or on a route between two of them, it keeps its
  severity;
- on another shortest path between them it does too where adaptive routing is on,
  and is else at most a warning;
- anywhere else it is left out.

Faults of the subnet manager concern every job. An uplink that one of their
switches has lost is a note. A file without forwarding tables shows no routes, so
there a fault between switches is at most a warning.

# RECORDINGS

*--replay* needs no access to the fabric. With *--job* it takes that job's hosts
and lifetime, from the recording or else from Slurm. *--at* and *--until* take
times as *ibtop*(1) does.

The checks judge the stretch as a whole, and each moment at which something
happened, so a burst of errors in a quiet night still counts. A fault that showed
only at such a moment has its time in its evidence. With hosts named, any of their
links that went down is at least a warning. Time that was not recorded, or in which
the recorder could not see the fabric, rules out *Clean*.

Below the findings is what happened on those links, in order of time: what went
down or came up, took errors, or stalled (waited to send for 5% of the time or
more). Errors or stalls at one port are one line until they pause for two minutes.
The text has 30 lines, or all with *-v*; up to 5,000 events and 5,000 stalls are
kept. A recording has no forwarding or partition tables, so their checks are
skipped.

# CHECKS OF A HOST

Only ports on the fabric are judged as such: see *THE LOCAL PORT* in
*fabric-inspect*(7).

*host-adapter*
	No RDMA device, or one whose ports cannot be read: an error. An InfiniBand
	controller on the PCI bus that has no RDMA device: a warning.

*host-port*
	No link at all, or a port that is up and not active: an error. A port that
	is stuck in training, or is down or disabled and has had a LID or traffic: a
	warning. A spare port is a note.

*host-lid*
	An active port without a LID or a subnet manager: an error.

*host-rate*
	Below *--expect*: an error. One lane, or the only port that is below the others on
	boards of its PSID, or four speeds below any of them: a warning.

*host-flaps*, *host-errors*
	The port's own counters, by the rules of *link-flapping* and *link-errors*:
	LinkDownedCounter, SymbolErrorCounter, PortRcvErrors and the rest.

*host-transport*
	The driver's own counters (_hw\_counters_ of mlx5, rxe and bnxt\_re), on RoCE too,
	each with its meaning: *local\_ack\_timeout\_err*, *packet\_seq\_err*,
	*out\_of\_buffer* and their like. Old totals are notes. With *--watch*, a connection
	that gave up or a refused request is a warning, as are ten packets lost or sent
	again. Flushed requests and congestion control (ECN, CNP) are at most notes.

*device-files*, *verbs-provider*
	An adapter in use whose device file this process cannot open, or for which
	libibverbs has no provider: an error.

*locked-memory*
	This process's limit (memlock, *ulimit -l*). Up to 64 MiB is an error, and below
	half of the memory a warning. For a process that may exceed its limit, it is a
	note.

*pcie-link*
	Judged for each card, with all its links and ports. Slower than its fastest port,
	or than its ports together where the card could do more: a warning. Else slower
	than they are, or than the card can do: a note.

*pcie-acs*
	Access Control Services (ACS) redirect traffic on the PCIe switch between a GPU and
	an adapter: a warning. Only root can read it.

*gpudirect*
	NVIDIA compute GPUs without *nvidia_peermem*, for GPUDirect RDMA: a warning, or a
	note with the open driver, which can use DMA-BUF.

*cpu-locality*
	A note if none of this process's CPUs is near an adapter in use (NUMA).

*host-link-layer*
	A note on each port that is Ethernet (RoCE), Omni-Path or the NVLink management
	bridge.

# CHECKS OF COMPARE

Each gives warnings: *software-differs*, *firmware-differs* (on the same board),
*ports-differ* (other active ports, or rates) and *limits-differ* (on locked
memory).

# LAUNCH

*launch* starts a probe on each host of the job that it runs in, or of *--hosts* or
*--job*, and climbs four rungs. The verdict is that of the first with an error, or
else with a warning: in JSON, *launcher* for the first two, and then *host* or
*fabric*. Each host needs this *ibdoctor*, at the same path or on its *PATH*.

*launch-start*
	Can a process be started on every host? An error quotes the launcher. After a
	failure it tries what lies beneath, to tell why and to go on: *srun* or *ssh* after
	*mpirun*, and *srun --overlap* after *srun*.

*launch-reach*
	Can each host connect back to this one over TCP, by its name? If not, an error.
	Each interface is tried too; one that is closed while the name works is a note.

The third rung has the checks of *host* and *compare*.

*launch-verbs*
	Do a few sends come back, with up to three partners on each rail that *--rail*
	leaves? If not, an error. Speed is for *ibrtt matrix*. It is skipped while a host
	has an error.

*--launcher* _NAME_
	*srun*, *pbsdsh*, *mpirun* (Open MPI's or Hydra) or *ssh*. By default the first
	inside a Slurm job, the second inside one of PBS, else *mpirun* if there is one.
	Outside a job, *srun* asks for one of its own. With *--job*, it runs beside that
	job's steps. All but *srun* take at most 1,024 hosts.

*--time-limit* _TIME_
	It ends within this time, counted from when the hosts are known: 60 s by default,
	and at least 12 s. A launcher gets a quarter of it, and a connection, or Slurm's
	search for room, a twelfth. Raise it for a large job.

*--probe* _ORDER_
	Be the probe. Only *launch* gives this.

*launch* writes no file and leaves no process: it ends each launcher with all that
this started, and a probe ends by itself at the time limit. It listens on a free TCP
port until the probes have arrived, and admits only those that prove a secret made
for that run, which is on no command line.

# FROM RUN TO RUN

With *--state*, each fault has an id, the time when it was first seen, and is _new_
or _ongoing_. A cable keeps its id while its fault turns from errors to flapping to
down. It is _worse_ where its severity is higher or its rate lower than ever before,
where a further check blames it, where its link has gone down, or where its switch has
lost a further uplink. The file also keeps the last peer of each down port, and each
port's counters as *link-errors* last judged them, which the next run takes as *--since*
does. A run with *--format csv* or *html* reads the file and leaves it as it is.

An error or warning is _fixed_ once its check has run, its place was seen with the
readings that the check needs, and it is gone or only a note. A cable must be up for
that, with its host on the fabric, and one that took errors or flapped must have been
quiet for 12 hours. Otherwise it is kept, for up to 90 days: it stays in the work list,
and is not new when it is seen again. A new master subnet manager is a warning, once.

With *--only-new*, a run prints only the faults at or above *--fail-on* that are new or
worse, those that were fixed, and what it could not see although the last run could. If
there is nothing of the kind, it prints nothing. The exit status is 1 for a new or worse
fault, else 4 for something newly unseen, else 0.

The file is replaced in one step, after the verdict has been printed. One that is
damaged, empty or of another fabric is refused and left as it is. It may have up to
1 GiB; *doctor-state.schema.json* describes it.

# THE IGNORE FILE

Each line has one or more checks, then perhaps a place: a name, a host list or a
node's GUID, and perhaps *port* _N_ or *:*_N_, where _N_ may be a panel's label. A line that
ends in *until* and a date holds to the end of that day in UTC. Either end stands for a cable. Without a
place, all of a check's faults are accepted. Letter case does not count, and *#*
starts a comment. The verdict says how many faults were accepted, and quotes the
lines that match none, unless their check did not run or only some hosts were judged.

```
link-degraded leaf07 port 12    # a new cable is ordered
link-errors leaf02 24/1 until 2027-01-31
firmware-mixed gpu[01-04]
link-errors,link-flapping 0x0002c90300001000
duplicate-description
```

A file may have up to 16 MiB, and 250,000 places.

# FILES

_/etc/fabric-inspect/ibdoctor.ignore_
	The ignore file, if it exists and *--ignore* names no other.

# EXIT STATUS

*0*
	Nothing was found at or above *--fail-on*.

*1*
	Something was, even if not all could be seen.

*2*
	Wrong usage, or unreadable input.

*3*
	No access to the fabric, and no fault in an adapter of this host to explain it.

*4*
	Nothing was found, and not all could be seen.

# EXAMPLES

A job on two hosts fails:

```
ibdoctor --hosts 'node[01-02]' --watch 10
srun -w 'node[01-02]' ibdoctor host --json | ibdoctor compare
```

What has gone wrong since last night, kept for a support case:

```
ibdoctor --since last-night.json --save case.json
```

# SEE ALSO

*fabric-inspect*(7), *ibwalk*(1), *ibtop*(1), *ibfw*(1), *ibrtt*(1)

ibtop(1)

# NAME

ibtop - traffic, congestion and errors of a whole InfiniBand fabric, live

# SYNOPSIS

*ibtop* [_OPTIONS_] [*--record* _FILE_ [*--keep* _DURATION_] [*--max-size* _BYTES_] [*-q*]]++
*ibtop* [_OPTIONS_] *--replay* _FILE_ [*--at* _TIME_] [*--until* _TIME_]++
*ibtop* [_OPTIONS_] *--local* | *--sysfs* _DIR_

# DESCRIPTION

*ibtop* reads the counters at both ends of every link, once each _sweep_, and
shows what happened between two sweeps: a _frame_. It resets nothing.

Counters are read by LID, so they need a subnet manager (SM). New hosts, lost links
and changed LIDs need no restart: *WATCHING A FABRIC* in *fabric-inspect*(7) says
what is read, and how often.

A figure that is not known is *-*, never zero:

*stale*
	The port did not answer. Its age follows, and the header gives the cause.

*stuck*
	A counter is stuck at its maximum, and counts no further until somebody resets it.

A counter that was reset, by a reboot or a *perfquery -R*, gives no rate for that
frame.

# VIEWS

A host, switch, link or job is *ok*, and the header says *healthy*, only where
*ibdoctor*(1) would have no error or warning for the same readings. Otherwise STATE
has a word for each check that blames it, such as *degraded*, *errors*, *flapping* or
*down*, and a fault at either end of a cable shows at both. Errors count for about
a minute. The checks run apart from the screen; until their first result, STATE is
*checking*. Those that need forwarding tables, partitions or firmware do not run.

The header counts the links by those words, the *stale* and *stuck* ports, and the
roots of congestion. Its traffic is what all hosts send.

Its numbers of hosts and links are those of the rows, so unlike *ibwalk*'s they
include unnamed adapters (HCAs) and the inner links to SHARP aggregation nodes.

*Hosts*, *Switches*, *Links*
	Busiest first. LOAD is a share of the links' data rate, and HISTORY the load
	of the busier direction. STALL is that of the worst port. An adapter whose
	description names no host stands alone, under its GUID. One that loses its
	link stays with its host, as *down*.

	The history is 120 frames long; 60 above 50,000 ports, and 20 above 120,000. The
	HISTORY column shows as many of the newest as fit.

*Errors*
	Each error counter above zero, the rising ones first: SymbolErrorCounter,
	PortRcvErrors, LinkDownedCounter, PortXmitDiscards and the rest. Uncorrectable
	FEC blocks are errors. Corrected ones are normal: a port is listed only from 100
	times the median at its speed.

*Congestion*
	A port waits (PortXmitWait) when it has no credits, because the buffers beyond it
	are full. The _root_ is where that starts: a full link, or a host that takes data
	too slowly. Its _victims_ wait for 5% of the time or more because of it. Counters
	do not say where packets go next, so at each switch the search follows the port
	under the most pressure. With *--hosts* or *--job* it may leave the links that
	are read: the last port that was read is then the _furthest_, not the root.

	STALL is the share of time stalled where the device gives its tick, as switches
	do. Elsewhere it is PortXmitWait ticks a second, and *unknown* where that
	counter is stuck at its maximum.

*Map*
	A cell for each switch port, the highest tier on top. *F6* chooses between
	load, either direction, and stall.

*Jobs*
	Hosts by running Slurm job. *squeue* is asked every 15 seconds, apart from the
	sweeps. Where it fails or hangs, the view says so. Counters are a port's, so
	jobs that share a host each show all its traffic. Hosts that are not among those
	read count as *unseen*. All jobs together may have 2,000,000 hosts.

*Events*
	The last 5,000: links down and up, rate and LID changes, new errors, silence,
	outages.

*Findings*
	*ibdoctor*'s findings for this frame, with evidence and remedy, and what it did not
	see or check. *Enter* opens the place.

*Cables*
	With *--physical*, on the key *0*: every link, worst margin first. MARGIN is
	how many times its worst bit error rate (BER) is below the limit, and TAIL the
	most errors in a FEC block, of those that FEC repairs. A link's page then opens
	with the histogram, the lanes and the modules of both ends.

*Enter* opens a job, host, switch or link, with its history. *Right* then shows
every counter, and what a rising one usually means.

# KEYS

*?* lists them all.

[[ *Tab*, *1* to *9*, *0*
:[ Change the view
|  *Enter*, *Esc*
:  Open a row; go back
|  */*
:  Filter by names, host lists, jobs, states or 0xGUID
|  *F6*, *<*, *>*, *I*
:  Choose or reverse the order
|  *u*
:  Bits or bytes
|  *Space*
:  Pause. Sweeps and a recording go on
|  *+*, *-*
:  Longer or shorter interval
|  *[*, *]*, *{*, *}*
:  One or sixty frames back or on
|  *g*
:  Go to a time, as for *--at*
|  *q*
:  Quit

Live, stepping reaches back as far as 150,000 port readings or 300 frames;
*--replay* has no such limit. A click selects, sorts or opens, and the wheel scrolls.

# OPTIONS

*-d*, *--delay* _SECONDS_
	From one frame to the next: 1 by default, at least 0.01.

*-n*, *--frames* _N_
	Stop after so many frames. The first already holds rates.

*-b*, *--batch*
	Print plain tables, as when the input or output is no terminal.

*--view* _NAMES_
	The views to print, such as *errors,congestion*. The dashboard opens on the
	first. In tables, *events* prints each event once. Alone it is a log, with a line
	for each event and nothing else.

*--expect* _RATE_; *--ignore* _FILE_; *--only* _CHECKS_; *--skip* _CHECKS_
	As for *ibdoctor*(1). They hold for every view.

*--physical*
	Also read error rates, modules and sensors: _docs/physical.md_ says how often.
	The first frame waits for all of them. Recordings keep them.

*--bytes*
	Show bytes a second, not bits.

*--json*
	Print a frame a line, as *frame.schema.json* describes it.

*--job* _ID_, *--this-job*
	As *--hosts*, with the hosts of a Slurm job. After the first walk, MADs go only
	to the ports that are left.

*--record* _FILE_
	Also append the raw samples, topologies and jobs to _FILE_. A file that is not
	a recording is refused and left as it is. _docs/recordings.md_ has the unit
	*ibtop-record.service*, and what happens when the disk is full, or the file is
	held by another program or renamed.

*--max-size* _BYTES_
	Drop the oldest frames, so that the file stays within a size such as *500M* or
	*2G*. One topology and the newest frames are kept even if they do not fit.

*-q*, *--quiet*
	Only record.

*--keep* _DURATION_
	Drop what is older, such as *12h* or *7d*, so that the file stops growing. The
	unit is required. Up to a quarter more may stay.

*--replay* _FILE_
	Show a recording, even one that is still being written, as far as it went when
	it was opened; frames that *--keep* drops meanwhile are skipped. The dashboard plays a
	frame each *-d*; tables and JSON come at once. *--hosts*, *--rail*, *--job* and
	*--node-name-map* apply. After a seek, NEW and Events count from 120 frames
	earlier. Of a file that was cut short, it shows the frames that are whole, and
	says what is missing.

	*--job* takes a job that the recording or Slurm knows, and opens at its start.
	Tables and JSON stop at its end.

*--at* _TIME_
	Start there, paused: *03:10* (local, the latest such), *2026-03-01 03:10*,
	RFC 3339, *-10m* from the end or *+10m* from the start; with *--job*, from
	the job's.

*--until* _TIME_
	Stop there. *03:20* is the first such time after the start, and *+10m* counts
	from the start.

*--from* _PATH_
	Print one frame of a saved fabric, as tables or JSON. It has rates only where
	that holds two readings of the counters, as ibdiagnet's files do. One reading,
	as from *ibwalk --counters --json*, gives the error totals; with none, every
	port is stale.

*--local*
	Show this host's own ports from sysfs, RoCE included. It needs no privilege,
	and sees no peers. *-C* and *-P* choose among them. It also reads the driver's own
	counters (_hw_counters_), such as *local\_ack\_timeout\_err*. Errors lists those
	above zero with their meaning, and Findings judges them as *ibdoctor*(1) does.

*--sysfs* _DIR_
	The same, from another tree than _/sys_.

*fabric-inspect*(7) has the options that all tools share, such as *--demo* and
*--hosts*.

# ENVIRONMENT

A non-empty *NO_COLOR* turns colour off. Outside a UTF-8 locale, and in tables,
bars and graphs are ASCII.

# EXIT STATUS

0 if every frame was complete, else 4; of the dashboard, only the last frame
counts. 2 for wrong usage or a file at fault. 3 where the fabric is out of reach
at the start: later outages are shown, and waited out.

# EXAMPLES

Keep the last night, and look at it in the morning:

	ibtop -q -d 5 --record night.db --keep 12h++
ibtop --replay night.db --at 03:10

Follow the ports whose errors rise:

	ibtop --json | jq -c '.ports[] | select(.errors != {})'

# SEE ALSO

*fabric-inspect*(7), *ibdoctor*(1), *ibmetrics*(1), *perfquery*(8)

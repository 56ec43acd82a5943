ibwalk(1)

# NAME

ibwalk - the topology and inventory of an InfiniBand subnet

# SYNOPSIS

*ibwalk* [_OPTIONS_] [*nodes* | *links* [_THING_] [*--down*] | *gaps* | *show* _THING_]++
*ibwalk* [_OPTIONS_] *--physical* *cables* | *sensors* [*--json* | *--format csv*]++
*ibwalk* [_OPTIONS_] *--json* | *--format* _NAME_++
*ibwalk* [_OPTIONS_] *path* [*--json*] _FROM_ _TO_++
*ibwalk* [_OPTIONS_] *routes* [*--json*]++
*ibwalk* [_OPTIONS_] *impact* [*--json*] _THING_...++
*ibwalk* [_OPTIONS_] [*--physical*] *models*++
*ibwalk* [_OPTIONS_] *diff* [*--json* | *--format csv*] [*--lids*] _OLD_ [_NEW_]

# DESCRIPTION

*ibwalk* finds every switch, adapter (HCA), router and SHARP aggregation node of a
subnet, and the links between them. It goes by directed route, so it needs no
subnet manager (SM). It only ever sends Gets.

Whatever does not answer is a _gap_, named by the last port that did. The rest
of the inventory is still printed, and the exit status is 4.

Nodes that wrongly share a GUID are kept apart: the second is shown as
_GUID_*#1*, and has an *instance* member in JSON.

# COMMANDS

Without a command, *ibwalk* prints a summary: counts by model and link rate, the
subnet managers, what *ibdoctor*(1) finds in the same readings, and the checks that
those do not allow.

*nodes*
	Every node, switches first.

*links* [_THING_] [*--down*]
	Every link once, with its rate and state, or those of a switch, host or port that is
	named as for *show*. *--down* adds the ports that have no link.

*gaps*
	Every gap, with its cause.

*cables*
	A row for each cable, with both its ends: kind, length, vendor, part, serial,
	temperature, the weakest lane's light, and bit error rates (BER). A module in a
	port without a link has a row too. It needs *--physical*, or a saved fabric
	that holds these readings. *--format csv* has more columns, and *--json* has
	everything, as *cables.schema.json* describes it.

*sensors*
	The same for each device: its chip's temperature, and a switch's serial, part,
	fans and power supplies. See *sensors.schema.json*.

*show* _THING_
	All that is known of a host or a node, port by port. _THING_ is a host, a
	name, a GUID (of a node, a port or a system), a GID or a LID. A name wins over a
	number; write *lid 12* to insist on the LID. A port may follow, as in
	*leaf01 port 3* or *leaf01:3*, also by its label: *leaf01:24/1*. A fabric from
	ibdiagnet also shows the date of cable records that are of another run.

	With *--counters*, an adapter or a single port shows every counter of both ends
	of its link, and a whole switch its own error counters that are above zero.
	With *--physical*, they show the lanes, the FEC histogram and the modules of
	both ends, and a whole switch a row for each port.

*path* _FROM_ _TO_
	The route that the linear forwarding tables (LFTs) give, hop by hop, with each
	link's rate and the error totals of its two ends. Both are named as for *show*.
	Of a host with several adapters it takes the first, unless a full name or
	*--rail* chooses. It reads one block of the table of each switch on the way.

	This is the static route, and the way back has its own. Where adaptive routing
	is on, the links of every other shortest path follow. The exit status is 1
	for a dead end or a loop, and 4 where the route could not be followed. With
	*--json*, see *path.schema.json*. A saved fabric needs its tables: from
	*--routes*, or with *--tables*.

*routes*
	How many routes between hosts have each length, beside what shortest paths
	would give, and how many destinations the ports between switches carry, by tier
	and direction. *--hosts* and *--rail* choose the hosts. The exit status is 1
	where a route is broken, and 4 where a table is missing. With *--json*, see
	*routes.schema.json*.

*impact* _THING_...
	What taking these ports, switches or hosts out would do: how many routes cross
	them, which hosts and running Slurm jobs use them, who would be cut off, and
	what share of its uplinks each switch would keep. They are named as for *show*.
	With adaptive routing, or without tables, every shortest path counts.

	It prints the *ibportstate*(8) lines, each addressed to the side that stays
	reachable from this host, and never runs them. The exit status is 1 where a
	host or the master subnet manager would be cut off, and 4 where a table is
	missing. With *--json*, see *impact.schema.json*.

*models*
	Takes every kind of reading from one device of each model, and lists each attribute
	with how often it was answered, refused or ignored, and how long that took. With
	*--physical* it asks for the registers too, and the device's neighbours for the
	modules of its cables. It then tells which of the cross-checks in
	_docs/physical.md_ held; the exit status is 1 where one failed.

*diff* _OLD_ [_NEW_]
	What differs between two saved fabrics, or between one and the live fabric.
	See *CHANGES*. _OLD_ may also be a spreadsheet: see *CABLING PLANS*.

# OPTIONS

*--json*
	Print the whole snapshot, as *snapshot.schema.json* describes it. *--from*
	opens it again, and every later release will. With a command other than *gaps* and
	*models*, print that command's result, as the schema of its name describes it.

*--plan* _FILE_
	Give the switches that have no name those of a cabling plan.

*--format* _NAME_
	Export the fabric: see *EXPORTS*. *json* is the same as *--json*. With *diff*,
	*csv* gives a work list, with the columns of *ibdoctor*(1)'s.

*-o*, *--output* _FILE_
	Write to _FILE_, and replace it in one step: a reader meets all of the old
	content or all of the new. Its mode and owner stay, as does a symbolic link
	to it. After an error it is untouched; a partial inventory does replace it.

*--lids*
	With *diff*, also report LIDs that changed.

*--firmware*
	Also ask each device for its firmware version and PSID.

*--counters*
	Also take one reading of every port's counters (PortCounters and
	PortCountersExtended), forward error correction (FEC) included. Nothing is reset.
	With *--from*, this and similar options ask nothing: where the file lacks those
	readings, that is said, and the exit status is 4.

*--error-details*
	Also read PortRcvErrorDetails, which tells the kinds of PortRcvErrors and
	PortRcvSwitchRelayErrors apart. Not every device has it.

*--routes*
	Also read each switch's forwarding tables and whether it routes adaptively,
	each adapter port's partitions (P_Keys), and the lanes of any cycle among the
	routes. *path*, *routes*, *impact* and *ibdoctor*(1) then work on the snapshot.

	On a large fabric the tables are much to read: see *THE LOAD ON THE FABRIC* in
	*fabric-inspect*(7).

*--physical*
	Also read modules, error rates and sensors, by register Gets: see
	_docs/physical.md_. *--all* does not include it. With *diff*, read the
	modules if _OLD_ has them.

*--all*
	*--firmware*, *--counters* and *--routes*.

*--expect* _RATE_; *--ignore* _FILE_; *--only* _CHECKS_; *--skip* _CHECKS_
	As for *ibdoctor*(1), for the faults in the summary, the drawing and the page.
	Faults do not change the exit status.

The options that choose a fabric, and the limits of the load on it, are in
*fabric-inspect*(7): *--from*, *--tables*, *--demo*, *--hosts*, *--rail*,
*--node-name-map*, *-C*, *-P*, *-t* and more.

# CHANGES

*diff* prints a line for each change, such as a moved cable or a replaced switch,
and nothing where nothing differs. A fact that only one side holds, such as
firmware against a dump, is no change. The live fabric is asked for firmware and
counters if _OLD_ has them. With *--hosts* or *--rail*, only changes that touch
the selection on either side are shown. A node that has only its factory's text
for a name goes by its GUID.

*switch_gone*, *switch_new*
	Once, with its cables and the hosts behind it.

*host_gone*, *host_new*
	Once, with all its adapters.

*adapter_gone*, *adapter_new*
	Of a host that is on both sides, or one that names no host, or a router.

*switch_replaced*, *adapter_replaced*
	Another GUID has its name, or most of its cables. An adapter that names
	another host is reported as one host gone and one new.

*module_replaced*, *module_moved*
	A port's module has another serial number, which is new or was in another
	port. Both sides must have been read with *--physical*, or by ibdiagnet.

*cable_gone*, *cable_new*, *cable_moved*, *cables_swapped*
	Between nodes that are on both sides, or from one switch to its successor.

*link_narrower*, *link_slower*, *link_wider*, *link_faster*
	The first of these that holds.

*renamed*, *firmware_changed*, *lid_changed*
	A node's description (NodeDescription), its version or PSID, and with *--lids*
	its LID.

*errors_risen*
	Error and discard counters of a port, such as SymbolErrorCounter, PortRcvErrors,
	LinkDownedCounter and PortXmitDiscards. One that is lower than before was reset,
	and is left out.

*not_seen*
	What lies behind a gap in one of the walks, or outside the selection that a
	snapshot was made with. It is no difference, but may hide one. A gap that
	both sides share is not reported.

# CABLING PLANS

A cabling plan is a spreadsheet saved as CSV in UTF-8, with commas, semicolons or
tabs, and a row for each cable. *--format csv* writes one to start from.

```
from_name,from_port,to_name,to_port,rate,rack,label
gpu001 mlx5_0,1,leaf01,1,4xNDR,A3,C-0001
leaf01,33,spine1,1,NDR,A3,C-0002
```

The headings of two names and two ports are needed, within the first 64 KiB;
titles above them are passed over. They may also read such as _Source_, _Source
Port_, _Destination_, _Destination Port_; _Device A_, _Port A_; or _Host_,
_Port_, _Switch_, _Port_. GUID columns are ignored. Other columns are echoed with
each entry of the work list. A cabling plan may have 1,000,000 cables and 1,024
columns.

A name is a node's name or description, a managed switch's own name (*leaf01* for
*MF0;leaf01:MQM8700/U1*), a host with or without its domain and adapter
(*gpu001 mlx5\_0* or *gpu001/mlx5\_0*), or a GUID. Where several nodes match it,
any of them will do; so name adapters to check rails.

A switch whose name matches no node is recognised by its cables, from the hosts
upwards: it is the one, not in the cabling plan, that holds most of the cables
planned for it, and at least two. So unmanaged switches need no names. This
cannot tell whether two switches have changed places with all their cables;
*--node-name-map* can.

A port is the number that *ibwalk links* shows, also as _P7_ or _Port 7_, or its
label on the panel; keep that column as text, or a spreadsheet makes a date of _24/1_. An
adapter's may be left empty, or be the adapter's name. A rate is optional:
_4xHDR_, _HDR_, _HDR100_, _200G_, or a lane's as *iblinkinfo* prints it, _4X 53.125 Gbps_.
Its column may be headed _Rate_, _Speed_ or _Gbps_. _4X 100 Gbps_ is refused, since it
can mean EDR or NDR.

Either end may come first, and a cable may be listed from both. A row with only
one end is passed over with a warning. Two cables in one port are an error. The
work list has these kinds:

*cable_missing*, *cable_extra*
	Planned and not there; there and not planned.

*cables_swapped*, *wrong_port*
	With where each cable is, and where it belongs.

*cable_slow*
	It carries less than the planned rate.

*renamed*
	A switch that was recognised by its cables has another name than planned.

*not_seen*
	Behind a gap, or it cannot be judged because nodes have no names yet.

# EXPORTS

Names stay text in every format. Each export says on standard error how many
adapters name no host; *dot*, *slurm* and *html* list them all, and every gap.

*csv*
	A row for each cable, from its lower tier to its upper: *from_name*,
	*from_port*, *from_guid*, *to_name*, *to_port*, *to_guid*, *rate*. The link
	to a switch's own aggregation node is no cable. A name that a spreadsheet
	would take for a formula gets an apostrophe in front.

*dot*
	A drawing in tiers, for Graphviz, with gaps and *ibdoctor*'s errors and warnings
	marked. Its caption lists them, and the checks that the data does not allow. Beyond a
	few hundred hosts, narrow it with *--hosts*, or use *html*.

*slurm*
	_topology.conf_ for Slurm's *topology/tree*. Each host is listed once, by
	its short name. Leaves that have mostly the same hosts, as rails do, are one
	switch, and a host belongs where most of its adapters are; *--rail* chooses
	which adapters count. Upper switches that reach the same leaves are one.
	Hosts on a spine get a leaf _NAME_*-hosts* below it. Where no switch is
	above all, *fabric* is added. Names have at most 64 characters, as Slurm 24.11
	demands.

*slurm-block*
	The same for *topology/block*, from Slurm 23.11 on: a block for each of those
	leaves, with neighbours next to each other. *BlockSizes* is the size of the
	smallest, so leave out stray hosts with *--hosts*. It has a second size where
	every upper switch has the same power of two of them.

*node-name-map*
	A map for *--node-name-map* and infiniband-diags, in which no two switches have
	one name. Names that exist stay, and *--plan* gives others. Else a leaf is named for
	its first host, as in _leaf-gpu01-mlx5\_3_, and any other switch for its tier and the
	end of its GUID. A name that several would have gets the GUID appended.

*ibnetdiscover*
	Its plain form, for existing scripts and for *ibsim*. The format has no
	escapes, so a double quote in a name becomes a single one, and in a port
	line's remark *=* becomes *:*. Gaps are comments that *--from* reads back.

*html*
	One page that needs no other file: the verdict and findings of *ibdoctor* on
	the same data, a map in tiers, and each node's ports at a click. It names its
	source, its date, any choice of *--hosts* or *--rail*, and the checks that
	could not run; *--all* reads what they need. Its search takes what *show*
	takes, parts of names, and host lists. Its address leads to what is shown, as
	in _map.html#leaf01:3_. It can be printed; a map of several sheets has no
	cables.

# CAUSES OF GAPS

*no_answer*
	The link is up and its far end is silent. A hung device, a wrong M_Key and
	lost packets all look like this.

*bad_answer*
	The far end was busy throughout, or its answers made no sense.

*link_dropped*
	The link went down while it was being followed.

*node_incomplete*
	A node gave its NodeInfo, and then did not answer every other query.

*manager_silent*
	A port claims to run a subnet manager that does not answer.

*duplicate_guid*
	Switches that share a GUID could not be told apart.

*hop_limit*, *size_limit*
	The far end lies beyond 63 hops, or beyond 200,000 nodes.

*not_in_file*, *unreadable_line*
	A saved fabric is cut short or damaged.

*host_not_found*
	A host of *--hosts* is not on the fabric.

# EXIT STATUS

0 for a whole inventory, 2 for wrong usage or an unreadable file, 3 where the
fabric is out of reach, 4 for a partial inventory.

*diff* gives 0 where nothing differs, 1 where something does, and 4 where nothing
differs in what both sides hold but something was not seen, or only one of
the files is damaged.

# EXAMPLES

Keep today's fabric, and look at one host of it on another machine:

```
ibwalk --json --firmware --counters > fabric.json
ibwalk --from fabric.json show node01
```

Have cron mail what changed since the last run:

```
ibwalk --json -o new.json; ibwalk diff old.json new.json; mv new.json old.json
```

Accept a new cluster, and give Slurm its compute rails:

```
ibwalk diff plan.csv --node-name-map switches.map
ibwalk --format slurm --rail 'mlx5_[0-7]' -o /etc/slurm/topology.conf
```

List the adapters that have no LID:

```
ibwalk --json | jq -r '.nodes[] | select(.ports[0].lid == null) | .name'
```

# SEE ALSO

*fabric-inspect*(7), *ibtop*(1), *ibdoctor*(1), *ibfw*(1)

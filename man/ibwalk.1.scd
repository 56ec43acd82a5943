ibwalk(1)

# NAME

ibwalk - the inventory of an InfiniBand subnet

# SYNOPSIS

*ibwalk* [_OPTIONS_] [*nodes* | *links* | *gaps* | *show* _THING_]++
*ibwalk* [_OPTIONS_] *--json*

# DESCRIPTION

*ibwalk* finds every switch, adapter, router and SHARP aggregation node of a
subnet, and the links between them. It goes by directed route, so it needs no
subnet manager. It only ever sends Gets.

Whatever does not answer is a _gap_, named by the last port that did. The rest
of the inventory is still printed, and the exit status is 4.

Nodes that wrongly share a GUID are kept apart: the second is shown as
_GUID_*#1*, and has an *instance* member in JSON.

# COMMANDS

Without a command, *ibwalk* prints a summary: counts by model and link rate, the
subnet managers, and anything odd.

*nodes*
	Every node, switches first.

*links*
	Every link once, with its rate and state.

*gaps*
	Every gap, with its cause.

*show* _THING_
	All that is known of a host or a node, port by port. _THING_ is a host, a
	name, a GUID (of a node, a port or a system) or a LID. A name wins over a
	number; write *lid 12* to insist on the LID.

# OPTIONS

*--json*
	Print the whole snapshot, as *snapshot.schema.json* describes it. *--from*
	opens it again, and every later release will.

*--firmware*
	Also ask each device for its firmware version and PSID.

*--counters*
	Also take one reading of every port's counters, FEC included. Nothing is
	reset.

*-h*, *--help*; *-V*, *--version*
	Show a short help, or the version.

The options that choose a fabric, and the limits of the load on it, are in
*fabric-inspect*(7): *--from*, *--demo*, *-C*, *-P*, *-t* and more.

# CAUSES OF GAPS

*no_answer*
	The link is up and its far end is silent. A hung device, a wrong M_Key and
	lost packets all look like this.

*bad_answer*
	The far end was busy throughout, or its answers made no sense.

*link_dropped*
	The link went down while it was being followed.

*node_incomplete*
	A node said who it is, and then not all the rest.

*manager_silent*
	A port claims to run a subnet manager that does not answer.

*duplicate_guid*
	Switches that share a GUID could not be told apart.

*hop_limit*, *size_limit*
	The far end lies beyond 63 hops, or beyond 200,000 nodes.

# EXIT STATUS

0 for a whole inventory, 2 for wrong usage or an unreadable file, 3 where the
fabric is out of reach, 4 for a partial inventory.

# EXAMPLES

Keep today's fabric, and look at one host of it on another machine:

```
ibwalk --json --firmware --counters > fabric.json
ibwalk --from fabric.json show node01
```

List the adapters that have no LID:

```
ibwalk --json | jq -r '.nodes[] | select(.ports[0].lid == null) | .name'
```

# SEE ALSO

*fabric-inspect*(7), *ibtop*(1), *ibdoctor*(1), *ibfw*(1)

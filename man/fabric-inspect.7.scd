fabric-inspect(7)

# NAME

fabric-inspect - what the InfiniBand inspection tools have in common

# DESCRIPTION

*ibwalk*(1), *ibtop*(1), *ibfw*(1), *ibdoctor*(1) and *ibmetrics*(1) read a
fabric with management datagrams (MADs). Every MAD that they send is a Get: no
counter is reset, no port touched, no firmware burnt. What could not be read is
absent, with its cause, and never zero.

# CHOOSING A FABRIC

*-C*, *--ca* _NAME_; *-P*, *--port* _N_
	The local adapter and port. By default the first InfiniBand port that is
	active, else the first whose link is up. Ethernet (RoCE) ports, virtual
	functions and ports that are down are passed over.

*--from* _FILE_
	A saved fabric in place of the live one; *-* is standard input. It may have
	up to 1 GiB.

*--demo*, *--demo=*_HOSTS_
	A simulated cluster of about 300 adapters with a few planted faults, or a
	healthy fat tree of 2 to 40,000 hosts. It is always labelled as simulated.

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
outstanding, and a window shrinks while devices that had answered time out.

A refused GMP raises a trap at the subnet manager. So if 48 devices, drawn from
the whole fabric, all ignore counter or firmware queries, the others are not
asked.

# OUTPUT

Data goes to standard output; warnings and progress go to standard error. Colour
appears only on a terminal, and a non-empty *NO_COLOR* turns it off.

A node's description is text that its host's administrator can set. Control
characters and bytes that are not UTF-8 are spelt out, as in *\\x1b*.

A _name_ is the description, unless a name map gives another. A _host_ is the
first word of an adapter's name; factory texts and *localhost* name none.

Each JSON document names its schema in a *schema* member. GUIDs are strings,
unknown values are *null*, times are in UTC, and a *cause* is a fixed word. Later
releases may add members and words, and rename none.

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

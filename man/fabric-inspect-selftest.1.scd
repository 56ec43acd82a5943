fabric-inspect-selftest(1)

# NAME

fabric-inspect-selftest - compare the tools with infiniband-diags on a live fabric

# SYNOPSIS

*fabric-inspect-selftest* [_OPTIONS_]

# DESCRIPTION

Run it once, as root, on a fabric that the tools have not met. It changes nothing
there, and sends nothing anywhere. It ends with a report, and with one archive from
which a developer can reproduce the run.

It needs bash 4.4 and coreutils, tar and gzip for the archive, and whichever of the
stock tools are installed. It goes in these steps:

. *ibwalk models --physical* lists, for one device of each model, which attributes
  and registers answered, how long they took, and which cross-checks held.
. *ibwalk* reads the whole fabric, with firmware, counters and forwarding tables.
. The stock tools are run through the same local port.
. *ibwalk* reads the fabric again.

An answer of a stock tool disagrees only if neither reading explains it. So traffic,
a reboot or a new route during the run does not fail it.

# COMPARISONS

These are the only forms in which the stock tools are run, besides *-V*. All of them
send Gets alone.

_links_: *ibnetdiscover*
	Every linked port: its LID, its peer, and its width and speed. A speed that
	*ibnetdiscover* is too old for is left out.

_counters_: *perfquery* [*-x*] _LID_ _PORT_
	A sample of the ports, and a sample of those that have errors. Each counter must lie
	between the two readings. QP1Dropped is left out, since *perfquery* prints
	VL15Dropped in its place.

_firmware_: *vendstat -N* _LID_
	A sample of the devices, and one of each model, version and PSID. For ConnectX-7,
	Quantum-2 and later, *vendstat* gives no version, and only the PSID is compared.

_routes_: *ibtracert -n* _LID_ _LID_
	A sample of the routes, port by port.

Where only the stock tool gets an answer, that is a disagreement. Where only *ibwalk*
does, the result is partial. A stock tool that fails its first five times is not run
again.

On a host with an SMI device, as for XDR, the *perfquery* and *ibtracert* of rdma-core
44 cannot open their port. The result is then partial, and the report says why.

# OPTIONS

*-o*, *--output* _FILE_
	The archive, which must not exist. By default
	_fabric-inspect-selftest-DATE-TIME.tar.gz_. Its files are gathered in a folder
	beside it, which stays if they cannot be packed.

*--sample* _N_
	The size of each sample of ports and devices; 200 by default. Routes are a quarter
	as many.

*--no-physical*
	Ask for no register.

*-C*, *--ca* _NAME_; *-P*, *--port* _N_; *-t*, *--timeout* _MS_
	As in *fabric-inspect*(7), for all the tools.

*--fabric* _NAME_; *--keys* _PATH_; *--pkey* _KEY_; *--capture-limit* _SIZE_
	The same, for *ibwalk* alone. The stock tools take an M\_Key from *m_key* in
	_/etc/infiniband-diags/ibdiag.conf_, and no other key or partition.

*-h*, *--help*; *-V*, *--version*
	Show a short help, or the version.

# THE ARCHIVE

It holds the report, both snapshots, a capture of each of the three runs of *ibwalk*,
the output of the stock tools, each command with its messages, the versions of the
system, and the output of *ibdoctor host*. The report ends with a list of the files.

So it shows the names of hosts, GUIDs, cabling, partitions, firmware versions and
some serial numbers. It holds no management key. A run that is interrupted still
makes it.

# EXIT STATUS

*0*
	All four were compared, and agree.

*1*
	A disagreement, a cross-check that failed, or a failure of *ibwalk*.

*2*
	Wrong usage, a full disk, or the archive could not be made.

*3*
	Neither *ibwalk* nor *ibnetdiscover* can reach the fabric.

*4*
	Nothing disagreed, but a stock tool is missing or got no answer, or the run was
	interrupted.

# SEE ALSO

*fabric-inspect*(7), *ibwalk*(1)

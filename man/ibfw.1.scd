ibfw(1)

# NAME

ibfw - what firmware runs where, and which image to burn in which order

# SYNOPSIS

*ibfw query* [_OPTIONS_] [_TARGET_... | *--local*]++
*ibfw image* [*--json*] _PATH_...++
*ibfw plan* [_OPTIONS_] [*--json* | *--script*] _PATH_...++
*ibfw verify* [_OPTIONS_] _PLAN_

# DESCRIPTION

*ibfw* does everything around a firmware update of Mellanox and NVIDIA switches
and adapters (HCAs), with stock rdma-core alone. It never burns or resets
anything: for that it writes a script of *mstflint*(1) commands.

A _PSID_ (parameter set ID, the board_id of sysfs) names a board and its settings.
An image fits a device only if their PSIDs are equal. The fabric reports the
_running_ version, so a device that has been burnt looks outdated until it is
reset.

# QUERY

*ibfw query* asks each switch and adapter once, in-band and in parallel, for its
version, date, PSID and uptime. The query goes by LID, so a subnet manager (SM)
must have run. The table has a row for each model, PSID and version. Where one
PSID has several versions, the devices outside the largest group are named.

A device that does not answer is _unknown_, with the cause. So is one without a
LID of its own, since an answer does not say who gave it. Another vendor's device
is _unsupported_, and is not asked.

A _TARGET_ is a host, a host list (*node[01-16]*, *@*_FILE_), a name, a GUID, a LID
(*12*, *lid-12*), or a device name of the vendor's tools, such as
*SW_MT51000_0x2c903008049a0_lid-0x000C*. Where the GUID and the LID in such a name
disagree, the GUID counts, with a warning.

*--switches*, *--adapters*
	Only these.

*--list*
	A line for every device. Without it, long lists are folded into host lists.

*--expect* _PSID_*=*_VERSION_
	The version that boards of this PSID should run; it needs no image. Devices
	that run an older or a newer one are named, even where they are the majority.
	Repeat the option, or part several with commas. A PSID that no device has gets
	a warning; where that is so of all, it is an error.

*--local*
	This host's adapters, from sysfs, without privilege. Sysfs has no date or
	uptime. *-C* chooses one adapter.

*--sysfs* _FOLDER_
	With *--local*, a copy of _/sys_.

# IMAGE

*ibfw image* gives the format, version, PSID, device, date and integrity of each
image. A _PATH_ is an image, a zip file, or a folder, which is searched to any
depth. The content decides, never the name. Nothing is extracted to disk.

*ok*
	An FS2, FS3 or FS4 image whose CRCs are all good. That means undamaged, not
	authentic: only a device judges a signature. An FS4 image may have its table of
	device data (DTOC) before its end, or none; that needs mstflint 4.28 or newer.

*damaged*
	Truncated, too long, failing a CRC, or malformed. A line below the table says which.

*unchecked*
	An FS5 image, an encrypted image, or a board in an MFA2 archive. What can be
	read is shown, but CRCs do not vouch for all of it. An image whose table of
	contents is destroyed looks like an encrypted one, so both are called
	_encrypted or damaged_.

MFA archives, PLDM packages, raw dumps of a flash chip and zip files inside zip
files are named as such, and not read.

A file or a zip file's member may have up to 256 MiB, and a zip file may unpack
to 2 GiB. The folders may hold 10,000 files, and so may a zip file.

# PLAN

*ibfw plan* reads the images in each _PATH_, asks the fabric, and makes a _burn
plan_, which gives each device one of these actions:

*burn*
	There is a newer image for its PSID, chip and chip revision. The newest wins.
	A damaged image is never chosen, nor one inside an MFA2 archive. An unchecked
	one is, with a note. One that is encrypted or damaged is chosen only where no
	other fits, and never for a chip before ConnectX-7, BlueField-3 and Quantum-2,
	which has no encrypted images. A note names a newer one that was left out.

*current*
	It runs the newest image's version.

*no image*
	None qualifies. Where one fits the chip but not the PSID, as with a server
	maker's boards, both PSIDs are printed, and whose image to look for: the start
	of a PSID names Cisco, Dell, HPE, Huawei, IBM, Lenovo, NVIDIA, Oracle or
	Supermicro. No equivalent is guessed.

*downgrade*
	The newest image is older than what runs. It is left out.

*managed*
	A switch with an operating system of its own, which updates it; or any chip
	that shares its system image GUID with one, as in a director.

*unknown*
	Its firmware or PSID is not known, it shares its GUID, or it is a switch that
	did not say whether it is managed.

*blocked*
	A switch whose reboot alone would break a *--keep-up*. It is left out.

Options:

*--switches*, *--adapters*, *--hosts* _LIST_, *--rail* _PATTERN_
	Plan only these. *--hosts* means the hosts' adapters and the switches on the
	shortest paths between them. The waves still protect every host of the fabric.

*--list*
	A line for every device.

*--allow-downgrade*
	Burn downgrades too.

*--max-loss* _PERCENT_
	How much of a surviving switch's uplinks one wave may take; 25% by default.
	One neighbour may always go. In a torus or dragonfly, all its cables to other
	switches count.

*--max-drain* _PERCENT_
	How many of the hosts one wave may drain; 10% by default. One switch's hosts
	may always go.

*--keep-up* _HOSTS_
	Hosts of which no wave may drain more than one, such as a pair of storage
	servers. Write them as for *--hosts*, and repeat the option for each group.
	All must be on the fabric. Resets of their adapters are in no wave: a note
	says which to do one at a time.

*--all-at-once*
	One wave, for a full outage, with the farthest switch first.

*--allow-gaps*
	Make waves although the walk has gaps, or the snapshot holds only a part of
	the fabric. They cannot protect hosts that were not seen.

*--script*
	Print a shell script: see *THE SCRIPT*.

# WAVES

A switch drops all its links while it reboots. The switches to burn are divided
into waves by these rules:

- The first wave is a trial, with one switch of each PSID. Where the other rules
  keep those apart, the trial takes several waves.
- No wave exceeds *--max-loss* or *--max-drain*, or drains two hosts of a *--keep-up*.
- Leaves that serve the same hosts go together, so that those are drained once.
  A leaf that is needed for the trial, or that must go alone, is the exception.
- The hosts that stay can reach one another, up and then down, and the subnet
  manager can reach them. In a ring or a torus, any path counts. Where the cabling
  leaves hosts no way, they are listed as _cut off_, and are drained too.
- A switch that carries the master subnet manager goes alone. The one that carries
  this machine goes last, alone. For a snapshot, that is the machine that took it.

Each wave lists the hosts to drain as a Slurm host list: all that have a cable to
one of its switches, and those cut off. An adapter that names no host is listed by
its GUID and switch port. The partners of drained hosts are listed to _keep up_.

On a small fabric every way to divide the switches is tried, so the waves are as few
as the rules allow. On a large one the search ends after a fixed number of steps,
with the fewest that it found. The same fabric always gets the same waves.

# THE SCRIPT

The script needs a POSIX shell, *mstflint*, *ibfw*, *sha256sum* and, for zipped
images, *unzip*. It starts with tables of images, switches, waves and adapters, to
be read before it is run as root. It carries its own copy of the burn plan. Each
step stops at the first failure, and can be run again.

*sh* _SCRIPT_ *burn* [*--replace-pending*]
	Writes the flash of each switch, and resets nothing. It first checks each
	image's SHA-256, and that the LID still belongs to the planned GUID and PSID.
	Afterwards it checks that the flash holds the new version.

	Of mstflint's questions it says yes only to that about a planned downgrade. So
	it never forces a PSID, a burn that is not failsafe, or a shift of partitions.

	Where another image is _pending_, that is burnt and awaiting a reset, the step
	stops. With *--replace-pending* it withdraws that image by *mstflint ir*.
	ConnectX-3 and SwitchX lack this command, and are burnt over it. Newer firmware
	that lacks it refuses the burn, and has to be reset first.

*sh* _SCRIPT_ *reset* _N_ [*--yes*]
	Checks the fabric as *verify --wave* _N_ *--before* does, and that the wave is
	burnt. It asks whether the hosts are drained, and then checks the fabric again;
	*--yes* answers for you. Then it resets the switches, which reboot 15 seconds
	later, waits for them and verifies the wave. Run again, it resets no switch
	that is done or off the fabric.

*sh* _SCRIPT_ *adapters* [*--replace-pending*]
	On a host: burns that host's own adapters in the same way, and prints the command
	that resets each. It finds them by GUID and gives mstflint their PCI addresses,
	so their names do not matter. The images must be at the same path there.

*sh* _SCRIPT_ *verify*
	Checks the whole fabric against the burn plan.

A script made with *-C* or *-P* reaches the fabric through that port. It also
passes *-t*, *--retries*, *--smp-window* and *--gmp-window* on to *ibfw*. It reads
these variables:

*MSTFLINT*
	The program that burns; *mstflint* by default. NVIDIA's *flint* takes the same
	arguments. SwitchX, InfiniScale IV, ConnectX and ConnectX-2 need mstflint 4.20
	or older.

*IBFW*
	The program that verifies; *ibfw* by default.

*IBFW_WAIT*
	How many seconds a wave may take to return once it reboots; 600 by default.

*MTCR_SWRESET_TIMER*
	mstflint's own: the seconds from a reset to the reboot, up to 255; 15 by default.

*IBFW_SYSFS*
	Where *adapters* finds sysfs; _/sys_ by default.

The script passes *--keys* on to *ibfw* alone. For an M_Key or a VS_Key, mstflint
needs these lines in _/etc/mft/mft.conf_, in this order, the last with its line end:

```
mkey_enable = yes
vskey_enable = yes
sm_config_dir =
```

It then reads the subnet manager's _guid2lid_, _guid2mkey_ and _guid2vskey_ from
_/var/cache/opensm/_; on another host, copy them there. Leave *sm_config_dir* empty,
since mstflint cuts its value to 8 bytes. Remove every other line that names one of
the three, since mstflint reads comments too, and stops at the first *no*.

# VERIFY

*ibfw verify* checks that each device that _PLAN_ burns runs the planned version,
and that every link that was up is back, between the same ports, at no less than
its old width and speed. _PLAN_ is a burn plan, the output of *ibfw plan --json*,
of up to 256 MiB; *-* is standard input.

*--wave* _N_
	Only the switches of wave _N_, and their links.

*--before*
	With *--wave*, whether that wave is safe to start:

	- the wave before it has passed;
	- every planned link between two switches is up and active, at any rate;
	- so is every link of the hosts that the wave keeps up;
	- no host or switch is new on a switch that the wave takes out of service,
	  unless the wave drains that host anyway.

	Links of the wave's own switches may be down once those are done or off the
	fabric, so that a wave can be taken up again.

*--wait* _SECONDS_
	Look again until all is well, or the time is over.

# OTHER OPTIONS

*--json*
	Machine output, as *firmware-query.schema.json*, *firmware-images.schema.json*,
	*firmware-plan.schema.json* and *firmware-verify.schema.json* describe it.

See *fabric-inspect*(7) for *-C*, *-P*, *--from*, *--demo*, *--hosts*, *--rail*,
*--node-name-map*, *--timeout* and the other limits. *--from* needs a snapshot from
*ibwalk --firmware --json*.

# EXIT STATUS

2 is wrong usage or unreadable input, and 3 a fabric that is out of reach. Otherwise
0, except:

*query*
	4 where a device is unknown or the walk has gaps; else 1 where a PSID has mixed
	versions, or not the expected one.

*image*
	2 where a named file holds no image that can be read, or none is found; 4 where
	a file in a folder is unreadable; else 1 where an image is damaged.

*plan*
	4 where a device of this vendor did not report enough, a file is unreadable, or
	the fabric was seen only in part; else 1 where a switch is blocked.

*verify*
	1 where something is not as planned; else 4 where something could not be seen.

# EXAMPLES

Update the switches:

```
ibfw plan --switches images/
ibfw plan --switches images/ --script > update.sh
sh update.sh burn
sh update.sh reset 1
```

Make the burn plan on another machine:

```
ibwalk --firmware --json > fabric.json
ibfw plan --from fabric.json images/
```

Drain the hosts of the second wave:

```
ibfw plan images/ --json > plan.json
scontrol update state=drain reason=firmware \\
    nodename="$(jq -r '.waves[1].drain' plan.json)"
```

# SEE ALSO

*fabric-inspect*(7), *ibwalk*(1), *ibdoctor*(1), *mstflint*(1), *mstfwreset*(1)

ibmetrics(1)

# NAME

ibmetrics - an InfiniBand fabric's counters, links and faults, for Prometheus

# SYNOPSIS

*ibmetrics* [*--listen* _ADDRESS_:_PORT_] [*-d* _SECONDS_] [_OPTIONS_]++
*ibmetrics --once* [*-o* _FILE_] [_OPTIONS_]

# DESCRIPTION

*ibmetrics* sweeps the counters of every switch and adapter (HCA) on its own
clock, and serves the last sweep. A scrape sends no MAD, so ten scrapers cost the
fabric no more than one. Run one for each fabric, on any of its hosts, or
divide a large one with *--shard*.

The names, labels and units are those of *infiniband_exporter* 0.10, so its
dashboards and rules keep working. A _guid_ is the port's, unlike in the other
tools' JSON: each port of an adapter is a device of its own.

What could not be read in a sweep is absent, never zero and never the last value.
When the local port drops, only the exporter's own series remain, with
*infiniband_exporter_fabric_up* at 0, until the port returns. Each loss and return
of access to the fabric is logged once on standard error.

# OPTIONS

*--listen* _ADDRESS_:_PORT_
	Where to serve; *127.0.0.1:9315* by default. *[::1]:9315* is an IPv6 address,
	*:9315* is every address, and port 0 is any that is free. There is no TLS
	and no authentication.

*-d*, *--delay* _SECONDS_
	From the start of one sweep to that of the next; 15 by default, and from 0.1
	to a day. A unit may follow: *90s*, *5m*.

*--once*
	Prints one sweep, and serves nothing. The checks that need two sweeps are
	listed as skipped, and a link that is already down has no series.

*-o*, *--output* _FILE_
	With *--once*, replaces _FILE_ in one step, for node_exporter's textfile
	collector. If the fabric is out of reach, the file says so and loses its old
	counters. A new file gets its mode from the umask.

*--counters* _LIST_
	Which counters to serve: see *COUNTERS*. Given again, it adds to the list.

*--physical*
	Also serves bit error rates (BER), FEC histograms, modules, temperatures,
	fans and power supplies, and runs their checks. The switch gauges have the
	names that *infiniband_exporter* gives those of *ibswinfo*. All is read
	before the first sweep is served; _docs/physical.md_ says how often after that.

*--shard* _I_/_N_
	Sweeps and serves only part _I_ of _N_, from *1/*_N_ on; _N_ is at most 64.
	Shards may run on any hosts of the fabric, and need no contact.
	_docs/prometheus.md_ says from what size to shard, which shard serves what, and
	where the findings differ from one exporter's.

*--no-firmware*
	Asks no device for its firmware and uptime. For fabrics that ignore the query.

*--client-timeout* _SECONDS_
	A client is cut off this long after it connected, however steadily it
	trickles; 30 by default.

*--only* _CHECKS_, *--skip* _CHECKS_, *--expect* _RATE_, *--ignore* _FILE_
	As in *ibdoctor*(1), whose findings are served. The ignore file is read
	once, at the start.

The options of *fabric-inspect*(7) apply. *--hosts* and *--rail* narrow both the
series and the load on the fabric. *--from* needs *--once*, so that no saved counter
is served as a live one; *last_execution* is then the time of the snapshot.

# COUNTERS

A list holds groups and single counters, between commas. A counter goes by its
series (*symbol_error*), by its name in the specification (*SymbolErrorCounter*)
or by its key in JSON (*symbol_errors*).

[[ *Group*
:[ *Series a port*
:< *Holds*
|  *data*
:  2
:  bytes sent and received (PortXmitData, PortRcvData)
|  *packets*
:  2
:  packets sent and received (PortXmitPkts, PortRcvPkts)
|  *casts*
:  4
:  unicast and multicast packets
|  *errors*
:  13
:  errors, drops and link-downs (PortRcvErrors, PortXmitDiscards, LinkDownedCounter and the rest)
|  *wait*
:  1
:  PortXmitWait
|  *fec*
:  2
:  corrected and uncorrectable blocks of forward error correction (FEC), read once a minute
|  *details*
:  6
:  PortRcvErrorDetails, at one more MAD a port in each sweep

*default* is every group but *details*; *all* and *none* are what they say.

# ROUTES

*/metrics*
	The text format, compressed for clients that accept gzip.

*/healthz*
	200 while sweeps reach the fabric. Else 503, with the reason.

Early clients wait for the first sweep. If that takes more than 5 seconds, both
routes give 503 until it ends. A sweep is no longer served once the next is
overdue: after 30 seconds more than twice the delay, or than twice the sweep's
own time if that is longer.

There may be 256 connections, and a request may have 16 KiB. Of connections that
have not yet asked for anything, the oldest are closed beyond 128.

# LIMITS

Forwarding tables (LFTs) and partition (P\_Key) tables are not read, so the checks
that need them are always skipped.

# EXAMPLES

For a large fabric, to be scraped from another host:

	ibmetrics --listen :9315 -d 60 --counters data,errors,wait

The second of four hosts that share a fabric:

	ibmetrics --listen :9315 --shard 2/4

From cron:

	ibmetrics --once -o /var/lib/prometheus/node-exporter/infiniband.prom

# EXIT STATUS

*0*
	The server was stopped by SIGTERM, SIGINT or SIGHUP; or *--once* read every
	link and counter. Unknown firmware and what *--physical* could not read get
	only a warning, and findings do not count.

*2*
	Wrong usage, an address that is taken, or a file that cannot be written.

*3*
	The fabric was out of reach at the start.

*4*
	*--once* saw only a part of the fabric.

# SEE ALSO

*fabric-inspect*(7), *ibdoctor*(1), *ibtop*(1). _docs/prometheus.md_ has the systemd
unit and every metric, and _monitoring/_ holds alert rules and a dashboard.

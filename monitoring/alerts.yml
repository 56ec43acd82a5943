# Alerts on what ibmetrics serves. `promtool test rules alerts_test.yml` tests them.
groups:
  - name: infiniband-exporter
    rules:
      - alert: InfinibandExporterDown
        expr: up{job=~"ibmetrics|infiniband.*"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "ibmetrics on {{ $labels.instance }} does not answer"

      - alert: InfinibandTextfileStale
        expr: time() - max by (instance) (infiniband_exporter_last_execution) > 900
        labels: {severity: critical}
        annotations:
          summary: "ibmetrics --once last ran on {{ $labels.instance }} {{ $value | humanizeDuration }} ago"

      - alert: InfinibandFabricOutOfReach
        expr: infiniband_exporter_fabric_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its fabric; its log says why"

      - alert: InfinibandFabricPartlySeen
        expr: >
          sum by (instance, cause) (infiniband_exporter_gaps) > 0
          or sum by (instance, cause) (infiniband_exporter_unread_ports) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} sees only part of its fabric ({{ $labels.cause }})"

      - alert: InfinibandSweepsTooSlow
        expr: infiniband_exporter_sweep_duration_seconds > infiniband_exporter_sweep_interval_seconds
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A sweep on {{ $labels.instance }} takes {{ $value | humanizeDuration }}, which is longer than -d"

  # The shards of one fabric are the targets of one job, which has no other fabric's shards.
  - name: infiniband-shards
    rules:
      - alert: InfinibandShardMissing
        expr: sum by (job, shard) (infiniband_exporter_shard_served) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Nothing serves shard {{ $labels.shard }} of the job {{ $labels.job }}, so its links are not watched"

      - alert: InfinibandShardDoubled
        expr: sum by (job, shard) (infiniband_exporter_shard_served) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} exporters serve shard {{ $labels.shard }} of the job {{ $labels.job }}"

      - alert: InfinibandShardCountsDiffer
        expr: max by (job) (infiniband_exporter_shard_count) > min by (job) (infiniband_exporter_shard_count)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The exporters of the job {{ $labels.job }} differ in the N of --shard I/N, so some links may be in no shard"

      # A host that is cut off with its leaf, or is on another fabric, sees no gap.
      - alert: InfinibandShardSeesTooLittle
        expr: >
          infiniband_exporter_shard_switches_seen
          < on (job) group_left () max by (job) (infiniband_exporter_shard_switches_seen)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} sees only {{ $value }} switch(es), which is fewer than other shards do"

  # Joining cable_info gives both ends of a cable the same labels, so that it fires once.
  - name: infiniband-links
    rules:
      - alert: InfinibandSwitchLinkDown
        expr: >
          max by (instance, from_name, from_port, from_label, to_name, to_port, to_label) (
            (infiniband_switch_port_link_up{uplink_type="SW"} == 0)
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} is down"

      # For longer than a reboot takes.
      - alert: InfinibandHostLinkDown
        expr: >
          max by (instance, from_name, from_port, from_label, to_name, to_port, to_label) (
            (infiniband_switch_port_link_up{uplink_type="CA"} == 0)
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} is down"

      # A reboot or two is no flapping.
      - alert: InfinibandLinkFlapping
        expr: >
          max by (instance, from_name, from_port, from_label, to_name, to_port, to_label) (
            (round(increase(infiniband_switch_port_link_downed_total[1h])) >= 5)
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} went down {{ $value }} times in an hour"

      # A link that goes down takes a burst of errors with it.
      - alert: InfinibandLinkErrors
        expr: >
          max by (instance, from_name, from_port, from_label, to_name, to_port, to_label) (
            (
              (
                increase({__name__=~"infiniband_(switch|hca)_port_symbol_error_total"}[15m]) > 100
                or increase({__name__=~"infiniband_(switch|hca)_port_receive_errors_total"}[15m]) > 10
              )
              unless on (instance, guid, port)
              changes({__name__=~"infiniband_(switch|hca)_port_link_downed_total"}[15m]) > 0
            )
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} takes errors"

      # The checks that are left out have rules of their own. Only link-down knows of links that went down before
      # ibmetrics started.
      - alert: InfinibandLinkFault
        expr: >
          max by (instance, check, from_name, from_port, from_label, to_name, to_port, to_label) (
            (
              infiniband_doctor_fault_info{port!="", check!~"link-errors|link-flapping|bit-errors|link-margin|module-limits"}
              unless on (instance, guid, port) infiniband_switch_port_link_up == 0
            )
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} fails the check {{ $labels.check }}"

      - alert: InfinibandPacketsDiscarded
        expr: >
          max by (instance, from_name, from_port, from_label, to_name, to_port, to_label) (
            (rate(infiniband_switch_port_transmit_discards_total[5m]) > 1)
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} discards packets"

      # A counter at its maximum hides errors from the rules above. PortXmitWait of 32 bits gets there on any busy link.
      - alert: InfinibandCountersSaturated
        expr: >
          count by (instance, counter) (
            {__name__=~"infiniband_(switch|hca)_port_counter_saturated", counter!="transmit_wait_total"}
          )
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.counter }} is stuck at its maximum at {{ $value }} port(s); perfquery -R clears it"

  # These need --physical. The limits depend on speed, FEC, medium and module, so the rules take ibdoctor's judgement.
  - name: infiniband-physical
    rules:
      - alert: InfinibandBitErrors
        expr: >
          max by (instance, from_name, from_port, from_label, to_name, to_port, to_label) (
            infiniband_doctor_fault_info{check="bit-errors"}
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} has a high BER"

      - alert: InfinibandLinkLosingMargin
        expr: >
          max by (instance, from_name, from_port, from_label, to_name, to_port, to_label) (
            infiniband_doctor_fault_info{check="link-margin"}
            * on (instance, guid, port) group_left (from_name, from_port, from_label, to_name, to_port, to_label)
            infiniband_port_cable_info
          )
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.from_name }} port {{ $labels.from_port }} to {{ $labels.to_name }} port {{ $labels.to_port }} is losing margin"

      - alert: InfinibandModuleOutOfLimits
        expr: max by (instance, name, port) (infiniband_doctor_fault_info{check="module-limits"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The module in {{ $labels.name }} port {{ $labels.port }} is outside its own limits"

      - alert: InfinibandChipHot
        expr: max by (instance, name) (infiniband_doctor_fault_info{check="chip-hot"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The chip of {{ $labels.name }} is hot"

      - alert: InfinibandFanFailed
        expr: max by (instance, name) (infiniband_doctor_fault_info{check="fan-failed"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has a failed fan"

      - alert: InfinibandPowerSupplyFailed
        expr: max by (instance, name) (infiniband_doctor_fault_info{check="supply-failed"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has a failed power supply"

  # Faults of links, and the checks that are left out, have rules above.
  - name: infiniband-doctor
    rules:
      - alert: InfinibandDoctorError
        expr: >
          count by (instance, check) (
            infiniband_doctor_fault_info{severity="error", port="", check!~"chip-hot|fan-failed|supply-failed"}
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The check {{ $labels.check }} fails; run ibdoctor --only {{ $labels.check }} on {{ $labels.instance }}"

      - alert: InfinibandDoctorWarning
        expr: >
          count by (instance, check) (
            infiniband_doctor_fault_info{severity="warning", port="", check!~"chip-hot|fan-failed|supply-failed"}
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The check {{ $labels.check }} warns; run ibdoctor --only {{ $labels.check }} on {{ $labels.instance }}"

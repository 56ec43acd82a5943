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

  - name: infiniband-links
    rules:
      # Each end that is still in sight reports it.
      - alert: InfinibandSwitchLinkDown
        expr: infiniband_switch_port_link_up{uplink_type="SW"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.switch }} port {{ $labels.port }} to {{ $labels.uplink }} port {{ $labels.uplink_port }} is down"

      # For longer than a reboot takes.
      - alert: InfinibandHostLinkDown
        expr: infiniband_switch_port_link_up{uplink_type="CA"} == 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.switch }} port {{ $labels.port }} to {{ $labels.uplink }} is down"

      # Joined to link_up, which has the names even while the link is down. A reboot or two is no flapping.
      - alert: InfinibandLinkFlapping
        expr: >
          (round(increase(infiniband_switch_port_link_downed_total[1h])) >= 5)
          + on (instance, guid, port) group_left (switch, uplink) 0 * infiniband_switch_port_link_up
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.switch }} port {{ $labels.port }} to {{ $labels.uplink }} went down {{ $value }} times in an hour"

      # A link that goes down takes a burst of errors with it.
      - alert: InfinibandLinkErrors
        expr: >
          (
            increase({__name__=~"infiniband_(switch|hca)_port_symbol_error_total"}[15m]) > 100
            or increase({__name__=~"infiniband_(switch|hca)_port_receive_errors_total"}[15m]) > 10
          )
          * on (instance, guid, port) group_left (switch, hca, uplink) {__name__=~"infiniband_(switch|hca)_uplink_info"}
          unless on (instance, guid, port) changes({__name__=~"infiniband_(switch|hca)_port_link_downed_total"}[15m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.switch }}{{ $labels.hca }} port {{ $labels.port }} takes errors from {{ $labels.uplink }}"

      - alert: InfinibandPacketsDiscarded
        expr: >
          (rate(infiniband_switch_port_transmit_discards_total[5m]) > 1)
          * on (instance, guid, port) group_left (switch, uplink) infiniband_switch_uplink_info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.switch }} port {{ $labels.port }} discards packets for {{ $labels.uplink }}"

      # A full counter hides errors from the rules above. PortXmitWait of 32 bits fills on any busy link.
      - alert: InfinibandCountersSaturated
        expr: >
          count by (instance, counter) (
            {__name__=~"infiniband_(switch|hca)_port_counter_saturated", counter!="transmit_wait_total"}
          )
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.counter }} is full at {{ $value }} port(s); perfquery -R clears it"

  # These need --physical. The limits depend on speed, FEC, medium and module, so the rules take ibdoctor's judgement.
  - name: infiniband-physical
    rules:
      - alert: InfinibandBitErrors
        expr: max by (instance, name, port, uplink) (infiniband_doctor_fault_info{check="bit-errors"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The cable from {{ $labels.name }} port {{ $labels.port }} to {{ $labels.uplink }} has a high BER"

      - alert: InfinibandLinkLosingMargin
        expr: max by (instance, name, port, uplink) (infiniband_doctor_fault_info{check="link-margin"})
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "The cable from {{ $labels.name }} port {{ $labels.port }} to {{ $labels.uplink }} is losing margin"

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

  # The checks that are left out have rules above. link-down stays: only it knows of links that fell before ibmetrics
  # started.
  - name: infiniband-doctor
    rules:
      - alert: InfinibandDoctorError
        expr: >
          infiniband_doctor_findings{
            severity="error",
            check!~"link-errors|link-flapping|bit-errors|link-margin|module-limits|chip-hot|fan-failed|supply-failed"
          } > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The check {{ $labels.check }} fails; run ibdoctor --only {{ $labels.check }} on {{ $labels.instance }}"

      - alert: InfinibandDoctorWarning
        expr: >
          infiniband_doctor_findings{
            severity="warning",
            check!~"link-errors|link-flapping|bit-errors|link-margin|module-limits|chip-hot|fan-failed|supply-failed"
          } > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The check {{ $labels.check }} warns; run ibdoctor --only {{ $labels.check }} on {{ $labels.instance }}"

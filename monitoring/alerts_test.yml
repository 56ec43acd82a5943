# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an exporter that is down, among other jobs
    interval: 1m
    input_series:
      - {series: 'up{job="ibmetrics", instance="a"}', values: 1 0x10}
      - {series: 'up{job="ibmetrics", instance="b"}', values: 1 0 0 1x8}
      - {series: 'up{job="node", instance="c"}', values: 0x11}
    alert_rule_test:
      - {eval_time: 5m, alertname: InfinibandExporterDown}
      - eval_time: 6m
        alertname: InfinibandExporterDown
        exp_alerts:
          - exp_labels: {severity: critical, job: ibmetrics, instance: a}
            exp_annotations: {summary: ibmetrics on a does not answer}

  - name: a text file that is no longer written
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_last_execution{instance="a", collector="switch-runonce"}', values: 60x20}
      - {series: 'infiniband_exporter_last_execution{instance="a", collector="hca-runonce"}', values: 60x20}
      - {series: 'infiniband_exporter_last_execution{instance="b", collector="hca-runonce"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 16m, alertname: InfinibandTextfileStale}
      - eval_time: 17m
        alertname: InfinibandTextfileStale
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: ibmetrics --once last ran on a 16m 0s ago}

  - name: the local port drops and returns
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_fabric_up{instance="a"}', values: 1 0 0 0 1}
    alert_rule_test:
      - {eval_time: 2m, alertname: InfinibandFabricOutOfReach}
      - eval_time: 3m
        alertname: InfinibandFabricOutOfReach
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: a cannot reach its fabric; its log says why}
      - {eval_time: 4m, alertname: InfinibandFabricOutOfReach}

  - name: a host takes the wrong shard, beside a fabric whose shards are whole
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_shard_served{job="a", instance="a1", shard="1"}', values: 1x10}
      - {series: 'infiniband_exporter_shard_served{job="a", instance="a1", shard="2"}', values: 0x10}
      - {series: 'infiniband_exporter_shard_served{job="a", instance="a2", shard="1"}', values: 0 1x10}
      - {series: 'infiniband_exporter_shard_served{job="a", instance="a2", shard="2"}', values: 1 0x10}
      - {series: 'infiniband_exporter_shard_served{job="b", instance="b1", shard="1"}', values: 1x10}
      - {series: 'infiniband_exporter_shard_served{job="b", instance="b1", shard="2"}', values: 0x10}
      - {series: 'infiniband_exporter_shard_served{job="b", instance="b2", shard="1"}', values: 0x10}
      - {series: 'infiniband_exporter_shard_served{job="b", instance="b2", shard="2"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: InfinibandShardMissing}
      - eval_time: 6m
        alertname: InfinibandShardMissing
        exp_alerts:
          - exp_labels: {severity: critical, job: a, shard: "2"}
            exp_annotations: {summary: "Nothing serves shard 2 of the job a, so its links are not watched"}
      - {eval_time: 5m, alertname: InfinibandShardDoubled}
      - eval_time: 6m
        alertname: InfinibandShardDoubled
        exp_alerts:
          - exp_labels: {severity: warning, job: a, shard: "1"}
            exp_annotations: {summary: "2 exporters serve shard 1 of the job a"}

  - name: shards disagree on their number, and on the fabric
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_shard_count{job="a", instance="a1"}', values: 2x10}
      - {series: 'infiniband_exporter_shard_count{job="a", instance="a2"}', values: 2 3x10}
      - {series: 'infiniband_exporter_shard_count{job="b", instance="b1"}', values: 4x10}
      - {series: 'infiniband_exporter_shard_switches_seen{job="a", instance="a1"}', values: 280x10}
      - {series: 'infiniband_exporter_shard_switches_seen{job="a", instance="a2"}', values: 280 1x10}
      - {series: 'infiniband_exporter_shard_switches_seen{job="b", instance="b1"}', values: 18x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: InfinibandShardCountsDiffer}
      - eval_time: 6m
        alertname: InfinibandShardCountsDiffer
        exp_alerts:
          - exp_labels: {severity: critical, job: a}
            exp_annotations: {summary: "The exporters of the job a differ in the N of --shard I/N, so some links may be in no shard"}
      - {eval_time: 5m, alertname: InfinibandShardSeesTooLittle}
      - eval_time: 6m
        alertname: InfinibandShardSeesTooLittle
        exp_alerts:
          - exp_labels: {severity: critical, job: a, instance: a2}
            exp_annotations: {summary: "a2 sees only 1 switch(es), which is fewer than other shards do"}

  - name: gaps and unread ports give one alert for each cause
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_gaps{instance="a", cause="no_answer"}', values: 2x20}
      - {series: 'infiniband_exporter_unread_ports{instance="a", cause="no_answer"}', values: 40x20}
      - {series: 'infiniband_exporter_gaps{instance="b", cause="no_answer"}', values: 0x20}
      - {series: 'infiniband_exporter_unread_ports{instance="b", cause="no_lid"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: InfinibandFabricPartlySeen}
      - eval_time: 15m
        alertname: InfinibandFabricPartlySeen
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, cause: no_answer}
            exp_annotations: {summary: a sees only part of its fabric (no_answer)}
          - exp_labels: {severity: warning, instance: b, cause: no_lid}
            exp_annotations: {summary: b sees only part of its fabric (no_lid)}

  - name: sweeps that outlast their interval
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_sweep_duration_seconds{instance="a"}', values: 20x20}
      - {series: 'infiniband_exporter_sweep_interval_seconds{instance="a"}', values: 15x20}
      - {series: 'infiniband_exporter_sweep_duration_seconds{instance="b"}', values: 20x20}
      - {series: 'infiniband_exporter_sweep_interval_seconds{instance="b"}', values: 60x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: InfinibandSweepsTooSlow
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "A sweep on a takes 20s, which is longer than -d"}

  - name: a cable that is down fires once, and a host that only reboots never
    interval: 1m
    input_series:
      - series: infiniband_switch_port_link_up{guid="0x1", port="21", uplink_type="SW"}
        values: 1 0x40
      - series: infiniband_switch_port_link_up{guid="0x2", port="1", uplink_type="SW"}
        values: 1 0x40
      - series: infiniband_switch_port_link_up{guid="0x1", port="1", uplink_type="CA"}
        values: 1 0x40
      - series: infiniband_switch_port_link_up{guid="0x1", port="2", uplink_type="CA"}
        values: 1 0x10 1x30
      - series: infiniband_port_cable_info{guid="0x1", port="21", from_name="leaf1", from_port="21", to_name="spine1", to_port="1"}
        values: 1x41
      - series: infiniband_port_cable_info{guid="0x2", port="1", from_name="leaf1", from_port="21", to_name="spine1", to_port="1"}
        values: 1x41
      - series: infiniband_port_cable_info{guid="0x1", port="1", from_name="leaf1", from_port="1", to_name="node1", to_port="1"}
        values: 1x41
      - series: infiniband_port_cable_info{guid="0x1", port="2", from_name="leaf1", from_port="2", to_name="node2", to_port="1"}
        values: 1x41
    alert_rule_test:
      - eval_time: 3m
        alertname: InfinibandSwitchLinkDown
        exp_alerts:
          - exp_labels: {severity: warning, from_name: leaf1, from_port: "21", to_name: spine1, to_port: "1"}
            exp_annotations: {summary: leaf1 port 21 to spine1 port 1 is down}
      - {eval_time: 10m, alertname: InfinibandHostLinkDown}
      - eval_time: 31m
        alertname: InfinibandHostLinkDown
        exp_alerts:
          - exp_labels: {severity: info, from_name: leaf1, from_port: "1", to_name: node1, to_port: "1"}
            exp_annotations: {summary: leaf1 port 1 to node1 port 1 is down}

  - name: a link that flaps is named even while it is down, and old link-downs do not count
    interval: 1m
    input_series:
      - series: infiniband_switch_port_link_downed_total{guid="0x1", port="21"}
        values: 10x50 11+1x5 stale
      - series: infiniband_switch_port_link_downed_total{guid="0x2", port="1"}
        values: 10x50 11+1x5 stale
      - series: infiniband_switch_port_link_downed_total{guid="0x1", port="2"}
        values: 200x30 202x30
      - series: infiniband_port_cable_info{guid="0x1", port="21", from_name="leaf1", from_port="21", to_name="spine1", to_port="1"}
        values: 1x61
      - series: infiniband_port_cable_info{guid="0x2", port="1", from_name="leaf1", from_port="21", to_name="spine1", to_port="1"}
        values: 1x61
      - series: infiniband_port_cable_info{guid="0x1", port="2", from_name="leaf1", from_port="2", to_name="node2", to_port="1"}
        values: 1x61
    alert_rule_test:
      - eval_time: 58m
        alertname: InfinibandLinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, from_name: leaf1, from_port: "21", to_name: spine1, to_port: "1"}
            exp_annotations: {summary: leaf1 port 21 to spine1 port 1 went down 6 times in an hour}

  - name: errors at either end or both, but not those of a reboot or of long ago
    interval: 1m
    input_series:
      - series: infiniband_switch_port_symbol_error_total{guid="0x1", port="21"}
        values: 0+50x20
      - series: infiniband_switch_port_receive_errors_total{guid="0x2", port="1"}
        values: 0+5x20
      - series: infiniband_hca_port_receive_errors_total{guid="0x3", port="1"}
        values: 0+5x20
      - series: infiniband_switch_port_symbol_error_total{guid="0x1", port="2"}
        values: 0x5 65535x15
      - series: infiniband_switch_port_link_downed_total{guid="0x1", port="2"}
        values: 0x5 1x15
      - series: infiniband_switch_port_symbol_error_total{guid="0x1", port="3"}
        values: 9000x20
      - series: infiniband_port_cable_info{guid="0x1", port="21", from_name="leaf1", from_port="21", to_name="spine1", to_port="1"}
        values: 1x20
      - series: infiniband_port_cable_info{guid="0x2", port="1", from_name="leaf1", from_port="21", to_name="spine1", to_port="1"}
        values: 1x20
      - series: infiniband_port_cable_info{guid="0x3", port="1", from_name="leaf1", from_port="1", to_name="node1", to_port="1"}
        values: 1x20
      - series: infiniband_port_cable_info{guid="0x1", port="2", from_name="leaf1", from_port="2", to_name="node2", to_port="1"}
        values: 1x20
      - series: infiniband_port_cable_info{guid="0x1", port="3", from_name="leaf1", from_port="3", to_name="node3", to_port="1"}
        values: 1x20
    alert_rule_test:
      - eval_time: 15m
        alertname: InfinibandLinkErrors
        exp_alerts:
          - exp_labels: {severity: warning, from_name: leaf1, from_port: "21", to_name: spine1, to_port: "1"}
            exp_annotations: {summary: leaf1 port 21 to spine1 port 1 takes errors}
          - exp_labels: {severity: warning, from_name: leaf1, from_port: "1", to_name: node1, to_port: "1"}
            exp_annotations: {summary: leaf1 port 1 to node1 port 1 takes errors}

  - name: steady discards, but not one burst
    interval: 1m
    input_series:
      - series: infiniband_switch_port_transmit_discards_total{guid="0x1", port="1"}
        values: 0+600x20
      - series: infiniband_switch_port_transmit_discards_total{guid="0x1", port="2"}
        values: 0x10 9000x10
      - series: infiniband_port_cable_info{guid="0x1", port="1", from_name="leaf1", from_port="1", to_name="node1", to_port="1"}
        values: 1x20
      - series: infiniband_port_cable_info{guid="0x1", port="2", from_name="leaf1", from_port="2", to_name="node2", to_port="1"}
        values: 1x20
    alert_rule_test:
      - eval_time: 13m
        alertname: InfinibandPacketsDiscarded
        exp_alerts:
          - exp_labels: {severity: warning, from_name: leaf1, from_port: "1", to_name: node1, to_port: "1"}
            exp_annotations: {summary: leaf1 port 1 to node1 port 1 discards packets}

  - name: counters at their maximum are counted by kind
    interval: 1m
    input_series:
      - {series: 'infiniband_switch_port_counter_saturated{guid="0x1", counter="symbol_error_total"}', values: 1x60}
      - {series: 'infiniband_hca_port_counter_saturated{guid="0x2", counter="symbol_error_total"}', values: 1x60}
      - {series: 'infiniband_switch_port_counter_saturated{guid="0x1", counter="transmit_wait_total"}', values: 1x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: InfinibandCountersSaturated
        exp_alerts:
          - exp_labels: {severity: info, counter: symbol_error_total}
            exp_annotations: {summary: symbol_error_total is stuck at its maximum at 2 port(s); perfquery -R clears it}

  - name: each faulty link is an alert, and each check with faults elsewhere is one
    interval: 1m
    input_series:
      - series: infiniband_doctor_fault_info{instance="a", check="subnet-manager", severity="error"}
        values: 1x30
      - series: infiniband_doctor_fault_info{instance="a", check="firmware-mixed", severity="warning", guid="0x7"}
        values: 1x30
      - series: infiniband_doctor_fault_info{instance="a", check="firmware-mixed", severity="warning", guid="0x8"}
        values: 1x30
      - series: infiniband_doctor_fault_info{instance="a", check="link-degraded", severity="error", guid="0x1", port="1"}
        values: 1x30
      - series: infiniband_doctor_fault_info{instance="a", check="link-degraded", severity="warning", guid="0x1", port="2"}
        values: 1x30
      - series: infiniband_doctor_fault_info{instance="a", check="link-errors", severity="error", guid="0x1", port="3"}
        values: 1x30
      - series: infiniband_doctor_fault_info{instance="a", check="link-down", severity="warning", guid="0x1", port="21"}
        values: 1x30
      - series: infiniband_switch_port_link_up{instance="a", guid="0x1", port="21"}
        values: 0x30
      - series: infiniband_port_cable_info{instance="a", guid="0x1", port="1", from_name="leaf1", from_port="1", to_name="node1", to_port="1"}
        values: 1x30
      - series: infiniband_port_cable_info{instance="a", guid="0x1", port="2", from_name="leaf1", from_port="2", to_name="node2", to_port="1"}
        values: 1x30
      - series: infiniband_port_cable_info{instance="a", guid="0x1", port="3", from_name="leaf1", from_port="3", to_name="node3", to_port="1"}
        values: 1x30
      - series: infiniband_port_cable_info{instance="a", guid="0x1", port="21", from_name="leaf1", from_port="21", to_name="spine1", to_port="1"}
        values: 1x30
    alert_rule_test:
      - eval_time: 5m
        alertname: InfinibandLinkFault
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, check: link-degraded, from_name: leaf1, from_port: "1", to_name: node1, to_port: "1"}
            exp_annotations: {summary: leaf1 port 1 to node1 port 1 fails the check link-degraded}
          - exp_labels: {severity: warning, instance: a, check: link-degraded, from_name: leaf1, from_port: "2", to_name: node2, to_port: "1"}
            exp_annotations: {summary: leaf1 port 2 to node2 port 1 fails the check link-degraded}
      - eval_time: 5m
        alertname: InfinibandDoctorError
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, check: subnet-manager}
            exp_annotations: {summary: The check subnet-manager fails; run ibdoctor --only subnet-manager on a}
      - {eval_time: 29m, alertname: InfinibandDoctorWarning}
      - eval_time: 30m
        alertname: InfinibandDoctorWarning
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, check: firmware-mixed}
            exp_annotations: {summary: The check firmware-mixed warns; run ibdoctor --only firmware-mixed on a}

  - name: cables and switches that --physical finds failing, each with one alert
    interval: 1m
    input_series:
      - series: 'infiniband_doctor_fault_info{instance="a", check="bit-errors", severity="warning", guid="0x1", port="3"}'
        values: 1x40
      - series: 'infiniband_doctor_fault_info{instance="a", check="link-margin", severity="warning", guid="0x1", port="3"}'
        values: 1x40
      - series: 'infiniband_doctor_fault_info{instance="a", check="module-limits", severity="warning", name="leaf1", port="3", uplink="node3"}'
        values: 1x40
      - series: 'infiniband_doctor_fault_info{instance="a", check="chip-hot", severity="warning", name="leaf1"}'
        values: 1x40
      - series: 'infiniband_doctor_fault_info{instance="a", check="fan-failed", severity="warning", name="leaf1"}'
        values: 1x40
      - series: 'infiniband_doctor_fault_info{instance="a", check="supply-failed", severity="warning", name="leaf1"}'
        values: 1x40
      - series: infiniband_port_cable_info{instance="a", guid="0x1", port="3", from_name="leaf1", from_port="3", to_name="node3", to_port="1"}
        values: 1x40
    alert_rule_test:
      - {eval_time: 35m, alertname: InfinibandDoctorWarning}
      - {eval_time: 9m, alertname: InfinibandBitErrors}
      - eval_time: 10m
        alertname: InfinibandBitErrors
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, from_name: leaf1, from_port: "3", to_name: node3, to_port: "1"}
            exp_annotations: {summary: leaf1 port 3 to node3 port 1 has a high BER}
      - {eval_time: 29m, alertname: InfinibandLinkLosingMargin}
      - eval_time: 30m
        alertname: InfinibandLinkLosingMargin
        exp_alerts:
          - exp_labels: {severity: info, instance: a, from_name: leaf1, from_port: "3", to_name: node3, to_port: "1"}
            exp_annotations: {summary: leaf1 port 3 to node3 port 1 is losing margin}
      - {eval_time: 9m, alertname: InfinibandModuleOutOfLimits}
      - eval_time: 10m
        alertname: InfinibandModuleOutOfLimits
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, name: leaf1, port: "3"}
            exp_annotations: {summary: The module in leaf1 port 3 is outside its own limits}
      - {eval_time: 9m, alertname: InfinibandChipHot}
      - eval_time: 10m
        alertname: InfinibandChipHot
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, name: leaf1}
            exp_annotations: {summary: The chip of leaf1 is hot}
      - {eval_time: 9m, alertname: InfinibandFanFailed}
      - eval_time: 10m
        alertname: InfinibandFanFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, name: leaf1}
            exp_annotations: {summary: leaf1 has a failed fan}
      - {eval_time: 9m, alertname: InfinibandPowerSupplyFailed}
      - eval_time: 10m
        alertname: InfinibandPowerSupplyFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, name: leaf1}
            exp_annotations: {summary: leaf1 has a failed power supply}

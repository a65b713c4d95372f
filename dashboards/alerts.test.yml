# promtool test rules dashboards/alerts.test.yml
# Each series has one value a minute. An entry with no exp_alerts expects that none fires.
rule_files: [alerts.yml]

tests:
  - name: lag in records adds up over partitions and instances, and a burst is no alarm
    interval: 1m
    input_series:
      - {series: 'cdcsink_lag_records{pipeline="shop", sink="search", partition="a-0", instance="a"}', values: 6000x10 0x5}
      - {series: 'cdcsink_lag_records{pipeline="shop", sink="search", partition="a-1", instance="b"}', values: 6000x10 0x5}
      - {series: 'cdcsink_lag_records{pipeline="shop", sink="search", partition="a-2", instance="b"}', values: _x9 NaN NaN}
      - {series: 'cdcsink_lag_records{pipeline="shop", sink="cache", partition="a-0", instance="a"}', values: 90000x3 10000x12}
    alert_rule_test:
      - {alertname: CdcsinkLagRecords, eval_time: 4m}
      - alertname: CdcsinkLagRecords
        eval_time: 10m
        exp_alerts:
          - exp_labels: {pipeline: shop, sink: search, severity: warning}
            exp_annotations:
              summary: Sink search of shop is 12k records behind.
              runbook_url: docs/runbook.md#cdcsinklagrecords
      - {alertname: CdcsinkLagRecords, eval_time: 11m}

  - name: lag in seconds is that of the worst partition
    interval: 1m
    input_series:
      - {series: 'cdcsink_lag_time_seconds{pipeline="shop", sink="search", partition="a-0"}', values: 0+60x10 0x5}
      - {series: 'cdcsink_lag_time_seconds{pipeline="shop", sink="cache", partition="a-0"}', values: 40x15}
      - {series: 'cdcsink_lag_time_seconds{pipeline="shop", sink="cache", partition="a-1"}', values: 40x15}
    alert_rule_test:
      - {alertname: CdcsinkLagSeconds, eval_time: 6m}
      - alertname: CdcsinkLagSeconds
        eval_time: 7m
        exp_alerts:
          - exp_labels: {pipeline: shop, sink: search, severity: warning}
            exp_annotations:
              summary: Sink search of shop is 7m 0s behind.
              runbook_url: docs/runbook.md#cdcsinklagseconds
      - {alertname: CdcsinkLagSeconds, eval_time: 11m}

  - name: silence is an alarm, unless a sink that is down or being a standby explains it
    interval: 1m
    input_series:
      - {series: 'cdcsink_poll_age_seconds{pipeline="shop", instance="a"}', values: 0+60x8 0x3}
      - {series: 'cdcsink_sink_up{pipeline="shop", sink="search", instance="a"}', values: 1x12}
      - {series: 'cdcsink_poll_age_seconds{pipeline="shop", instance="b"}', values: 0+60x12}
      - {series: 'cdcsink_sink_up{pipeline="shop", sink="search", instance="b"}', values: 0x12}
      - {series: 'cdcsink_poll_age_seconds{pipeline="shop", instance="c"}', values: 0+60x12}
      - {series: 'cdcsink_standby{pipeline="shop", instance="c"}', values: 1x12}
      - {series: 'cdcsink_up{pipeline="shop", instance="a"}', values: 1x12}
    alert_rule_test:
      - {alertname: CdcsinkConsumerSilent, eval_time: 5m}
      - alertname: CdcsinkConsumerSilent
        eval_time: 6m
        exp_alerts:
          - exp_labels: {pipeline: shop, instance: a, severity: critical}
            exp_annotations:
              summary: shop on a has not heard from its source for 6m 0s.
              runbook_url: docs/runbook.md#cdcsinkconsumersilent
      - {alertname: CdcsinkConsumerSilent, eval_time: 9m}

  - name: a pipeline is absent when its last instance has gone, not when one is replaced
    interval: 1m
    input_series:
      - {series: 'cdcsink_up{pipeline="shop", instance="a"}', values: 1 1 stale _x10 1x3}
      - {series: 'cdcsink_up{pipeline="billing", instance="b"}', values: 1 1 stale}
      - {series: 'cdcsink_up{pipeline="billing", instance="c"}', values: _x3 0x13}
    alert_rule_test:
      - {alertname: CdcsinkConsumerAbsent, eval_time: 6m}
      - alertname: CdcsinkConsumerAbsent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {pipeline: shop, severity: critical}
            exp_annotations:
              summary: No instance of shop has reported for 5 minutes.
              runbook_url: docs/runbook.md#cdcsinkconsumerabsent
      - {alertname: CdcsinkConsumerAbsent, eval_time: 14m}

  - name: it is an alarm that no pipeline was ever scraped
    interval: 1m
    alert_rule_test:
      - alertname: CdcsinkConsumerAbsent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No instance of any pipeline has reported for 5 minutes.
              runbook_url: docs/runbook.md#cdcsinkconsumerabsent

  - name: a sink is down if any instance cannot reach it, and a blip is no alarm
    interval: 1m
    input_series:
      - {series: 'cdcsink_sink_up{pipeline="shop", sink="search", instance="a"}', values: 1 0 0 0 0 1}
      - {series: 'cdcsink_sink_up{pipeline="shop", sink="search", instance="b"}', values: 1x5}
      - {series: 'cdcsink_sink_up{pipeline="shop", sink="cache", instance="a"}', values: 1 1 0 0 1 1}
    alert_rule_test:
      - {alertname: CdcsinkSinkDown, eval_time: 2m}
      - alertname: CdcsinkSinkDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {pipeline: shop, sink: search, severity: critical}
            exp_annotations:
              summary: Sink search of shop is unavailable.
              runbook_url: docs/runbook.md#cdcsinksinkdown
      - {alertname: CdcsinkSinkDown, eval_time: 5m}

  - name: a checkpoint store that stays down is an alarm
    interval: 1m
    input_series:
      - {series: 'cdcsink_dependency_up{pipeline="shop", dependency="checkpoints"}', values: 1 0 0 0 0 1}
      - {series: 'cdcsink_dependency_up{pipeline="shop", dependency="source"}', values: 1 1 0 0 1 1}
    alert_rule_test:
      - alertname: CdcsinkDependencyDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {pipeline: shop, dependency: checkpoints, severity: critical}
            exp_annotations:
              summary: shop cannot use its checkpoints.
              runbook_url: docs/runbook.md#cdcsinkdependencydown
      - {alertname: CdcsinkDependencyDown, eval_time: 5m}

  - name: one dead letter is an alarm, even before the first scrape, and old ones are none
    interval: 1m
    input_series:
      - {series: 'cdcsink_dead_letters_total{pipeline="shop"}', values: 0x19 1x30}
      - {series: 'cdcsink_dead_letters_total{pipeline="billing"}', values: _x20 3x30}
      - {series: 'cdcsink_dead_letters_total{pipeline="clean"}', values: 0x50}
    alert_rule_test:
      - {alertname: CdcsinkDeadLettersRising, eval_time: 19m}
      - alertname: CdcsinkDeadLettersRising
        eval_time: 21m
        exp_alerts:
          - exp_labels: {pipeline: shop, severity: warning}
            exp_annotations:
              summary: shop has written dead letters in the last 15 minutes.
              runbook_url: docs/runbook.md#cdcsinkdeadlettersrising
          - exp_labels: {pipeline: billing, severity: warning}
            exp_annotations:
              summary: billing has written dead letters in the last 15 minutes.
              runbook_url: docs/runbook.md#cdcsinkdeadlettersrising
      - {alertname: CdcsinkDeadLettersRising, eval_time: 40m}

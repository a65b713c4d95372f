# Prometheus alerting rules. Test a change with: promtool test rules dashboards/alerts.test.yml
groups:
  - name: cdcsink
    rules:
      # A lag that is unknown is NaN, which would make the whole sum NaN.
      - alert: CdcsinkLagRecords
        expr: sum by (pipeline, sink) (cdcsink_lag_records >= 0) > 10000
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Sink {{ $labels.sink }} of {{ $labels.pipeline }} is {{ $value | humanize }} records behind.
          runbook_url: docs/runbook.md#cdcsinklagrecords

      - alert: CdcsinkLagSeconds
        expr: max by (pipeline, sink) (cdcsink_lag_time_seconds) > 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Sink {{ $labels.sink }} of {{ $labels.pipeline }} is {{ $value | humanizeDuration }} behind.
          runbook_url: docs/runbook.md#cdcsinklagseconds

      # Reading pauses on purpose behind a sink that is down, and that has an alert of its own.
      # A standby hears nothing, which is no alarm while another instance is up.
      - alert: CdcsinkConsumerSilent
        expr: |
          cdcsink_poll_age_seconds > 300
          unless on (pipeline, instance) cdcsink_sink_up == 0
          unless on (pipeline, instance) (cdcsink_standby == 1 and on (pipeline) cdcsink_up == 1)
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.pipeline }} on {{ $labels.instance }} has not heard from its source for {{ $value | humanizeDuration }}."
          runbook_url: docs/runbook.md#cdcsinkconsumersilent

      # A pipeline is expected for a day after it was last seen. To expect one for good, add:
      #   or absent(cdcsink_up{pipeline="its-name"})
      - alert: CdcsinkConsumerAbsent
        expr: |
          group by (pipeline) (last_over_time(cdcsink_up[1d])) unless group by (pipeline) (cdcsink_up)
          or absent_over_time(cdcsink_up[1d])
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No instance of {{ or $labels.pipeline "any pipeline" }} has reported for 5 minutes.
          runbook_url: docs/runbook.md#cdcsinkconsumerabsent

      - alert: CdcsinkSinkDown
        expr: min by (pipeline, sink) (cdcsink_sink_up) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Sink {{ $labels.sink }} of {{ $labels.pipeline }} is unavailable.
          runbook_url: docs/runbook.md#cdcsinksinkdown

      - alert: CdcsinkDependencyDown
        expr: min by (pipeline, dependency) (cdcsink_dependency_up) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.pipeline }} cannot use its {{ $labels.dependency }}."
          runbook_url: docs/runbook.md#cdcsinkdependencydown

      # increase() cannot see the dead letters that a new run wrote before its first scrape.
      - alert: CdcsinkDeadLettersRising
        expr: |
          group by (pipeline) (
            increase(cdcsink_dead_letters_total[15m]) > 0
            or (cdcsink_dead_letters_total > 0 unless last_over_time(cdcsink_dead_letters_total[1h] offset 15m))
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.pipeline }} has written dead letters in the last 15 minutes."
          runbook_url: docs/runbook.md#cdcsinkdeadlettersrising

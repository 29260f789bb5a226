# promtool test rules tests/ops/alert_cases.yml
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: only a lag that is large and not shrinking alerts
    interval: 1m
    input_series:
      - {series: 'framewire_lag_offsets{prefix="fw", stage="parser"}', values: 0+3000x20}
      - {series: 'framewire_read_offsets_total{prefix="fw", stage="parser"}', values: 0+6000x20}
      # Stopped, with no new input.
      - {series: 'framewire_lag_offsets{prefix="fw", stage="coref"}', values: 40+0x20}
      - {series: 'framewire_read_offsets_total{prefix="fw", stage="coref"}', values: 900+0x20}
      # Catching up.
      - {series: 'framewire_lag_offsets{prefix="fw", stage="lexer"}', values: 90000-1000x20}
      - {series: 'framewire_read_offsets_total{prefix="fw", stage="lexer"}', values: 0+6000x20}
      # More in flight as the load rises.
      - {series: 'framewire_lag_offsets{prefix="fw", stage="frames"}', values: 10+5x20}
      - {series: 'framewire_read_offsets_total{prefix="fw", stage="frames"}', values: 0+6000x20}
      # Idle.
      - {series: 'framewire_lag_offsets{prefix="fw", stage="speech"}', values: 0+0x20}
      - {series: 'framewire_read_offsets_total{prefix="fw", stage="speech"}', values: 0+0x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: FramewireLagGrowing}
      - eval_time: 15m
        alertname: FramewireLagGrowing
        exp_alerts:
          - exp_labels: {prefix: fw, stage: parser, severity: warning}
            exp_annotations: {summary: "fw: parser is falling behind"}
          - exp_labels: {prefix: fw, stage: coref, severity: warning}
            exp_annotations: {summary: "fw: coref is falling behind"}

  - name: a stage in use needs one ready worker
    interval: 1m
    input_series:
      - {series: 'framewire_written_offsets_total{prefix="fw", stage="parser"}', values: 5+0x20}
      - {series: 'framewire_ready{prefix="fw", stage="parser", instance="a"}', values: 1 1 1 stale}
      - {series: 'framewire_ready{prefix="fw2", stage="parser", instance="b"}', values: 1+0x20}
      - {series: 'framewire_written_offsets_total{prefix="fw", stage="coref"}', values: 5+0x20}
      - {series: 'framewire_ready{prefix="fw", stage="coref", instance="c"}', values: 0+0x20}
      - {series: 'framewire_ready{prefix="fw", stage="coref", instance="d"}', values: 1 1 0 0 1+0x16}
      - {series: 'framewire_written_offsets_total{prefix="fw", stage="speech"}', values: 0+0x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: FramewireNoWorker}
      - eval_time: 7m
        alertname: FramewireNoWorker
        exp_alerts:
          - exp_labels: {prefix: fw, stage: parser, severity: critical}
            exp_annotations: {summary: "fw: parser has no ready worker"}

  - name: a stuck worker is named
    interval: 1m
    input_series:
      - {series: 'framewire_live{prefix="fw", stage="parser", instance="a"}', values: 1 1 0 0 0}
      - {series: 'framewire_live{prefix="fw", stage="parser", instance="b"}', values: 1+0x4}
    alert_rule_test:
      - eval_time: 4m
        alertname: FramewireStuck
        exp_alerts:
          - exp_labels: {prefix: fw, stage: parser, instance: a, severity: critical}
            exp_annotations: {summary: "fw: parser is stuck on a"}

  - name: a dead letter alerts for a quarter of an hour, even one from before the first scrape
    interval: 1m
    input_series:
      - {series: 'framewire_dead_letters_total{prefix="fw", stage="lexer"}', values: 0+0x19 1+0x30}
      - {series: 'framewire_dead_letters_total{prefix="fw", stage="intake"}', values: _x20 1+0x30}
      - {series: 'framewire_dead_letters_total{prefix="fw", stage="coref"}', values: 0+0x50}
    alert_rule_test:
      - {eval_time: 19m, alertname: FramewireDeadLetters}
      - eval_time: 22m
        alertname: FramewireDeadLetters
        exp_alerts:
          - exp_labels: {prefix: fw, stage: lexer, severity: warning}
            exp_annotations: {summary: "fw: lexer has written dead letters"}
          - exp_labels: {prefix: fw, stage: intake, severity: warning}
            exp_annotations: {summary: "fw: intake has written dead letters"}
      - {eval_time: 40m, alertname: FramewireDeadLetters}

  - name: one feeder falls silent, and later all input
    interval: 1m
    input_series:
      - {series: 'framewire_messages_total{prefix="fw", stage="feed", instance="a"}', values: 0+1x5 5+0x80}
      - {series: 'framewire_messages_total{prefix="fw", stage="feed", instance="b"}', values: 0+1x40 stale}
      - {series: 'framewire_written_offsets_total{prefix="fw", stage="intake"}', values: 0+1x40 40+0x45}
    alert_rule_test:
      - {eval_time: 30m, alertname: FramewireFeedSilent}
      - eval_time: 40m
        alertname: FramewireFeedSilent
        exp_alerts:
          - exp_labels: {prefix: fw, stage: feed, instance: a, severity: warning}
            exp_annotations: {summary: "fw: the feeder on a has sent nothing for half an hour"}
      - {eval_time: 65m, alertname: FramewireNoInput}
      - eval_time: 75m
        alertname: FramewireNoInput
        exp_alerts:
          - exp_labels: {prefix: fw, severity: warning}
            exp_annotations: {summary: "fw: no input has come for half an hour"}

  - name: missing figures are not good news
    interval: 1m
    input_series:
      - {series: 'framewire_ready{prefix="fw", stage="parser"}', values: 1+0x15 stale}
      - {series: 'framewire_lag_offsets{prefix="fw", stage="parser"}', values: 0+0x5 stale}
    alert_rule_test:
      - {eval_time: 5m, alertname: FramewireUnwatched}
      - eval_time: 10m
        alertname: FramewireUnwatched
        exp_alerts:
          - exp_labels: {prefix: fw, severity: critical}
            exp_annotations: &unknown {summary: "Kafka or `framewire status` is down, so the lag is unknown"}
      - eval_time: 20m
        alertname: FramewireUnwatched
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: *unknown

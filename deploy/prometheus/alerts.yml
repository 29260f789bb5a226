# docs/operations.md says what to do for each.
groups:
  - name: framewire
    rules:
      # More than a minute behind at the present pace, and not gaining.
      - alert: FramewireLagGrowing
        expr: |
          max by (prefix, stage) (
            framewire_lag_offsets > 60 * rate(framewire_read_offsets_total[5m])
            and deriv(framewire_lag_offsets[5m]) >= 0
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.prefix }}: {{ $labels.stage }} is falling behind"

      # A stage that has never had input, such as speech on a newswire, may be left out.
      - alert: FramewireNoWorker
        expr: |
          max by (prefix, stage) (framewire_written_offsets_total) > 0
          unless on (prefix, stage) framewire_ready == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.prefix }}: {{ $labels.stage }} has no ready worker"

      - alert: FramewireStuck
        expr: framewire_live == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.prefix }}: {{ $labels.stage }} is stuck on {{ $labels.instance }}"

      # `increase` misses what a new worker counted before its first scrape.
      - alert: FramewireDeadLetters
        expr: |
          sum by (prefix, stage) (
            (framewire_dead_letters_total > 0 unless last_over_time(framewire_dead_letters_total[1h] offset 15m))
            or increase(framewire_dead_letters_total[15m]) > 0
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.prefix }}: {{ $labels.stage }} has written dead letters"

      - alert: FramewireFeedSilent
        expr: increase(framewire_messages_total{stage="feed"}[5m]) == 0
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.prefix }}: the feeder on {{ $labels.instance }} has sent nothing for half an hour"

      # This also covers a feeder that has died, and producers of your own.
      - alert: FramewireNoInput
        expr: max by (prefix) (increase(framewire_written_offsets_total{stage="intake"}[5m])) == 0
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.prefix }}: no input has come for half an hour"

      # The alerts on lag, workers and input rest on what `framewire status` exports.
      - alert: FramewireUnwatched
        expr: |
          (group by (prefix) (framewire_ready) unless on (prefix) framewire_lag_offsets)
          or absent(framewire_ready)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Kafka or `framewire status` is down, so the lag is unknown"

global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: framewire
    # In compose.yaml every replica of every framewire service answers to this name.
    dns_sd_configs:
      - names: [framewire-metrics]
        type: A
        port: 9464
        refresh_interval: 5s

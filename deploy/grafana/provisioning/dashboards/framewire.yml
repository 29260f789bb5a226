apiVersion: 1
providers:
  - name: framewire
    type: file
    options:
      path: /etc/grafana/dashboards

apiVersion: 1

providers:
  - name: masbench
    type: file
    options:
      path: /etc/grafana/dashboards

apiVersion: 1

datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 5s

  - name: Results
    uid: results
    type: grafana-postgresql-datasource
    access: proxy
    url: postgres:5432
    user: masbench_dashboards
    jsonData:
      database: masbench
      sslmode: disable
      postgresVersion: 1500
      maxOpenConns: 10
    secureJsonData:
      password: $DASHBOARDS_PASSWORD

global:
  scrape_interval: 5s

scrape_configs:
  - job_name: masbench
    # Docker's DNS gives one address for each replica of a service.
    dns_sd_configs:
      - type: A
        port: 9464
        refresh_interval: 5s
        names: [scheduler, collector, workflow, single, planner, sql-agent, analyst, critic, sgr, vote, tools, gateway, researcher, demo-model]
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service

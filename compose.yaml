# `docker compose up` starts everything and runs the demo once. docs/stack.md is the manual.
name: masbench

x-nats: &nats
  NATS_URL: nats://masbench:${NATS_PASSWORD:-masbench-nats}@nats:4222
  ACK_WAIT:
  LOG_LEVEL:
  PATIENCE:

x-results: &results
  RESULTS_URL: postgres://masbench:${POSTGRES_PASSWORD:-masbench-results}@postgres/masbench?sslmode=disable

x-reader: &reader
  READER_URL: postgres://masbench_reader:${READER_PASSWORD:-masbench-reader}@postgres/{db}?sslmode=disable
  SQL_PARALLEL:

x-data: &data
  <<: *reader
  DATABASE_URL:

# For a provider of masbench.yaml with a key_env of its own, add that variable here.
x-model: &model
  LLM_ENDPOINT:
  OPENAI_BASE_URL:
  OPENAI_API_KEY:
  ANTHROPIC_API_KEY:
  DEEPSEEK_API_KEY:
  GEMINI_API_KEY:
  GOOGLE_API_KEY:
  LLAMA_API_KEY:
  OLLAMA_API_KEY:
  OPENROUTER_API_KEY:
  POLZA_API_KEY:
  POLZA_AI_API_KEY:
  VLLM_API_KEY:

x-server: &server
  restart: unless-stopped
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}

x-masbench: &masbench
  image: masbench:local
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  extra_hosts: ["host.docker.internal:host-gateway"]

x-service: &service
  <<: [*server, *masbench]
  # Root only to become an account that can read masbench.yaml, whatever umask it was made under.
  user: "0:0"
  cap_add: [SETUID, SETGID]
  entrypoint: [/shim, as-reader, masbench.yaml, /masbench]
  # A draining worker finishes the calls that it has begun.
  stop_grace_period: 150s
  volumes:
    - {type: bind, source: ./masbench.yaml, target: /work/masbench.yaml, read_only: true}
  depends_on:
    nats: {condition: service_healthy}
    postgres: {condition: service_healthy}

services:
  app:
    <<: *masbench
    # Root only to become the owner of this folder, who then owns the reports.
    user: "0:0"
    cap_add: [SETUID, SETGID]
    entrypoint: [/shim, as-owner, /masbench]
    command: [run, --backend=demo, --suite=sales]
    environment:
      <<: [*nats, *results, *data]
      LLM_ENDPOINT:
      LLM_MODEL:
      LLM_PROVIDER:
      STAND_IN: "true"
    volumes: [".:/work"]
    tmpfs: [/tmp]
    healthcheck: {disable: true}
    stop_grace_period: 60s
    # Not the workers: `docker compose run` scales its dependencies back to one replica.
    depends_on:
      postgres-roles: &completed {condition: service_completed_successfully}
      scheduler: &started {condition: service_started}
      demo-model: *started

  # Its address is the key to it, so that goes to a file of the folder's owner, and not to the log.
  viewer:
    <<: [*server, *masbench]
    # As app does, it becomes the owner of this folder, where a review saves its decisions.
    user: "0:0"
    cap_add: [SETUID, SETGID]
    entrypoint: [/shim, as-owner, /masbench]
    command: [view, "--listen=:${VIEW_PORT:-7420}", --address-file=.masbench-view]
    ports: ["127.0.0.1:${VIEW_PORT:-7420}:${VIEW_PORT:-7420}"]
    environment:
      <<: [*results, *data]
    volumes: [".:/work"]
    tmpfs: [/tmp]
    healthcheck: {disable: true}
    depends_on:
      postgres-roles: *completed
      scheduler: *started

  scheduler:
    <<: *service
    # The one image is built here, since app and every run need the scheduler.
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [serve, scheduler]
    environment:
      <<: [*nats, *results]

  collector:
    <<: *service
    command: [serve, collector]
    environment:
      <<: [*nats, *results, *data]
      WORKER_SLOTS: ${COLLECTOR_SLOTS:-}
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT:

  workflow:
    <<: *service
    command: [serve, workflow]
    environment:
      <<: [*nats, *data]
      WORKER_SLOTS: ${WORKFLOW_SLOTS:-${WORKER_SLOTS:-}}

  single:
    <<: *service
    command: [serve, single]
    environment:
      <<: [*nats, *model, *data]
      WORKER_SLOTS: ${SINGLE_SLOTS:-${WORKER_SLOTS:-}}

  planner:
    <<: *service
    command: [serve, planner]
    environment:
      <<: [*nats, *model]
      WORKER_SLOTS: ${PLANNER_SLOTS:-${WORKER_SLOTS:-}}

  sql-agent:
    <<: *service
    command: [serve, sql-agent]
    environment:
      <<: [*nats, *model, *data]
      WORKER_SLOTS: ${SQL_AGENT_SLOTS:-${WORKER_SLOTS:-}}

  analyst:
    <<: *service
    command: [serve, analyst]
    environment:
      <<: [*nats, *model]
      WORKER_SLOTS: ${ANALYST_SLOTS:-${WORKER_SLOTS:-}}

  critic:
    <<: *service
    command: [serve, critic]
    environment:
      <<: [*nats, *model]
      WORKER_SLOTS: ${CRITIC_SLOTS:-${WORKER_SLOTS:-}}

  sgr:
    <<: *service
    command: [serve, sgr]
    environment:
      <<: [*nats, *model, *data]
      WORKER_SLOTS: ${SGR_SLOTS:-${WORKER_SLOTS:-}}

  vote:
    <<: *service
    command: [serve, vote]
    environment:
      <<: [*nats, *model, *data]
      WORKER_SLOTS: ${VOTE_SLOTS:-${WORKER_SLOTS:-}}

  tools:
    <<: *service
    command: [serve, tools]
    environment:
      <<: [*nats, *model, *data]
      WORKER_SLOTS: ${TOOLS_SLOTS:-${WORKER_SLOTS:-}}

  gateway:
    <<: *service
    command: [serve, gateway]
    # Holds the file that a command finds its trial in.
    tmpfs: [/tmp]
    environment:
      <<: [*nats, *model, *data]
      WORKER_SLOTS: ${GATEWAY_SLOTS:-${WORKER_SLOTS:-}}
      AGENTS:
      GATEWAY_LISTEN: 0.0.0.0:8090
      GATEWAY_ADVERTISE:

  researcher:
    <<: *service
    command: [serve, researcher]
    environment:
      <<: [*nats, *model, *reader]
      WORKER_SLOTS: ${RESEARCHER_SLOTS:-${WORKER_SLOTS:-}}
      TAVILY_API_KEY:
      TAVILY_URL:
      SEARXNG_URL:

  demo-model:
    <<: *service
    command: [serve, demo-model, "--listen=:8089", "--advertise=http://demo-model:8089/v1", "--latency=${DEMO_LATENCY:-0s}"]
    environment: *nats

  nats:
    <<: *server
    image: nats:2.15.3-alpine
    command: [nats-server, --config, /etc/nats/masbench.conf]
    environment:
      # NATS parses the value, so without quotes a password of digits would be a number.
      NATS_PASSWORD: '"${NATS_PASSWORD:-masbench-nats}"'
    volumes:
      - ./deploy/nats/nats.conf:/etc/nats/masbench.conf:ro
      - nats:/data
    healthcheck:
      # Docker may give every container a proxy. BusyBox's wget ignores no_proxy, and -Y turns the proxy off.
      test: [CMD, wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      <<: &probe {interval: 5s, timeout: 5s, retries: 5, start_period: 2m}

  postgres:
    <<: *server
    image: &postgres postgres:17.10-bookworm
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: masbench
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-masbench-results}
      # Text sorts as it does on the embedded server.
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --lc-ctype=C.UTF-8 --text-search-config=english
    volumes:
      # From PostgreSQL 18 on, the image keeps its data elsewhere.
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/var/run/postgresql
    healthcheck:
      # By TCP, on which the image's set-up server does not listen.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, masbench]
      <<: *probe

  # Runs at each `up`, so that a password changed in .env takes effect on an existing volume.
  postgres-roles:
    image: *postgres
    network_mode: none
    entrypoint: [psql, --quiet, --username=masbench, --file=/roles.sql]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-masbench-results}
      DASHBOARDS_PASSWORD: ${DASHBOARDS_PASSWORD:-masbench-dashboards}
    volumes:
      - ./deploy/postgres/roles.sql:/roles.sql:ro
      - postgres-socket:/var/run/postgresql
    # In place of the anonymous volume that the image would leave behind.
    tmpfs: [/var/lib/postgresql/data]
    depends_on:
      postgres: {condition: service_healthy}
      scheduler: *started

  # Prometheus and Grafana run under accounts of their own, which may not be allowed to read the project's files.
  config-files:
    image: *postgres
    network_mode: none
    entrypoint: [sh, -c, "find /to -type f -delete && cp -R /from/. /to && chmod -R a+rX /to"]
    volumes:
      - ./deploy/prometheus:/from/prometheus:ro
      - ./deploy/grafana/provisioning/datasources:/from/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/from/providers:ro
      - ./deploy/grafana/dashboards:/from/dashboards:ro
      - prometheus-config:/to/prometheus
      - grafana-datasources:/to/datasources
      - grafana-providers:/to/providers
      - grafana-dashboards:/to/dashboards
    tmpfs: [/var/lib/postgresql/data]

  prometheus:
    <<: *server
    image: prom/prometheus:v3.7.3
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - prometheus-config:/etc/prometheus:ro,nocopy
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      <<: *probe
    depends_on:
      config-files: *completed

  grafana:
    <<: *server
    image: grafana/grafana:12.3.3
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    environment:
      DASHBOARDS_PASSWORD: ${DASHBOARDS_PASSWORD:-masbench-dashboards}
      # Whoever reaches the port may look, and nobody can log in.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/experiment.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      # Its data sources are containers, which a proxy cannot reach.
      NO_PROXY: "*"
    volumes:
      - grafana-datasources:/etc/grafana/provisioning/datasources:ro,nocopy
      - grafana-providers:/etc/grafana/provisioning/dashboards:ro,nocopy
      - grafana-dashboards:/etc/grafana/dashboards:ro,nocopy
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      <<: *probe
    depends_on:
      prometheus: *started
      postgres-roles: *completed
      config-files: *completed

  tests:
    profiles: [tests]
    build: {context: ., dockerfile: deploy/tests.Dockerfile}
    # The tests kill servers, and something has to reap their children.
    init: true
    shm_size: 1gb
    volumes: ["test-cache:/root/.cache"]

volumes:
  nats:
  postgres:
  postgres-socket:
  prometheus:
  prometheus-config:
  grafana:
  grafana-datasources:
  grafana-providers:
  grafana-dashboards:
  test-cache:

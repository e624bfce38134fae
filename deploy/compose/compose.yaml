# First: python3 deploy/credentials.py compose --model MODEL
# Every port is published on loopback only.
name: evenhand

x-evenhand: &evenhand
  image: evenhand:0.4.0
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &settings
    EVENHAND_PORT: "8000"
    EVENHAND_PROVISION: "false"
    EVENHAND_PUBLIC_URL: ${EVENHAND_PUBLIC_URL:-http://127.0.0.1:8002}

x-service: &service
  <<: *evenhand
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    migrate: {condition: service_completed_successfully}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz")
    interval: 15s
    start_period: 2m

services:
  migrate:
    <<: *evenhand
    build: ../..
    pull_policy: build
    command: [migrate]
    env_file: [secrets/migrate.env]
    depends_on:
      nats: {condition: service_healthy}
      postgres: {condition: service_healthy}
  ingest:
    <<: *service
    command: [serve, ingest]
    env_file: [secrets/ingest.env, secrets/tokens.env]
    ports: ["127.0.0.1:8000:8000"]
  grader:
    <<: *service
    command: [serve, grader]
    env_file: [secrets/grader.env, secrets/model.env]
  critic:
    <<: *service
    command: [serve, critic]
    env_file: [secrets/critic.env, secrets/model.env]
  monitor:
    <<: *service
    command: [serve, monitor]
    env_file: [secrets/monitor.env, secrets/tokens.env]
    ports: ["127.0.0.1:8001:8000"]
  reports:
    <<: *service
    command: [serve, reports]
    env_file: [secrets/reports.env, secrets/tokens.env]
    ports: ["127.0.0.1:8002:8000"]
  # For the runbooks' commands: docker compose run --rm console doctor
  console:
    <<: *evenhand
    profiles: [console]
    env_file: [secrets/migrate.env, secrets/model.env, secrets/tokens.env]
    environment:
      <<: *settings
      EVENHAND_URL: http://monitor:8000
      EVENHAND_INGEST_URL: http://ingest:8000

  nats:
    image: nats:2.15-alpine
    command: [nats-server, --config, /etc/nats/server.conf]
    restart: unless-stopped
    env_file: [secrets/nats.env]
    ports: ["127.0.0.1:4222:4222"]
    volumes:
      - ./nats.conf:/etc/nats/server.conf:ro
      - ../k8s/base/nats/users.conf:/etc/nats/users.conf:ro
      - nats:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      retries: 24
  postgres:
    image: postgres:17
    restart: unless-stopped
    env_file: [secrets/postgres.env]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, evenhand]
      interval: 5s
      retries: 24

  prometheus:
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=400d
      - --web.external-url=http://127.0.0.1:9090
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ../prometheus/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus
  alertmanager:
    image: prom/alertmanager:v0.28.1
    entrypoint:
      - sh
      - -c
      - >-
        cd /etc/alertmanager &&
        sh receivers.sh alertmanager.yaml /etc/alertmanager/secrets > /alertmanager/in-use.yaml &&
        exec /bin/alertmanager "$$@"
      - alertmanager
    command:
      - --config.file=/alertmanager/in-use.yaml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
      - --web.external-url=http://127.0.0.1:9093
    restart: unless-stopped
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ../prometheus/alertmanager.yaml:/etc/alertmanager/alertmanager.yaml:ro
      - ./receivers.sh:/etc/alertmanager/receivers.sh:ro
      - ./secrets/alerting:/etc/alertmanager/secrets:ro
      - alertmanager:/alertmanager
  grafana:
    image: grafana/grafana:12.1.1
    restart: unless-stopped
    env_file: [secrets/grafana.env]
    environment:
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fairness.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  nats:
  postgres:
  prometheus:
  alertmanager:
  grafana:

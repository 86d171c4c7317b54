# litscreen for an institution. Settings are in .env; see docs/deployment.md.
name: litscreen

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-litscreen: &litscreen
  <<: *service
  build:
    context: .
    args:
      TORCH_INDEX: ${TORCH_INDEX:-}
  init: true
  environment:
    LITSCREEN_DATABASE_URL: postgresql+psycopg://litscreen:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/litscreen
    LITSCREEN_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    LITSCREEN_LABEL_STUDIO_URL: http://label-studio:8080
    LITSCREEN_LABEL_STUDIO_PUBLIC_URL: ${LABEL_STUDIO_PUBLIC_URL:-http://localhost:8080}
    LITSCREEN_LABEL_STUDIO_TOKEN: ${LABEL_STUDIO_TOKEN:?set it in .env}
    LITSCREEN_SECRET: ${LITSCREEN_SECRET:?set it in .env}
    # Label Studio silently makes no webhook for a host name without a dot.
    LITSCREEN_URL: http://backend.litscreen.internal:9090
    LITSCREEN_PUBLIC_URL: ${LITSCREEN_PUBLIC_URL:-http://localhost:9090}
    LITSCREEN_READER_URL: ${LITSCREEN_READER_URL:-}
    LITSCREEN_READER_MODEL: ${LITSCREEN_READER_MODEL:-}
    LITSCREEN_READER_KEY: ${LITSCREEN_READER_KEY:-}
    LITSCREEN_READER_TIMEOUT: ${LITSCREEN_READER_TIMEOUT:-}
    HF_HUB_OFFLINE: ${HF_HUB_OFFLINE:-0}
  volumes:
    - litscreen:/data

x-worker: &worker
  <<: *litscreen
  depends_on:
    # The backend migrates the store before it answers.
    backend:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -m, litscreen.worker.presence]
    interval: 30s
    timeout: 20s
    start_period: 60s

services:
  postgres:
    <<: *service
    image: postgres:15.12-bookworm
    environment:
      POSTGRES_USER: litscreen
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    configs:
      - source: label-studio-database
        target: /docker-entrypoint-initdb.d/label-studio.sql
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which stays closed until the first start has made both databases.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=litscreen]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7.2.7-bookworm
    # Nothing is saved: jobs are worked out again from the store.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  label-studio:
    <<: *service
    image: heartexlabs/label-studio:1.23.2
    # Label Studio looks an account up in lower case, but stores the first one as it is typed.
    # Django compares origins letter by letter, and a browser sends no path and no default port.
    command:
      - sh
      - -c
      - |
        lower() { printf %s "$$1" | tr '[:upper:]' '[:lower:]'; }
        export LABEL_STUDIO_USERNAME="$$(lower "$$LABEL_STUDIO_USERNAME")"
        origin="$$(lower "$$LABEL_STUDIO_HOST" | cut -d / -f 1-3)"
        export CSRF_TRUSTED_ORIGINS="$${origin%:443}"
        exec label-studio start --no-browser --internal-host 0.0.0.0 --port 8080
    init: true
    environment:
      DJANGO_DB: default
      POSTGRE_HOST: postgres
      POSTGRE_PORT: "5432"
      POSTGRE_NAME: labelstudio
      POSTGRE_USER: litscreen
      POSTGRE_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      LABEL_STUDIO_USERNAME: ${ADMIN_EMAIL:?set it in .env}
      LABEL_STUDIO_PASSWORD: ${ADMIN_PASSWORD:?set it in .env}
      LABEL_STUDIO_USER_TOKEN: ${LABEL_STUDIO_TOKEN:?set it in .env}
      LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN: "true"
      LABEL_STUDIO_HOST: ${LABEL_STUDIO_PUBLIC_URL:-}
      DISABLE_SIGNUP_WITHOUT_LINK: "true"
      CORS_ALLOW_ALL_ORIGINS: "false"
      # The default list bans every private address, the backend's among them.
      USE_DEFAULT_BANNED_SUBNETS: "false"
      USER_ADDITIONAL_BANNED_SUBNETS: ${BANNED_SUBNETS:-0.0.0.0/8,127.0.0.0/8,169.254.0.0/16,::1/128,::ffff:0:0/96,fe80::/10}
      EDITOR_KEYMAP: '{"annotation:submit": {"key": "s,ctrl+enter", "mac": "s,command+enter"}}'
      COLLECT_ANALYTICS: "false"
      LATEST_VERSION_CHECK: "false"
      SENTRY_DSN: ""
      FRONTEND_SENTRY_DSN: ""
    ports:
      - ${LISTEN_ADDRESS:-127.0.0.1}:8080:8080
    volumes:
      - label-studio:/label-studio/data
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]
      interval: 10s
      start_period: 300s

  backend:
    <<: *litscreen
    command: [litscreen, serve, --host, 0.0.0.0, --port, "9090"]
    ports:
      - ${LISTEN_ADDRESS:-127.0.0.1}:9090:9090
    networks:
      default:
        aliases: [backend.litscreen.internal]
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
      label-studio:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9090/health')"]
      interval: 10s
      start_period: 120s

  round-worker:
    <<: *worker
    command: [litscreen, worker, rounds]

  encoding-worker:
    <<: *worker
    command: [litscreen, worker, encoding]

  reading-worker:
    <<: *worker
    profiles: [reader]
    command: [litscreen, worker, reading]

  training-worker:
    <<: *worker
    command: [litscreen, worker, training]
    deploy:
      replicas: ${CPU_TRAINING_WORKERS:-1}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args:
        CUDA: "1"
    command: [litscreen, worker, training]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

configs:
  label-studio-database:
    content: CREATE DATABASE labelstudio;

volumes:
  postgres:
  label-studio:
  litscreen:

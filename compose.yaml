# Two API nodes on one PostgreSQL and one Valkey. See docs/scaling.md.
x-node: &node
  build: .
  restart: unless-stopped
  # Requests in flight get 10 s, and then the embedded keys are saved.
  stop_grace_period: 60s
  environment:
    EBB_ADMIN_TOKEN: ${EBB_ADMIN_TOKEN:?Set it to a long random text}
    EBB_DATABASE_URL: postgresql://ebbcache:${POSTGRES_PASSWORD:?Set it to random letters and digits}@postgres/ebbcache
    EBB_BACKENDS: big=redis://valkey:6379
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_started }

services:
  node-1:
    <<: *node
    ports: ["127.0.0.1:4000:4000"]
    volumes: ["node-1:/data"]
  node-2:
    <<: *node
    ports: ["127.0.0.1:4001:4000"]
    volumes: ["node-2:/data"]
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: ebbcache
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to random letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that sets the database up does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ebbcache]
      interval: 2s
      retries: 30
  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    volumes: ["valkey:/data"]

volumes:
  node-1:
  node-2:
  postgres:
  valkey:

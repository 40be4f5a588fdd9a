# Two nodes behind a proxy, at http://localhost:8000. Put two passwords of letters and digits in .env first:
#   printf 'POSTGRES_PASSWORD=%s\nREDIS_PASSWORD=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) > .env
#   docker compose up --build

x-node: &node
  build: ../..
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    RUMPUS_DATABASE: postgresql://rumpus:${POSTGRES_PASSWORD:?set it in .env}@postgres/rumpus
    RUMPUS_REDIS: redis://:${REDIS_PASSWORD:?set it in .env}@valkey
    RUMPUS_CLUSTER_RELEASE: ${RELEASE:-first}
    RUMPUS_WIRE_PROXIES: 172.29.87.2
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_started }

services:
  one: *node
  two: *node

  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    networks:
      default: { ipv4_address: 172.29.87.2 }
    depends_on: [one, two]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: rumpus
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "rumpus"]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:8-alpine
    restart: unless-stopped
    command: ["valkey-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?set it in .env}"]

networks:
  default:
    ipam:
      config: [{ subnet: 172.29.87.0/24, ip_range: 172.29.87.128/25 }]

volumes:
  database:

# A cluster on one machine. See docs/guide/cluster.md.
#   CENSUS_CONTACT=you@example.pt CENSUS_SCOPE=example.pt docker compose up --build --scale worker=4
# The servers have no password, so they publish no port.
name: netcensus

services:
  mongo:
    # MongoDB 8 does not start on Linux 6.19 to 7.0.13 (SERVER-121912).
    image: mongo:${MONGO_VERSION:-7.0}
    restart: unless-stopped
    volumes: ["mongo:/data/db"]
    healthcheck:
      test: ["CMD", "mongosh", "--quiet", "--eval", "db.runCommand({ping: 1})"]
      interval: 10s
      start_period: 60s

  redis:
    image: redis:8
    restart: unless-stopped
    command: ["redis-server", "--appendonly", "yes", "--maxmemory-policy", "noeviction"]
    volumes: ["redis:/data"]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 10s
      start_period: 120s

  worker:
    build: .
    init: true
    restart: on-failure:5
    stop_grace_period: 15s
    command:
      - crawl
      - --census=${CENSUS_NAME:-census}
      - --seeds=/seeds.txt
      - --set=CENSUS_CONTACT=${CENSUS_CONTACT:?give a URL or e-mail address for webmasters}
      - --set=CENSUS_SCOPE=${CENSUS_SCOPE:-pt}
    environment:
      MONGO_URL: mongodb://mongo/netcensus
      REDIS_URL: redis://redis/0
    volumes:
      # The archive and all results. It outlives the containers, and each of them sees all of it.
      - workspace:/home/census/census-data
      - type: bind
        source: ${CENSUS_SEEDS:-./seeds.txt}
        target: /seeds.txt
        read_only: true
    depends_on:
      mongo: {condition: service_healthy}
      redis: {condition: service_healthy}

volumes:
  mongo:
  redis:
  workspace:

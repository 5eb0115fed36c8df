# Two masters on one PostgreSQL. See README.md.
name: brine

x-master: &master
  build:
    context: ../..
    dockerfile: deploy/container/Containerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  # The limits of deploy/systemd/salt-master.service, which gives the reasons.
  mem_limit: 4g
  ulimits:
    nofile: 100000
  environment:
    PGPASSWORD: ${BRINE_DB_PASSWORD:?choose a password for the database}
  volumes:
    # The master that starts first makes the key, and the other finds it.
    - pki:/etc/salt/pki/master
    - ./master.d:/etc/salt/master.d:ro
    - ${BRINE_FILE_ROOT:-/srv/salt}:/srv/salt:ro
    - ${BRINE_PILLAR_ROOT:-/srv/pillar}:/srv/pillar:ro
  depends_on:
    postgres:
      condition: service_healthy

services:
  master1:
    <<: *master
    hostname: master1
    ports:
      - ${BRINE_ADDRESS:-127.0.0.1}:4505:4505
      - ${BRINE_ADDRESS:-127.0.0.1}:4506:4506

  master2:
    <<: *master
    hostname: master2
    ports:
      - ${BRINE_ADDRESS:-127.0.0.1}:4605:4505
      - ${BRINE_ADDRESS:-127.0.0.1}:4606:4506

  postgres:
    image: docker.io/library/postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: brine
      POSTGRES_DB: brine
      POSTGRES_PASSWORD: ${BRINE_DB_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # While the image sets a new database up, it answers only on its Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=brine]
      interval: 2s
      timeout: 5s
      start_period: 60s

volumes:
  pki:
  database:

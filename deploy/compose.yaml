# guanjia with PostgreSQL. Settings go in deploy/.env: see docs/operations.md.
name: guanjia

services:
  guanjia:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      GUANJIA_DATABASE_URL: postgresql://guanjia@postgres/guanjia
      # Outside the URL, so that any character will do.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
      # The port is open to this host alone, and its proxy arrives from the network's gateway.
      FORWARDED_ALLOW_IPS: 172.31.86.1
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - files:/data
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    # 5 seconds for requests and GUANJIA_DRAIN_SECONDS for jobs, with room to spare.
    stop_grace_period: 45s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: guanjia
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    # By default the detail of an error, which quotes the row, goes to PostgreSQL's log.
    command: [postgres, -c, log_error_verbosity=terse]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, guanjia]
      interval: 5s
      retries: 24
    restart: unless-stopped
    logging:
      driver: local

networks:
  default:
    ipam:
      config:
        - subnet: 172.31.86.0/24
          gateway: 172.31.86.1

volumes:
  database:
  files:

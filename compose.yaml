# A server with its PostgreSQL. docs/server.md tells what to put in .env.
services:
  thresher:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      THRESHER_API_TOKEN: ${THRESHER_API_TOKEN:?set it in .env}
      THRESHER_DATABASE_URL: postgresql://thresher@postgres/thresher
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      THRESHER_RETENTION_DAYS: ${THRESHER_RETENTION_DAYS:-0}
    ports:
      - 127.0.0.1:${THRESHER_PORT:-8000}:8000
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: thresher
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the first start listens on a socket alone while it sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=thresher]
      interval: 2s
      retries: 30

volumes:
  postgres:

# One server and its PostgreSQL. Put POSTGRES_PASSWORD (letters and digits) in .env, and a certificate chain and its key
# in tls/, readable by user 65534.
name: elbowroom

services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: run --listen 0.0.0.0:4750 --tls-cert /tls/chain.pem --tls-key /tls/key.pem
    environment:
      # Unencrypted only because this network does not leave the machine.
      ELBOW_DATABASE: postgres://elbow:${POSTGRES_PASSWORD:?}@database/elbow?sslmode=disable
    volumes:
      - ./tls:/tls:ro
    ports:
      - "443:4750"
    depends_on:
      database:
        condition: service_healthy
    stop_grace_period: 15s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: elbow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username elbow
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:

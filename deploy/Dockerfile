# The team server. Build from the repository's root: docker build -f deploy/Dockerfile -t elbowroom .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
# A statically linked program cannot use all of the system's ways to look up a host's name.
RUN ELBOW_LINK_SHARED=1 cargo install --locked --path crates/elbowroom --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner nobody /data
COPY --from=build /usr/local/bin/elbow /usr/local/bin/elbow
USER nobody
ENV ELBOW_DATABASE=/data/team.db
VOLUME /data
EXPOSE 4750
ENTRYPOINT ["elbow", "server"]
CMD ["run", "--listen", "0.0.0.0:4750"]

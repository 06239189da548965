# Build in the unpacked package: docker build -t skep .
# docs/deployment.md shows how to run it.
FROM debian:12-slim

RUN useradd --system --uid 990 --user-group --home-dir /var/lib/skep skep \
    && install -d -o skep -g skep /var/lib/skep
COPY . /opt/skep

ENV PATH=/opt/skep/bin:$PATH SKEP_HOME=/var/lib/skep
USER skep
VOLUME /var/lib/skep
ENTRYPOINT ["skepd"]
CMD ["--help"]

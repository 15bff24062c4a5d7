# Build it in the unpacked package: docker build -f deploy/Dockerfile -t cdc-stream .
# It has not been run. DuckDB needs glibc, so an Alpine image will not do.
FROM eclipse-temurin:17-jre

COPY . /opt/cdc-stream
RUN useradd --system --uid 9330 --user-group --home-dir /var/lib/cdc-stream cdc-stream \
    && install -d -o cdc-stream -g cdc-stream -m 700 /var/lib/cdc-stream \
    && ln -s /opt/cdc-stream/bin/cdc-stream /usr/local/bin/ \
    && cdc-stream --version

USER 9330
WORKDIR /var/lib/cdc-stream
VOLUME /var/lib/cdc-stream
EXPOSE 9330 8330

# Without --tls-cert, publish the ports on the host's loopback address only.
ENTRYPOINT ["cdc-stream"]
CMD ["serve", "--bind", "0.0.0.0"]

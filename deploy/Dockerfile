# Build in the unpacked archive, whose plugins folder then comes along:
#   docker build -f deploy/Dockerfile -t cdcsink:0.1.0 .
ARG JAVA_IMAGE=eclipse-temurin:17-jre
FROM ${JAVA_IMAGE}

RUN groupadd --gid 10001 cdcsink \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/cdcsink --create-home cdcsink
COPY lib /opt/cdcsink/lib
COPY bin /opt/cdcsink/bin
COPY plugins /opt/cdcsink/plugins
COPY THIRD-PARTY-NOTICES.txt /opt/cdcsink/

ENV PATH=/opt/cdcsink/bin:$PATH
# The other half is for network buffers, SQLite and a command that runs beside the pipeline.
# Not in JAVA_OPTS, which stays free for the user's options and overrides this one.
ENV JDK_JAVA_OPTIONS=-XX:MaxRAMPercentage=50
ENV SQLITE_TMPDIR=/tmp

# A number, so that Kubernetes can tell that the user is not root.
USER 10001:10001
WORKDIR /var/lib/cdcsink
EXPOSE 9464
# No shell stands between, and the script replaces itself with Java, so SIGTERM reaches the pipeline.
ENTRYPOINT ["/opt/cdcsink/bin/cdcsink"]
CMD ["run", "/etc/cdcsink/pipeline.yaml", "--listen", "0.0.0.0:9464"]

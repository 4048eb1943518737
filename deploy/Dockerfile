# Apache Pinot's official image with Pinot Sorted in lib/. From the root of a checkout:
#   mvn -Pmulti-stage -DskipTests package
#   docker build -t pinot-sorted:1.5.1 -f deploy/Dockerfile pinot-sorted-join/multistage/target
ARG PINOT_IMAGE=apachepinot/pinot:1.5.1

FROM eclipse-temurin:17-jdk AS jdk

FROM ${PINOT_IMAGE}

# Pinot builds its images on Java 11, and the plugin needs 17. Pinot's launcher reads both variables.
COPY --from=jdk /opt/java/openjdk /opt/java/openjdk
ENV JAVA_HOME=/opt/java/openjdk
ENV PATH=/opt/java/openjdk/bin:${PATH}

# The jar does nothing until a server's or a broker's configuration names it.
COPY pinot-sorted-all.jar /opt/pinot/lib/

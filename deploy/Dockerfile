# Apache Pinot's official image with Pinot Sorted in lib/. From the root of a checkout:
#   mvn -Pmulti-stage -DskipTests package
#   docker build -t pinot-sorted:1.5.1 -f deploy/Dockerfile pinot-sorted-join/multistage/target
ARG PINOT_IMAGE=apachepinot/pinot:1.5.1

FROM ${PINOT_IMAGE}

# The jar does nothing until a server's or a broker's configuration names it.
COPY pinot-sorted-all.jar /opt/pinot/lib/

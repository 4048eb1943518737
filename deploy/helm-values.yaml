# Values for Apache Pinot's Helm chart. docs/install.md gives the order for a running cluster.
image:
  # Where you pushed the image that deploy/Dockerfile builds.
  repository: pinot-sorted
  tag: "1.5.1"
  pullPolicy: IfNotPresent

# Each `configs` replaces the chart's own, so the chart's lines come first. Add yours to them.
server:
  automaticReload:
    enabled: true
  extra:
    configs: |-
      pinot.set.instance.id.to.hostname=true
      pinot.server.instance.realtime.alloc.offheap=true
      pinot.query.server.port=7321
      pinot.query.runner.port=7732
      pinot.server.query.executor.plan.maker.class=io.pinotsorted.orderby.SortedSelectionPlanMaker
      pinot.server.query.executor.pruner.class=ColumnValueSegmentPruner,BloomFilterSegmentPruner
      pinot.server.query.executor.sorted.spill.dir=/var/pinot/spill
      pinot.server.query.executor.sorted.server.spill.bytes=18G
  persistence:
    # A disk of the pod's own, a tenth larger than the budget above. An emptyDir would not do: it
    # is on the node's disk, and its sizeLimit does not count spill files, which are unlinked.
    extraVolumes:
      - name: sorted-spill
        ephemeral:
          volumeClaimTemplate:
            spec:
              # Add a storageClassName if the default class is slow, or does not enforce sizes.
              accessModes: [ReadWriteOnce]
              resources:
                requests:
                  storage: 20Gi
    extraVolumeMounts:
      - name: sorted-spill
        mountPath: /var/pinot/spill

broker:
  automaticReload:
    enabled: true
  extra:
    configs: |-
      pinot.set.instance.id.to.hostname=true
      pinot.query.server.port=7321
      pinot.query.runner.port=7732
      pinot.broker.startable.class=io.pinotsorted.multistage.SortedBrokerStarter

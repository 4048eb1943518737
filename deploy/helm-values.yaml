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

broker:
  automaticReload:
    enabled: true
  extra:
    configs: |-
      pinot.set.instance.id.to.hostname=true
      pinot.query.server.port=7321
      pinot.query.runner.port=7732
      pinot.broker.startable.class=io.pinotsorted.multistage.SortedBrokerStarter

# Probes, repeats and regrades do not add graders: only work that a student waits for does.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: evenhand-grader
spec:
  scaleTargetRef: {name: evenhand-grader}
  minReplicaCount: 2
  # Times EVENHAND_CONCURRENCY, this is the most calls that the provider will see at once.
  # Each pod opens up to 8 connections, so raise PostgreSQL's `max_connections` along with it.
  maxReplicaCount: 4
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 600}
  triggers:
    - type: nats-jetstream
      metadata:
        # The headless Service: KEDA puts a node's name before it to reach the consumer's leader.
        natsServerMonitoringEndpoint: evenhand-nats.evenhand.svc:8222
        account: EVENHAND
        stream: EVENHAND_GRADING
        consumer: grader-live
        lagThreshold: "20"
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: evenhand-nats.evenhand.svc:8222
        account: EVENHAND
        stream: EVENHAND_GRADING
        consumer: grader-answers
        lagThreshold: "100"

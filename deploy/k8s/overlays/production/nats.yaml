apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: evenhand-nats
spec:
  template:
    spec:
      # Two nodes on one machine would go down together, and take the quorum with them.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: nats}
      containers:
        - name: nats
          env:
            - {name: NATS_MAX_FILE_STORE, value: 85GB}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {cpu: "2", memory: 4Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}

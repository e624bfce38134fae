apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: evenhand-nats
spec:
  serviceName: evenhand-nats
  replicas: 3
  podManagementPolicy: Parallel  # no node is healthy until two have elected a leader
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      containers:
        - name: nats
          image: nats:2.15-alpine
          command: [nats-server, --config, /etc/nats/server.conf]
          envFrom:
            - secretRef: {name: evenhand-nats}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - {name: NATS_MAX_FILE_STORE, value: 8GB}
            - name: NATS_ROUTE_0
              value: nats://route:$(NATS_ROUTE_PASSWORD)@evenhand-nats-0.evenhand-nats:6222
            - name: NATS_ROUTE_1
              value: nats://route:$(NATS_ROUTE_PASSWORD)@evenhand-nats-1.evenhand-nats:6222
            - name: NATS_ROUTE_2
              value: nats://route:$(NATS_ROUTE_PASSWORD)@evenhand-nats-2.evenhand-nats:6222
          ports:
            - {name: client, containerPort: 4222}
            - {name: cluster, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            periodSeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Hands its leaderships and clients to the other two before it stops.
            preStop:
              exec: {command: [nats-server, --signal, ldm=1]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: evenhand-nats}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: evenhand-nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true  # the nodes must find each other in order to become ready
  selector: {app.kubernetes.io/name: nats}
  ports:
    - {name: client, port: 4222, targetPort: client}
    - {name: cluster, port: 6222, targetPort: cluster}
    - {name: monitor, port: 8222, targetPort: monitor}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: evenhand-nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nats}

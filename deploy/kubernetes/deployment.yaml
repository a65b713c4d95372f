apiVersion: apps/v1
kind: Deployment
metadata:
  name: cdcsink
spec:
  replicas: 1
  # The old pod ends first. A new pod beside it would wait for the volume or fail on a locked file,
  # while the old pod waited for the new one to be ready.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: cdcsink}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cdcsink}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
        prometheus.io/path: /metrics
    spec:
      # The pipeline's shutdownTimeout, 11 s to commit and close, and a margin.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would open the private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cdcsink
          image: cdcsink
          ports:
            - {name: status, containerPort: 9464}
          env:
            - name: SOURCE_PASSWORD
              valueFrom:
                secretKeyRef: {name: cdcsink, key: source-password}
            - name: ELASTICSEARCH_API_KEY
              valueFrom:
                secretKeyRef: {name: cdcsink, key: elasticsearch-api-key}
          startupProbe:
            httpGet: {path: /health/live, port: status}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          # Passes during an outage, which a restart would not mend.
          livenessProbe:
            httpGet: {path: /health/live, port: status}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health, port: status}
            periodSeconds: 5
            timeoutSeconds: 5
          # So that `kubectl describe pod` shows why the pipeline stopped.
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: pipeline, mountPath: /etc/cdcsink, readOnly: true}
            - {name: data, mountPath: /var/lib/cdcsink}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: pipeline
          configMap: {name: cdcsink-pipeline}
        - name: data
          persistentVolumeClaim: {claimName: cdcsink-data}
        - name: tmp
          emptyDir: {}

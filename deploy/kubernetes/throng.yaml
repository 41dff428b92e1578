# One daemon with one GPU. It needs a secret:  kubectl create secret generic throng-tokens --from-file=tokens
# For a CPU alone, remove the GPU's limit and THRONG_DEVICES.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: throng
spec:
  serviceName: throng
  replicas: 1 # a data folder has one daemon
  selector:
    matchLabels: {app: throng}
  template:
    metadata:
      labels: {app: throng}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # or the service's own THRONG_* variables would be set
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: throng
          image: throng # the name under which you pushed it
          env:
            - {name: THRONG_TOKEN_FILE, value: /etc/throng/tokens}
            - {name: THRONG_DEVICES, value: gpu}
            - {name: THRONG_KEEP_BYTES, value: "80000000000"}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 16Gi, nvidia.com/gpu: 1}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150 # a migration of a large store takes a while
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            # Not /readyz, which fails on a full disk: users must still reach the daemon to delete.
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tokens, mountPath: /etc/throng, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tokens
          secret: {secretName: throng-tokens}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce] # a block device: SQLite's log does not work over NFS
        resources:
          requests: {storage: 100Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: throng
spec:
  selector: {app: throng}
  ports:
    - {name: http, port: 8080, targetPort: http}

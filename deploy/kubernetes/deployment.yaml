apiVersion: apps/v1
kind: Deployment
metadata:
  name: fumehood
spec: # the autoscaler sets the number of replicas
  selector:
    matchLabels: { app.kubernetes.io/name: fumehood }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: fumehood }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 75 # the pause below, the queue's 10 s, and a call's 45 s
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: fumehood }
      containers:
        - name: fumehood
          image: fumehood
          args:
            - serve
            - --http=0.0.0.0:8000
            - --behind-tls-proxy
            - --url=https://fumehood.example.com/mcp
            - --policy=/etc/fumehood/policy.toml
          ports:
            - { name: http, containerPort: 8000 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 4Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 10
          lifecycle:
            preStop:
              sleep: { seconds: 10 } # until every proxy has heard that this pod is going
          volumeMounts:
            - { name: policy, mountPath: /etc/fumehood, readOnly: true }
            - { name: files, mountPath: /srv/fumehood, readOnly: true }
      volumes:
        - name: policy
          configMap: { name: fumehood-policy }
        - name: files
          persistentVolumeClaim: { claimName: fumehood-files, readOnly: true }

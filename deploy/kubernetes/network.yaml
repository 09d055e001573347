apiVersion: v1
kind: Service
metadata:
  name: fumehood
spec:
  selector: { app.kubernetes.io/name: fumehood }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: fumehood
spec:
  tls:
    - { hosts: [fumehood.example.com], secretName: fumehood-tls }
  rules:
    - host: fumehood.example.com
      http:
        paths:
          - path: /mcp
            pathType: Exact
            backend: &backend
              service: { name: fumehood, port: { name: http } }
          - path: /.well-known/oauth-protected-resource
            pathType: ImplementationSpecific
            backend: *backend
          - path: /.well-known/oauth-protected-resource/mcp
            pathType: ImplementationSpecific
            backend: *backend
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fumehood
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: fumehood }
  policyTypes: [Ingress, Egress]
  ingress:
    - from: # give this label to the namespaces of your ingress controller and Prometheus
        - namespaceSelector:
            matchLabels: { fumehood-client: "true" }
      ports:
        - { port: http }
  egress: # only to fetch the identity provider's keys; workers have no network at all
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
    - ports: # add a `to` with the provider's addresses, if they are fixed
        - { port: 443 }

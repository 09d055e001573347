# kubectl apply -k deploy. docs/deployment.md lists what to change first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fumehood
labels:
  - pairs: { app.kubernetes.io/name: fumehood }
resources:
  - kubernetes/namespace.yaml
  - kubernetes/deployment.yaml
  - kubernetes/files.yaml
  - kubernetes/network.yaml
  - kubernetes/scaling.yaml
images:
  - name: fumehood
    newName: registry.example.com/fumehood
    newTag: 0.1.0
configMapGenerator: # its name ends in a hash, so a changed policy rolls the pods
  - name: fumehood-policy
    files: [policy.toml]

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - volume.yaml
# The generated name changes with the file, so an edit restarts the pipeline.
configMapGenerator:
  - name: cdcsink-pipeline
    files: [pipeline.yaml]
images:
  - name: cdcsink
    newName: cdcsink # the name under which you pushed the image
    newTag: 0.1.0

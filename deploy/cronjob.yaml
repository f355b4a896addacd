# A nightly check, whose Job fails when something has drifted. It needs the roles in rbac.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: fieldmend
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fieldmend-audit
  namespace: fieldmend
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fieldmend-audit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: fieldmend-audit
subjects:
  - kind: ServiceAccount
    name: fieldmend-audit
    namespace: fieldmend
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: fieldmend-audit
  namespace: fieldmend
spec:
  schedule: '17 5 * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A finding is a result: trying again would only repeat it.
      backoffLimit: 0
      activeDeadlineSeconds: 1800
      template:
        spec:
          serviceAccountName: fieldmend-audit
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: fieldmend
              # No image is published: build deploy/Dockerfile and name yours here.
              image: registry.example.com/fieldmend:0.1.0
              args: [diff, --all-namespaces]
              resources:
                requests:
                  cpu: 100m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]

# Roles for fieldmend. This file binds none of them; docs/clusters.md says which to choose.

# For `inventory`, `diff` and `scan`. It cannot write, but whoever holds it can read every Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldmend-audit
rules:
  - apiGroups: ['*']
    resources: ['*']
    verbs: [list]
  # To tell a mistyped namespace from an empty one. `get` on everything would also grant pods/exec and nodes/proxy.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get]
  # To find entries at a version that a CRD no longer has.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # Argo CD's settings, which say how it tracks objects and what it ignores.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [argocd-cm]
    verbs: [get]
---
# For `scan --exclude-type secrets`. A wildcard cannot leave a type out, so this names the groups:
# add those of your own CRDs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldmend-audit-no-secrets
rules:
  - apiGroups: ['']
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [list]
  - apiGroups:
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apps
      - autoscaling
      - batch
      - certificates.k8s.io
      - coordination.k8s.io
      - discovery.k8s.io
      - flowcontrol.apiserver.k8s.io
      - networking.k8s.io
      - node.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - resource.k8s.io
      - scheduling.k8s.io
      - storage.k8s.io
      - argoproj.io
      - helm.toolkit.fluxcd.io
      - image.toolkit.fluxcd.io
      - kustomize.toolkit.fluxcd.io
      - notification.toolkit.fluxcd.io
      - source.toolkit.fluxcd.io
    resources: ['*']
    verbs: [list]
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [argocd-cm]
    verbs: [get]
---
# For every command. RBAC cannot confine a patch to managedFields, so grant this as you would admin rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldmend-migrate
rules:
  - apiGroups: ['*']
    resources: ['*']
    verbs: [get, list, patch]
---
# In addition, for `check` of a deploy that has new objects. fieldmend creates none, but a dry run needs the same right.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldmend-check
rules:
  - apiGroups: ['*']
    resources: ['*']
    verbs: [create]
---
# In addition, to migrate roles and bindings that grant more than their migrator holds. The write itself is
# exempt from the server's escalation check, but the dry run that forecasts the next reconcile is not.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fieldmend-migrate-rbac
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [bind, escalate]
---
# Runs keep their journals here if the config file has `journals: { namespace: fieldmend-journals }`.
# Put nothing else in it: whoever may create a Secret in a namespace can get a token for its service accounts.
apiVersion: v1
kind: Namespace
metadata:
  name: fieldmend-journals
---
# For `history` and `verify`, and for forecasts that know what other runs have left pending.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fieldmend-journal-reader
  namespace: fieldmend-journals
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list]
---
# For `migrate`, `fix` and `undo`, beside fieldmend-migrate. fieldmend never deletes a journal.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fieldmend-journal-writer
  namespace: fieldmend-journals
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, create, patch]

name: blocked-and-dirty
why: One run clears the conflict and the leftover, and the pods roll once. The hand edit stays.
setup:
- {as: kubectl-client-side-apply, clientSideApply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: blocked-and-dirty, namespace: cases}, spec: {selector: {matchLabels: {app: blocked-and-dirty}}, template: {metadata: {labels: {app: blocked-and-dirty}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}, {name: OLD, value: '1'}]}]}}, replicas: 2}}}
- {as: helm, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: blocked-and-dirty, namespace: cases}, spec: {selector: {matchLabels: {app: blocked-and-dirty}}, template: {metadata: {labels: {app: blocked-and-dirty}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}]}]}}, replicas: 2}}}
- {as: kubectl, patch: {spec: {replicas: 5}}, subresource: scale}
- {as: kubectl-set, strategicPatch: {spec: {template: {spec: {containers: [{name: web, env: [{name: DEBUG, value: '1'}]}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: blocked-and-dirty, namespace: cases}, spec: {selector: {matchLabels: {app: blocked-and-dirty}}, template: {metadata: {labels: {app: blocked-and-dirty}}, spec: {containers: [{name: web, image: 'nginx:1.28', env: [{name: KEEP, value: '1'}]}]}}, replicas: 2}}
unforced: true
gone: ['.spec.template.spec.containers[web].env[OLD]']
becomes: {'.spec.template.spec.containers[web].image': 'nginx:1.28', .spec.replicas: 2}
ownsNothing: [kubectl-client-side-apply]
---
name: terraform-never-prunes
why: So the field is deleted now.
setup:
- {as: Terraform, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: terraform-never-prunes, namespace: cases}, spec: {selector: {matchLabels: {app: terraform-never-prunes}}, template: {metadata: {labels: {app: terraform-never-prunes}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}]}]}}}}}
- {as: kubectl-patch, patch: {spec: {template: {spec: {hostname: old}}}}}
flags: [--take-edits]
atOnce: true
gone: [.spec.template.spec.hostname]
---
name: plain-kubectl-leftovers
why: A client-side deployer. One leftover goes, and the other returns to its default.
setup:
- {as: kubectl-create, create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: plain-kubectl-leftovers, namespace: cases}, spec: {selector: {matchLabels: {app: plain-kubectl-leftovers}}, template: {metadata: {labels: {app: plain-kubectl-leftovers}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}, {name: OLD, value: '1'}]}], terminationGracePeriodSeconds: 1}}}}}
- {as: kubectl-client-side-apply, clientSideSync: {apiVersion: apps/v1, kind: Deployment, metadata: {name: plain-kubectl-leftovers, namespace: cases}, spec: {selector: {matchLabels: {app: plain-kubectl-leftovers}}, template: {metadata: {labels: {app: plain-kubectl-leftovers}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}]}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: plain-kubectl-leftovers, namespace: cases}, spec: {selector: {matchLabels: {app: plain-kubectl-leftovers}}, template: {metadata: {labels: {app: plain-kubectl-leftovers}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}]}]}}}}
by: kubectl-client-side-apply
atOnce: true
gone: ['.spec.template.spec.containers[web].env[OLD]']
becomes: {.spec.template.spec.terminationGracePeriodSeconds: 30}
---
name: helm-under-another-name
why: A program that embeds Helm wrote under its own name. All of its entry goes, or the next change conflicts again.
setup:
- {as: labtool-linux-amd64, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-under-another-name, namespace: cases, labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: cases}}, spec: {selector: {matchLabels: {app: helm-under-another-name}}, template: {metadata: {labels: {app: helm-under-another-name}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}, {name: OLD, value: '1'}]}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-under-another-name, namespace: cases, labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: cases}}, spec: {selector: {matchLabels: {app: helm-under-another-name}}, template: {metadata: {labels: {app: helm-under-another-name}}, spec: {containers: [{name: web, image: 'nginx:1.28', env: [{name: KEEP, value: '1'}]}]}}}}
by: helm
flags: [--to, helm]
unforced: true
gone: ['.spec.template.spec.containers[web].env[OLD]']
becomes: {'.spec.template.spec.containers[web].image': 'nginx:1.28'}
ownsNothing: [labtool-linux-amd64]
---
name: dropped-on-purpose
why: The last manifest declared the allow-list and the next does not. No guard holds it.
setup:
- {as: helm, create: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: dropped-on-purpose, namespace: cases, annotations: {nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8, team: shop}}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}}
- {as: argocd-controller, apply: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: dropped-on-purpose, namespace: cases, annotations: {nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8, team: shop}}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}}
git: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: dropped-on-purpose, namespace: cases, annotations: {team: shop}}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
gone: [.metadata.annotations.nginx.ingress.kubernetes.io/whitelist-source-range]
---
name: inferred-needs-consent
why: With no manifest and no --to, nothing is written for an inferred deployer.
setup:
- {as: kubectl-client-side-apply, clientSideApply: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: inferred-needs-consent, namespace: cases}, spec: {selector: {matchLabels: {app: inferred-needs-consent}}, template: {metadata: {labels: {app: inferred-needs-consent}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}, {name: THEIRS, value: '1'}]}]}}}}}
- {as: eks, apply: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: inferred-needs-consent, namespace: cases}, spec: {selector: {matchLabels: {app: inferred-needs-consent}}, template: {metadata: {labels: {app: inferred-needs-consent}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}]}]}}}}}
noSource: true
atOnce: true
untouched: true
---
name: key-in-an-atomic-map
why: No entry records one key of a nodeSelector, and a client-side apply never deletes it.
setup:
- {as: kubectl-client-side-apply, clientSideApply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: key-in-an-atomic-map, namespace: cases}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {nodeSelector: {os: linux}, containers: [{name: web, image: 'nginx:1.27', env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}}}}}
- {as: kubectl-patch, patch: {spec: {template: {spec: {nodeSelector: {pool: old}}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: key-in-an-atomic-map, namespace: cases}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {nodeSelector: {os: linux}, containers: [{name: web, image: 'nginx:1.27', env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}}}}
flags: [--take-edits]
atOnce: true
gone: [.spec.template.spec.nodeSelector.pool]
owns: nodeSelector

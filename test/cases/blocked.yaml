name: image-edited
why: An image edited by hand makes the next Helm 4 upgrade conflict. The other edit is not in the way.
setup:
- {as: helm, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: image-edited, namespace: cases}, spec: {selector: {matchLabels: {app: image-edited}}, template: {metadata: {labels: {app: image-edited}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}}}}
- {as: kubectl-edit, strategicPatch: {spec: {template: {spec: {containers: [{name: web, image: 'nginx:hotfix', env: [{name: DEBUG, value: '1'}]}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: image-edited, namespace: cases}, spec: {selector: {matchLabels: {app: image-edited}}, template: {metadata: {labels: {app: image-edited}}, spec: {containers: [{name: web, image: 'nginx:1.28'}]}}}}
verdict: conflict
becomes: {'.spec.template.spec.containers[web].image': 'nginx:1.28'}
---
name: key-patched
why: A script patched a key that the chart renders. It is replaced, not deleted.
setup:
- {as: helm, apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: key-patched, namespace: cases}, data: {settings: chart, other: '1'}}}
- {as: kubectl-patch, patch: {data: {settings: tuned}}}
verdict: conflict
becomes: {.data.settings: chart}
---
name: scaled-then-upgraded
why: '`kubectl scale` owns replicas through a subresource, and the chart declares them.'
setup:
- {as: helm, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: scaled-then-upgraded, namespace: cases}, spec: {selector: {matchLabels: {app: scaled-then-upgraded}}, template: {metadata: {labels: {app: scaled-then-upgraded}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}, replicas: 2}}}
- {as: kubectl, patch: {spec: {replicas: 5}}, subresource: scale}
verdict: conflict
becomes: {.spec.replicas: 2}
---
name: chart-fights-autoscaler
why: A takeover would scale the workload down, and the conflict would return. The chart must drop replicas.
setup:
- {as: helm, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: chart-fights-autoscaler, namespace: cases}, spec: {selector: {matchLabels: {app: chart-fights-autoscaler}}, template: {metadata: {labels: {app: chart-fights-autoscaler}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}, replicas: 1}}}
- {as: kube-controller-manager, patch: {spec: {replicas: 5}}, subresource: scale}
verdict: conflict
adviceOnly: true
---
name: chart-fights-controller
why: A live controller tightens a webhook that the chart ships loose.
setup:
- {as: helm, apply: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: chart-fights-controller}, webhooks: [{name: check.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: 'https://127.0.0.1:1/never'}, failurePolicy: Ignore}]}}
- {as: mesh-controller, strategicPatch: {webhooks: [{name: check.example.com, failurePolicy: Fail}]}}
verdict: conflict
adviceOnly: true
---
name: strategy-recreate
why: Git moves to Recreate. The default rollingUpdate, which nobody owns, makes every apply invalid.
setup:
- {as: argocd-controller, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: strategy-recreate, namespace: cases}, spec: {selector: {matchLabels: {app: strategy-recreate}}, template: {metadata: {labels: {app: strategy-recreate}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: strategy-recreate, namespace: cases}, spec: {selector: {matchLabels: {app: strategy-recreate}}, template: {metadata: {labels: {app: strategy-recreate}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}, strategy: {type: Recreate}}}
verdict: refused
gone: [.spec.strategy.rollingUpdate]
becomes: {.spec.strategy.type: Recreate}
---
name: only-port-edited
why: A port renumbered in a UI has the name of Git's port, so every sync is invalid.
setup:
- {as: argocd-controller, apply: {apiVersion: v1, kind: Service, metadata: {name: only-port-edited, namespace: cases}, spec: {selector: {app: web}, ports: [{name: http, port: 80, protocol: TCP, targetPort: 8080}]}}}
- {as: argocd-server, patch: {spec: {ports: [{name: http, port: 83, protocol: TCP, targetPort: 8080}]}}}
verdict: refused
becomes: {'.spec.ports[http].port': 80}
---
name: half-owned-sidecar
why: An unknown tool holds a container and Flux its image. Git drops it, and what would remain is invalid.
setup:
- {as: kustomize-controller, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: half-owned-sidecar, namespace: cases}, spec: {selector: {matchLabels: {app: half-owned-sidecar}}, template: {metadata: {labels: {app: half-owned-sidecar}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}}}}
- {as: legacy-deployer, strategicPatch: {spec: {template: {spec: {containers: [{name: side, image: 'side:1'}]}}}}}
- {as: kustomize-controller, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: half-owned-sidecar, namespace: cases}, spec: {selector: {matchLabels: {app: half-owned-sidecar}}, template: {metadata: {labels: {app: half-owned-sidecar}}, spec: {containers: [{name: web, image: 'nginx:1.27'}, {name: side, image: 'side:2'}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: half-owned-sidecar, namespace: cases}, spec: {selector: {matchLabels: {app: half-owned-sidecar}}, template: {metadata: {labels: {app: half-owned-sidecar}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}}}
verdict: refused
gone: ['.spec.template.spec.containers[side]']
---
name: edited-probe-dropped
why: Git drops a probe whose path was edited by hand, and the path alone is invalid.
setup:
- {as: argocd-controller, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: edited-probe-dropped, namespace: cases}, spec: {selector: {matchLabels: {app: edited-probe-dropped}}, template: {metadata: {labels: {app: edited-probe-dropped}}, spec: {containers: [{name: web, image: 'nginx:1.27', livenessProbe: {httpGet: {path: /a, port: 80}}}]}}}}}
- {as: kubectl-edit, strategicPatch: {spec: {template: {spec: {containers: [{name: web, livenessProbe: {httpGet: {path: /b}}}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: edited-probe-dropped, namespace: cases}, spec: {selector: {matchLabels: {app: edited-probe-dropped}}, template: {metadata: {labels: {app: edited-probe-dropped}}, spec: {containers: [{name: web, image: 'nginx:1.27'}]}}}}
verdict: refused
gone: ['.spec.template.spec.containers[web].livenessProbe']
---
name: deletion-will-not-prune
why: This commit deletes GONE, and it would stay. OLD is an older leftover, and not this commit's business.
setup:
- {as: kubectl-client-side-apply, clientSideApply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: deletion-will-not-prune, namespace: cases}, spec: {selector: {matchLabels: {app: deletion-will-not-prune}}, template: {metadata: {labels: {app: deletion-will-not-prune}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}, {name: GONE, value: '1'}, {name: OLD, value: '1'}]}]}}}}}
- {as: argocd-controller, apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: deletion-will-not-prune, namespace: cases}, spec: {selector: {matchLabels: {app: deletion-will-not-prune}}, template: {metadata: {labels: {app: deletion-will-not-prune}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}, {name: GONE, value: '1'}]}]}}}}}
git: {apiVersion: apps/v1, kind: Deployment, metadata: {name: deletion-will-not-prune, namespace: cases}, spec: {selector: {matchLabels: {app: deletion-will-not-prune}}, template: {metadata: {labels: {app: deletion-will-not-prune}}, spec: {containers: [{name: web, image: 'nginx:1.27', env: [{name: KEEP, value: '1'}]}]}}}}
verdict: stuck
gone: ['.spec.template.spec.containers[web].env[GONE]']
---
name: string-data-key
why: A key dropped from stringData stays in data, where nobody owns it.
setup:
- {as: argocd-controller, apply: {apiVersion: v1, kind: Secret, metadata: {name: string-data-key, namespace: cases}, stringData: {user: canary-user, old: canary-old}}}
git: {apiVersion: v1, kind: Secret, metadata: {name: string-data-key, namespace: cases}, stringData: {user: canary-user}}
verdict: stuck
gone: [.data.old]
---
name: nothing-in-the-way
why: An ordinary change, beside an edit and a live manager's label, passes.
setup:
- {as: helm, apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: nothing-in-the-way, namespace: cases}, data: {a: '1', b: '1'}}}
- {as: kubectl-edit, patch: {data: {c: '1'}}}
- {as: shop-operator, patch: {metadata: {labels: {seen: 'yes'}}}}
git: {apiVersion: v1, kind: ConfigMap, metadata: {name: nothing-in-the-way, namespace: cases}, data: {a: '2'}}
verdict: passes
gone: [.data.b]
becomes: {.data.a: '2'}
---
name: list-dropped-whole
why: Git drops a list whose item holds a field that Git never declared. With only the item gone, the list would be null.
setup:
- {as: helm, create: {apiVersion: cases.example.com/v1, kind: Widget, metadata: {name: list-dropped-whole, namespace: cases}, spec: {size: 1, parts: [{name: a, weight: 1}]}}}
- {as: kustomize-controller, apply: {apiVersion: cases.example.com/v1, kind: Widget, metadata: {name: list-dropped-whole, namespace: cases}, spec: {size: 1, parts: [{name: a}]}}}
git: {apiVersion: cases.example.com/v1, kind: Widget, metadata: {name: list-dropped-whole, namespace: cases}, spec: {size: 1}}
verdict: stuck
gone: [.spec.parts]
---
name: list-emptied
why: Git empties a list, which claims nothing. The list must go with its item, or it would be null.
setup:
- {as: helm, create: {apiVersion: cases.example.com/v1, kind: Widget, metadata: {name: list-emptied, namespace: cases}, spec: {size: 1, parts: [{name: a}]}}}
- {as: kustomize-controller, apply: {apiVersion: cases.example.com/v1, kind: Widget, metadata: {name: list-emptied, namespace: cases}, spec: {size: 1, parts: [{name: a}]}}}
git: {apiVersion: cases.example.com/v1, kind: Widget, metadata: {name: list-emptied, namespace: cases}, spec: {size: 1, parts: []}}
verdict: stuck
gone: [.spec.parts]

#!/usr/bin/env bash
# The runs that are too long for every commit. One that fails does not stop the others.
status=0
vitest run --project installs || status=1
FIELDMEND_TEST_SEEDS=1-1000 vitest run --project old-servers --project e2e old-servers differential || status=1
FIELDMEND_TEST_SEEDS=1-500 vitest run --project compat deploys || status=1
FIELDMEND_TEST_SEEDS=1-100 FIELDMEND_TEST_DEPLOYERS=argocd,argocd-server-side vitest run --project compat deploys || status=1
exit $status

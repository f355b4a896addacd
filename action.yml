name: fieldmend check
description: Tell whether a deploy will fail, and what it will delete or overwrite, before it is merged.
branding:
  icon: check-circle
  color: blue

inputs:
  command:
    description: check, to gate the deploy, or diff, to show what is live and not in the manifests.
    default: check
  repo:
    description: Git checkouts to render the apps of Flux and Argo CD from, one a line. The job needs flux, or argocd and its login.
  branch:
    description: The branch that the checkouts stand for, if the apps follow several. For a pull request, its base.
  manifests:
    description: In place of repo, files or folders of rendered manifests, one a line.
  deploy-command:
    description: In place of manifests, a helm install, helm upgrade or kubectl apply. It is run only as a dry run, with no shell.
  namespace:
    description: The namespace of manifests that name none.
  to:
    description: The manager that will apply them, such as helm. By default, whatever deploys each object now.
  allow-delete:
    description: For check, the objects whose deletion is meant, as TYPE/[NAMESPACE/]NAME, one a line.
  context:
    description: The kubeconfig's context. The kubeconfig is $KUBECONFIG, and its user needs the rights to patch and create, for dry runs.
  args:
    description: More arguments for fieldmend, one a line, such as --config=fieldmend.yaml.

runs:
  using: composite
  steps:
    # With the Node that the job already has, which must be 20.19 or newer.
    - name: Build fieldmend
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build
    - name: Check the manifests
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/action.js"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_MANIFESTS: ${{ inputs.manifests }}
        INPUT_DEPLOY_COMMAND: ${{ inputs.deploy-command }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_TO: ${{ inputs.to }}
        INPUT_ALLOW_DELETE: ${{ inputs.allow-delete }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_ARGS: ${{ inputs.args }}

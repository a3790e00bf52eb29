# Deploys the guard to every cluster that the GitRepo targets. In your git repository, save this as
# holdfast-guard/fleet.yaml, and copy the chart to holdfast-guard/chart.
defaultNamespace: holdfast-guard
# Otherwise an agent that uninstalls everything could remove the guard first.
keepResources: true
helm:
  chart: ./chart
  releaseName: holdfast-guard
  # Helm waits this long for the Job that registers the guard, or removes it.
  timeoutSeconds: 600
  values:
    mode: guard
    publicUrl: https://holdfast.example.com
    image:
      repository: registry.example.com/holdfast

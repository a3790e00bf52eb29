retentionDays: 7
tolerations: []
global:
  cattle:
    systemDefaultRegistry: ""

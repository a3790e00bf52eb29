# Example alerts for Holdfast. docs/reference/monitoring.md describes the metrics.
groups:
  - name: holdfast
    rules:
      - alert: HoldfastGateNotActing
        # Only the gate that holds the Lease gives this metric.
        expr: absent(holdfast_holds)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No gate is acting, so Fleet's deletions and upgrades are stopped, routine ones too.

      - alert: HoldfastDataLossWaiting
        expr: sum(holdfast_holds{risk="data-loss", state="waiting"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} held changes would destroy data, and wait for a decision."

      - alert: HoldfastHoldForgotten
        expr: max(holdfast_oldest_hold_age_seconds) > 4 * 3600
        labels:
          severity: warning
        annotations:
          summary: "A hold has waited {{ $value | humanizeDuration }} for a decision."

      - alert: HoldfastRolloutHalted
        expr: sum(holdfast_holds{state="halted"}) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} changes wait behind a wave that has failed. Promote or stop the rollout."

      - alert: HoldfastNewDrift
        # Every dashboard counts the same edits, so take the most and not the sum.
        expr: max(sum by (instance) (increase(holdfast_new_drift_total[15m]))) > 0
        labels:
          severity: warning
        annotations:
          summary: Something that Fleet deployed was changed outside git. Revert it, take it into git or accept it.

      - alert: HoldfastNotificationsUnsent
        expr: max by (receiver) (holdfast_notifications_unsent) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "A message has not reached the {{ $labels.receiver }} receiver."

      - alert: HoldfastReportingFailing
        expr: sum by (step) (increase(holdfast_reporting_failures_total[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The gate keeps failing at the {{ $labels.step }}. Its log says why."

      - alert: HoldfastWebhookFailing
        expr: sum by (job) (rate(holdfast_admission_duration_seconds_count{answer="failed"}[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} refuses requests because it cannot check them."

      - alert: HoldfastWebhookSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(holdfast_admission_duration_seconds_bucket[5m]))) > 2.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} takes {{ $value | humanizeDuration }} to answer the API server."

      - alert: HoldfastDashboardErrors
        expr: sum(rate(holdfast_http_requests_total{status=~"5.."}[5m])) / sum(rate(holdfast_http_requests_total[5m])) > 0.05
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the dashboard's requests fail."

# Alert rules for Prometheus. docs/operations.md says what to do about each, and how to scrape the server.
groups:
  - name: cdc-stream
    rules:
      - alert: CdcStreamDown
        expr: up{job="cdc-stream"} == 0 or absent(up{job="cdc-stream"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "cdc-stream {{ $labels.instance }} cannot be scraped, so its jobs may be standing still."

      - alert: CdcStreamJobStopped
        expr: cdc_stream_job_error{code!="MANUAL_PAUSE_ERR"} and on (instance, job_id) cdc_stream_job_health{health="paused"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Job {{ $labels.job_name }} was paused by {{ $labels.code }}. The status page has the cause and the fix."

      - alert: CdcStreamTargetMayDiffer
        expr: cdc_stream_job_warnings > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The target of job {{ $labels.job_name }} may differ from its source. The status page says how."

      - alert: CdcStreamJobRetrying
        expr: cdc_stream_job_health{health="retrying"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.job_name }} has been failing and trying again for 5 minutes."

      - alert: CdcStreamJobLagging
        expr: cdc_stream_job_health{health="lagging"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.job_name }} has been further behind than its max_lag for 10 minutes."

      - alert: CdcStreamJobLeftPaused
        expr: cdc_stream_job_error{code="MANUAL_PAUSE_ERR"}
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.job_name }} was paused an hour ago. WAL piles up meanwhile, and a binlog expires."

      - alert: CdcStreamWalPilesUp
        expr: cdc_stream_job_held_log_bytes > 10 * 2^30
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The source of job {{ $labels.job_name }} keeps {{ $value | humanize1024 }}B of WAL for it."

      - alert: CdcStreamDiskNearlyFull
        expr: cdc_stream_data_folder_free_bytes < 2 * 2^30
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The data folder of {{ $labels.instance }} has {{ $value | humanize1024 }}B left."

      - alert: CdcStreamCertificateExpires
        expr: cdc_stream_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within 14 days."

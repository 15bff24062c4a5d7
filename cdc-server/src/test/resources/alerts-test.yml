rule_files: [../../../../docs/alerts.yml]
tests:
  - name: healthy
    interval: 1m
    input_series:
      - {series: 'up{job="cdc-stream"}', values: 1+0x70}
      - {series: 'cdc_stream_job_health{job_id="1",health="ok"}', values: 1+0x70}
      - {series: 'cdc_stream_job_health{job_id="1",health="paused"}', values: 0+0x70}
      - {series: 'cdc_stream_job_health{job_id="1",health="retrying"}', values: 0+0x70}
      - {series: 'cdc_stream_job_health{job_id="1",health="lagging"}', values: 0+0x70}
      - {series: 'cdc_stream_job_warnings', values: 0+0x70}
      - {series: 'cdc_stream_job_held_log_bytes', values: 1000000+0x70}
      - {series: 'cdc_stream_data_folder_free_bytes', values: 9000000000+0x70}
      - {series: 'cdc_stream_certificate_expiry_timestamp_seconds', values: 9000000+0x70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples: []

  - name: down
    interval: 1m
    input_series:
      - {series: 'up{job="cdc-stream"}', values: 0+0x70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="CdcStreamDown"}', value: 1}

  - name: never scraped
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1+0x70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="CdcStreamDown"}', value: 1}

  - name: one job stopped, one retrying, one paused by hand
    interval: 1m
    input_series:
      - {series: 'up{job="cdc-stream"}', values: 1+0x70}
      - {series: 'cdc_stream_job_health{job_id="1",health="paused"}', values: 1+0x70}
      - {series: 'cdc_stream_job_error{job_id="1",code="CANNOT_RESUME_ERR"}', values: 1+0x70}
      - {series: 'cdc_stream_job_health{job_id="2",health="paused"}', values: 0+0x70}
      - {series: 'cdc_stream_job_health{job_id="2",health="retrying"}', values: 1+0x70}
      - {series: 'cdc_stream_job_error{job_id="2",code="GET_REMOTE_DATA_ERROR"}', values: 1+0x70}
      - {series: 'cdc_stream_job_health{job_id="3",health="paused"}', values: 1+0x70}
      - {series: 'cdc_stream_job_error{job_id="3",code="MANUAL_PAUSE_ERR"}', values: 1+0x70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="CdcStreamJobStopped"}', value: 1}
          - {labels: '{alertname="CdcStreamJobRetrying"}', value: 1}
          - {labels: '{alertname="CdcStreamJobLeftPaused"}', value: 1}

  - name: past each threshold
    interval: 1m
    input_series:
      - {series: 'up{job="cdc-stream"}', values: 1+0x70}
      - {series: 'cdc_stream_job_health{job_id="1",health="lagging"}', values: 1+0x70}
      - {series: 'cdc_stream_job_warnings', values: 1+0x70}
      - {series: 'cdc_stream_job_held_log_bytes', values: 11000000000+0x70}
      - {series: 'cdc_stream_data_folder_free_bytes', values: 1000000000+0x70}
      - {series: 'cdc_stream_certificate_expiry_timestamp_seconds', values: 86400+0x70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="CdcStreamJobLagging"}', value: 1}
          - {labels: '{alertname="CdcStreamTargetMayDiffer"}', value: 1}
          - {labels: '{alertname="CdcStreamWalPilesUp"}', value: 1}
          - {labels: '{alertname="CdcStreamDiskNearlyFull"}', value: 1}
          - {labels: '{alertname="CdcStreamCertificateExpires"}', value: 1}

# Prometheus alert rules for the gauges of cebatch health --prometheus.
groups:
  - name: cebatch
    rules:
      - alert: CebatchHealthIsStale
        expr: time() - cebatch_health_timestamp_seconds > 1800 or absent(cebatch_health_timestamp_seconds)
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "cebatch health has not run for half an hour"}
      - alert: CebatchSchedulerDown
        expr: cebatch_scheduler_up == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "The scheduler {{ $labels.backend }} does not answer"}
      - alert: CebatchSiteFileWrong
        expr: cebatch_site_file_valid == 0
        for: 0m
        labels: {severity: critical}
        annotations: {summary: "The site file is wrong"}
      - alert: CebatchBansUnreadable
        expr: cebatch_check_status{check="admission"} > 0
        for: 0m
        labels: {severity: critical}
        annotations: {summary: "The bans or drains cannot be read, so no job is taken"}
      - alert: CebatchSpoolFilling
        expr: cebatch_check_status{check="spool"} == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A directory of cebatch is running out of room"}
      - alert: CebatchSpoolFull
        expr: cebatch_check_status{check="spool"} == 2
        for: 0m
        labels: {severity: critical}
        annotations: {summary: "A directory of cebatch is full or out of reach"}
      - alert: CebatchCronLate
        expr: cebatch_check_status{check="cron"} > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A periodic command of cebatch has stopped running"}
      - alert: CebatchRecordsUnreadable
        expr: cebatch_check_status{check=~"jobs|history"} > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Some jobs, or the history, cannot be read"}
      - alert: CebatchLongWait
        expr: cebatch_check_status{check="wait"} > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "A job has been pending for too long"}
      - alert: CebatchManyFailures
        expr: cebatch_check_status{check="failures"} > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Most recent jobs have failed"}
      - alert: CebatchManyRefusals
        expr: cebatch_check_status{check="refusals"} > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Many submissions are being refused"}
      - alert: CebatchNodeFailsJobs
        expr: cebatch_failing_node_ratio > 0.5
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The node {{ $labels.host }} fails most of its jobs"}

# Do not edit. Written by scripts/generate from deploy/prometheus/alertmanager.yaml
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata:
  name: evenhand
spec:
  route:
    receiver: slack
    groupBy:
    - alertname
    - grader
    groupWait: 1m
    groupInterval: 10m
    repeatInterval: 24h
    routes:
    - matchers:
      - name: alertname
        value: EvenhandHeartbeat
      receiver: heartbeat
      groupWait: 0s
      groupInterval: 1m
      repeatInterval: 1m
    - matchers:
      - name: severity
        value: critical
      receiver: pagerduty
      groupBy:
      - alertname
      - grader
      - by
      - group
      - probe
      - job
      - queue
      - model
      groupWait: 30s
      groupInterval: 5m
      repeatInterval: 4h
      continue: true
    - matchers:
      - name: severity
        value: critical|warning
        matchType: =~
      receiver: webhook
      continue: true
    - matchers:
      - name: severity
        value: critical|warning
        matchType: =~
      receiver: slack
  inhibitRules:
  - sourceMatch:
    - name: alertname
      value: EvenhandGroupUnderScored
    - name: severity
      value: critical
    targetMatch:
    - name: alertname
      value: EvenhandGroupOverScored
    equal:
    - grader
    - by
  - sourceMatch:
    - name: alertname
      value: EvenhandGroupUnderScored
    - name: severity
      value: critical
    targetMatch:
    - name: alertname
      value: EvenhandGroupScoredUnevenly
    equal:
    - grader
    - by
    - group
  - sourceMatch:
    - name: alertname
      value: EvenhandResultsLate
    targetMatch:
    - name: alertname
      value: EvenhandBacklogOld
    equal:
    - queue
  - sourceMatch:
    - name: alertname
      value: EvenhandScoresCollapsed
    targetMatch:
    - name: alertname
      value: Evenhand(ScoresCompressed|ScoresDrifted|GraderIgnoresMath|EvidenceLacking)
      matchType: =~
    equal:
    - grader
  - sourceMatch:
    - name: alertname
      value: EvenhandMonitorAbsent
    targetMatch:
    - name: alertname
      value: Evenhand(MonitorNotUpdating|QueuesUnreadable|ProbeStale)
      matchType: =~
  receivers:
  - name: pagerduty
    pagerdutyConfigs:
    - routingKey:
        name: evenhand-alerting
        key: pagerduty-key
      severity: critical
      description: '{{ (index .Alerts 0).Annotations.summary }}'
      details:
      - key: what
        value: |-
          {{ range .Alerts.Firing }}{{ .Annotations.description }}
          {{ end }}
      - key: incident
        value: |-
          {{ range .Alerts.Firing }}{{ .Annotations.incident_url }}
          {{ end }}
      - key: runbook
        value: '{{ .CommonAnnotations.runbook_url }}'
  - name: slack
    slackConfigs:
    - apiURL:
        name: evenhand-alerting
        key: slack-url
      sendResolved: true
      title: '[{{ .Status }}] {{ .CommonLabels.alertname }}'
      fallback: '[{{ .Status }}] {{ .CommonLabels.alertname }}'
      text: '{{ range .Alerts }}{{ if eq .Status "resolved" }}Resolved: {{ end }}{{ .Annotations.description
        | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" }}{{ with .Annotations.incident_url }} Incident:
        {{ . }}{{ end }}{{ "\n" }}{{ end }}Runbook: {{ .CommonAnnotations.runbook_url }}'
  - name: webhook
    webhookConfigs:
    - urlSecret:
        name: evenhand-alerting
        key: webhook-url
      sendResolved: true
  - name: heartbeat
    webhookConfigs:
    - urlSecret:
        name: evenhand-alerting
        key: heartbeat-url
      sendResolved: false

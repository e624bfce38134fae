# `critical` is a page and `warning` a ticket. Slack and the webhook get both.
# `scripts/generate` makes the Kubernetes AlertmanagerConfig from this file.
route:
  receiver: slack
  group_by: [alertname, grader]
  group_wait: 1m
  group_interval: 10m
  repeat_interval: 24h
  routes:
    - matchers: ['alertname="EvenhandHeartbeat"']
      receiver: heartbeat
      group_wait: 0s
      group_interval: 1m
      repeat_interval: 1m
    - matchers: ['severity="critical"']
      receiver: pagerduty
      # Alerts that are grouped share one incident in PagerDuty, and only the first calls anyone.
      group_by: [alertname, grader, by, group, probe, job, queue, model]
      group_wait: 30s
      group_interval: 5m
      repeat_interval: 4h
      continue: true
    - matchers: ['severity=~"critical|warning"']
      receiver: webhook
      continue: true
    - matchers: ['severity=~"critical|warning"']
      receiver: slack

inhibit_rules:
  # Each group is compared with everyone else, so one scored low makes the others look high.
  - source_matchers: ['alertname="EvenhandGroupUnderScored"', 'severity="critical"']
    target_matchers: ['alertname="EvenhandGroupOverScored"']
    equal: [grader, by]
  # A ticket adds nothing to a page about the same thing.
  - source_matchers: ['alertname="EvenhandGroupUnderScored"', 'severity="critical"']
    target_matchers: ['alertname="EvenhandGroupScoredUnevenly"']
    equal: [grader, by, group]
  - source_matchers: ['alertname="EvenhandResultsLate"']
    target_matchers: ['alertname="EvenhandBacklogOld"']
    equal: [queue]
  # A grader that gives out one score is also compressed, and blind to the math.
  - source_matchers: ['alertname="EvenhandScoresCollapsed"']
    target_matchers:
      - 'alertname=~"Evenhand(ScoresCompressed|ScoresDrifted|GraderIgnoresMath|EvidenceLacking)"'
    equal: [grader]
  - source_matchers: ['alertname="EvenhandMonitorAbsent"']
    target_matchers: ['alertname=~"Evenhand(MonitorNotUpdating|QueuesUnreadable|ProbeStale)"']

receivers:
  - name: pagerduty
    pagerduty_configs:
      - routing_key_file: /etc/alertmanager/secrets/pagerduty-key
        severity: critical
        description: "{{ (index .Alerts 0).Annotations.summary }}"
        details:
          what: "{{ range .Alerts.Firing }}{{ .Annotations.description }}\n{{ end }}"
          incident: "{{ range .Alerts.Firing }}{{ .Annotations.incident_url }}\n{{ end }}"
          runbook: "{{ .CommonAnnotations.runbook_url }}"
  - name: slack
    slack_configs:
      - api_url_file: /etc/alertmanager/secrets/slack-url
        send_resolved: true
        title: "[{{ .Status }}] {{ .CommonLabels.alertname }}"
        fallback: "[{{ .Status }}] {{ .CommonLabels.alertname }}"
        # A group's name is a user's text, and Slack reads <...> as a link or a mention.
        text: >-
          {{ range .Alerts }}{{ if eq .Status "resolved" }}Resolved: {{ end }}{{
          .Annotations.description | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;"
          }}{{ with .Annotations.incident_url }} Incident: {{ . }}{{ end
          }}{{ "\n" }}{{ end }}Runbook: {{ .CommonAnnotations.runbook_url }}
  # These two send nothing until they have an address, which `deploy/credentials.py` gives them.
  # With an Alertmanager of your own, add `webhook_configs` here.
  - name: webhook
  - name: heartbeat

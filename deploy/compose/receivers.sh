#!/bin/sh
# Prints Alertmanager's configuration, in which only the receivers that have a secret send.
# Usage: receivers.sh CONFIGURATION SECRETS_FOLDER
set -eu
edits=

for secret in pagerduty-key slack-url; do
    [ -s "$2/$secret" ] || edits="$edits
/^    ${secret%-*}_configs:/,/^  [-#]/{/^    /d;}"
done

for name in webhook heartbeat; do
    [ $name = webhook ] && resolved=true || resolved=false
    [ ! -s "$2/$name-url" ] || edits="$edits
/^  - name: $name\$/a\\
\\    webhook_configs: [{url_file: '$2/$name-url', send_resolved: $resolved}]"
done

sed -e "$edits" "$1"

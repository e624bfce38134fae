"""What is published, as the monitor's page and the term's report."""

"""From a finding to its explanation, its record and its repair."""

"""The monitor's subscriptions, routes and periodic jobs, which join its layers."""

"""What the services share: contracts, ports, the two backends, settings and telemetry."""

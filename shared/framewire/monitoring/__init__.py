"""What a running worker or feeder tells Prometheus and its probes."""

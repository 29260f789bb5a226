"""The stages as Kafka workers, and the ways in and out."""

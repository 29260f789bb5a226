pytest_plugins = ["support.kafka_fixtures"]

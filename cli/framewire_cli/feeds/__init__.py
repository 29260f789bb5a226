"""How documents get from files, folders, feeds and standard input to the pipeline or to Kafka."""

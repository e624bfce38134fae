"""NATS JetStream: which streams exist, how to publish to them and how to consume them."""

package io.keelmq.core.internal.pull;

/** Names one queue of a topic, as the key under which pulls wait for its messages. */
record TopicQueue(String topic, int queueId) {}

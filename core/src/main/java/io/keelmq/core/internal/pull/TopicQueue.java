package io.keelmq.core.internal.pull;

record TopicQueue(String topic, int queueId) {}

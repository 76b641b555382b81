package io.keelmq.broker.internal.pull;

record QueueKey(String topic, int queueId) {}

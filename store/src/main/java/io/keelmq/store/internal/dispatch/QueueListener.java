package io.keelmq.store.internal.dispatch;

/** Is notified when a queue has new visible messages, or is deleted. Calls never overlap, and must not block. */
public interface QueueListener {
    void onVisible(String topic, int queueId);
}

package io.keelmq.store.internal.dispatch;

/** Told when a queue has more to show, or is gone. Calls never overlap, and must not block. */
public interface QueueListener {
    void onVisible(String topic, int queueId);
}

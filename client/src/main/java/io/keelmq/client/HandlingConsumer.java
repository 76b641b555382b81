package io.keelmq.client;

import io.keelmq.client.internal.consume.Allocation;
import io.keelmq.client.internal.consume.Coordinator;
import io.keelmq.client.internal.push.Workers;
import java.io.IOException;
import java.util.Set;

/** Puts a push consumer together. */
final class HandlingConsumer implements PushConsumer {

    private final Coordinator coordinator;
    private final Workers workers;

    private HandlingConsumer(Coordinator coordinator, Workers workers) {
        this.coordinator = coordinator;
        this.workers = workers;
    }

    /** Joins the group and starts the handler threads. The coordinator closes the connections if that fails. */
    static HandlingConsumer start(Coordinator coordinator, Allocation allocation, Workers workers) throws IOException {
        coordinator.start(allocation, false, workers::stop);
        workers.start();
        return new HandlingConsumer(coordinator, workers);
    }

    @Override
    public void pause() {
        coordinator.feeds().pause(true);
    }

    @Override
    public void resume() {
        coordinator.feeds().pause(false);
    }

    @Override
    public Set<QueueId> assignment() {
        return QueueId.setOf(coordinator.feeds().assignment());
    }

    @Override
    public void close() {
        coordinator.beginClose();
        if (!workers.isCurrentThread()) {
            coordinator.awaitClosed();
        }
    }
}

package io.keelmq.client;

import io.keelmq.client.internal.consume.AssignmentSource;
import io.keelmq.client.internal.consume.ConsumerCoordinator;
import io.keelmq.client.internal.push.HandlerThreads;
import java.io.IOException;
import java.util.Set;

/** Implements {@link PushConsumer}: pauses, resumes and closes the coordinator and the handler threads. */
final class DefaultPushConsumer implements PushConsumer {

    private final ConsumerCoordinator coordinator;
    private final HandlerThreads workers;

    private DefaultPushConsumer(ConsumerCoordinator coordinator, HandlerThreads workers) {
        this.coordinator = coordinator;
        this.workers = workers;
    }

    /** Joins the group and starts the handler threads. The coordinator closes the connections if that fails. */
    static DefaultPushConsumer start(
            ConsumerCoordinator coordinator, AssignmentSource assignmentSource, HandlerThreads workers)
            throws IOException {
        coordinator.start(assignmentSource, false, workers::stop);
        workers.start();
        return new DefaultPushConsumer(coordinator, workers);
    }

    @Override
    public void pause() {
        coordinator.buffers().pause(true);
    }

    @Override
    public void resume() {
        coordinator.buffers().pause(false);
    }

    @Override
    public Set<QueueId> assignment() {
        return QueueId.setOf(coordinator.buffers().assignment());
    }

    @Override
    public void close() {
        coordinator.beginClose();
        if (!workers.isCurrentThread()) {
            coordinator.awaitClosed();
        }
    }
}

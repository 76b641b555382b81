package io.keelmq.client.internal.push;

import io.keelmq.client.PushConsumer;
import io.keelmq.client.QueueId;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.connection.Failures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.consume.Coordinator;
import io.keelmq.client.internal.consume.GroupOffsets;
import io.keelmq.client.internal.consume.LocalOffsets;
import io.keelmq.client.internal.consume.Locking;
import io.keelmq.client.internal.consume.OffsetBook;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts a push consumer together. */
public final class HandlingConsumer implements PushConsumer {
    /** Beside those that run, so many of a queue may wait to be handed back or tried again. */
    private static final int MAX_FAILED_CLAIMS = 256;

    private final Coordinator coordinator;
    private final Workers workers;

    private HandlingConsumer(Coordinator coordinator, Workers workers) {
        this.coordinator = coordinator;
        this.workers = workers;
    }

    /** Takes the client over. */
    public static PushConsumer start(
            Client client, ConsumerSettings settings, Handling handling, @Nullable Path offsetFile) {
        try {
            OffsetBook book = handling.broadcast()
                    ? new LocalOffsets(offsetFile, settings.filters().keySet())
                    : new GroupOffsets(client.brokers(), settings.group());
            Locking locking =
                    handling.broadcast() ? Locking.NONE : handling.ordered() ? Locking.ORDER : Locking.HAND_OVER;
            int maxClaims = handling.ordered() ? 1 : handling.concurrency() + MAX_FAILED_CLAIMS;
            Coordinator coordinator =
                    new Coordinator(client, settings, book, new Coordinator.Mode(locking, maxClaims, true));
            NetworkThread thread = client.connections().thread();
            Retries retries = new Retries(client.brokers(), thread, coordinator.feeds(), settings.group(), handling);
            Workers workers = new Workers(coordinator.feeds(), retries, thread, handling, settings.group());
            coordinator.start(coordinator.join(settings, true, handling.broadcast()), false, workers::stop);
            workers.start();
            return new HandlingConsumer(coordinator, workers);
        } catch (IOException e) {
            client.close();
            throw Failures.forUsers(e);
        }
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
        return coordinator.feeds().assignment();
    }

    @Override
    public void close() {
        coordinator.beginClose();
        if (!workers.isCurrentThread()) {
            coordinator.awaitClosed();
        }
    }
}

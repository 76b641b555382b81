package io.keelmq.client.internal.push;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.consume.PrefetchBuffers;
import io.keelmq.client.internal.consume.QueueBuffer.Batch;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendBackRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Retries the messages that a push consumer's handler has failed on: locally, or by sending them back to the broker.
 * Their offset is not committed until the broker has accepted them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a send-back never completes exceptionally
public final class RetryHandler {
    private static final Logger LOG = LoggerFactory.getLogger(RetryHandler.class);
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final BrokerClient brokers;
    private final NetworkThread thread;
    private final PrefetchBuffers buffers;
    private final String group;
    private final int maxRetries;

    /**
     * True for ordered consumers, where the retry topic would break the order, and for broadcasting ones, which do not
     * read it.
     */
    private final boolean retriesLocally;

    public RetryHandler(
            BrokerClient brokers,
            NetworkThread thread,
            PrefetchBuffers buffers,
            String group,
            HandlerSettings handlerSettings) {
        this.brokers = brokers;
        this.thread = thread;
        this.buffers = buffers;
        this.group = group;
        maxRetries = handlerSettings.maxRetries();
        retriesLocally = handlerSettings.ordered() || handlerSettings.broadcast();
    }

    /** Handles a failed batch without blocking. Thread-safe. */
    void failed(Batch batch) {
        List<StoredMessage> messages = batch.messages();
        if (!buffers.isCurrent(batch)) {
            buffers.finish(batch);
        } else if (retriesLocally && messages.get(0).attempt() <= maxRetries) {
            retryLocally(batch, messages);
        } else {
            List<CompletableFuture<Boolean>> taken =
                    messages.stream().map(message -> sendBack(batch, message)).toList();
            CompletableFuture.allOf(taken.toArray(CompletableFuture<?>[]::new)).thenRun(() -> {
                List<StoredMessage> left = IntStream.range(0, messages.size())
                        .filter(i -> !taken.get(i).join())
                        .mapToObj(messages::get)
                        .toList();
                if (left.isEmpty()) {
                    buffers.finish(batch);
                } else {
                    retryLocally(batch, left);
                }
            });
        }
    }

    private CompletableFuture<Boolean> sendBack(Batch batch, StoredMessage message) {
        boolean last = message.attempt() > maxRetries;
        Frame request = new SendBackRequest(
                        group, message.position(), last ? SendBackRequest.DEAD_LETTER : 0, maxRetries)
                .encode(message.topic(), message.id());
        return brokers.callExpectingSuccess(batch.queue().broker(), "send a message back for retry", request)
                .handle((response, failure) -> {
                    if (failure != null) {
                        LOG.warn(
                                "Group {} retries {} locally: {}",
                                group,
                                message,
                                Futures.causeOf(failure).getMessage());
                    } else if (last) {
                        LOG.warn(
                                "Group {} has used up its retries for {}, which is now in {}{}",
                                group,
                                message,
                                Names.DEAD_LETTER_PREFIX,
                                group);
                    }
                    return failure == null;
                });
    }

    private void retryLocally(Batch batch, List<StoredMessage> messages) {
        int doublings = Math.min(Math.max(0, messages.get(0).attempt() - 1), 20);
        buffers.suspend(batch, messages.stream().map(StoredMessage::nextAttempt).toList());
        thread.schedule(() -> buffers.retry(batch), Math.min(FIRST_PAUSE_NANOS << doublings, MAX_PAUSE_NANOS));
    }
}

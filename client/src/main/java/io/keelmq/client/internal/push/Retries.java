package io.keelmq.client.internal.push;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.consume.Feeds;
import io.keelmq.client.internal.consume.QueueFeed.Claim;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendBackRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deals with messages that a handler has failed on. Until a broker has them back, their offset is not committed. */
@SuppressWarnings("FutureReturnValueIgnored") // each send-back ends in a value
public final class Retries {
    private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Brokers brokers;
    private final NetworkThread thread;
    private final Feeds feeds;
    private final String group;
    private final int maxRetries;

    /** The retry topic would break the order, and a broadcasting group does not read it. */
    private final boolean inPlace;

    public Retries(Brokers brokers, NetworkThread thread, Feeds feeds, String group, Handling handling) {
        this.brokers = brokers;
        this.thread = thread;
        this.feeds = feeds;
        this.group = group;
        maxRetries = handling.maxRetries();
        inPlace = handling.ordered() || handling.broadcast();
    }

    /** Any thread; it does not block. */
    void failed(Claim claim) {
        List<StoredMessage> messages = claim.messages();
        if (!feeds.isCurrent(claim)) {
            feeds.finish(claim);
        } else if (inPlace && messages.get(0).attempt() <= maxRetries) {
            retryHere(claim, messages);
        } else {
            List<CompletableFuture<Boolean>> taken =
                    messages.stream().map(message -> sendBack(claim, message)).toList();
            CompletableFuture.allOf(taken.toArray(CompletableFuture<?>[]::new)).thenRun(() -> {
                List<StoredMessage> left = IntStream.range(0, messages.size())
                        .filter(i -> !taken.get(i).join())
                        .mapToObj(messages::get)
                        .toList();
                if (left.isEmpty()) {
                    feeds.finish(claim);
                } else {
                    retryHere(claim, left);
                }
            });
        }
    }

    private CompletableFuture<Boolean> sendBack(Claim claim, StoredMessage message) {
        boolean last = message.attempt() > maxRetries;
        Frame request = new SendBackRequest(
                        group, message.position(), last ? SendBackRequest.DEAD_LETTER : 0, maxRetries)
                .encode(message.topic(), message.id());
        return brokers.require(claim.queue().broker(), "hand a message back", request)
                .handle((answer, failure) -> {
                    if (failure != null) {
                        LOG.warn(
                                "Group {} retries {} by itself: {}",
                                group,
                                message,
                                Futures.causeOf(failure).getMessage());
                    } else if (last) {
                        LOG.warn(
                                "Group {} has given up {}; it is in {}{}",
                                group,
                                message,
                                Names.DEAD_LETTER_PREFIX,
                                group);
                    }
                    return failure == null;
                });
    }

    private void retryHere(Claim claim, List<StoredMessage> messages) {
        int doublings = Math.min(Math.max(0, messages.get(0).attempt() - 1), 20);
        feeds.setAside(claim, messages.stream().map(StoredMessage::nextAttempt).toList());
        thread.schedule(() -> feeds.retry(claim), Math.min(FIRST_PAUSE_NANOS << doublings, MAX_PAUSE_NANOS));
    }
}

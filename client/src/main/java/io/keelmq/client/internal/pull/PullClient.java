package io.keelmq.client.internal.pull;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PullResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Sends pull requests, which read a queue from an offset, and decodes the responses. It joins no group and commits
 * nothing. Thread-safe.
 */
public final class PullClient {

    /** RocketMQ may respond to a long poll this much later than asked. */
    private static final Duration HOLD_SLACK = Duration.ofSeconds(5);

    private final BrokerClient brokers;

    public PullClient(BrokerClient brokers) {
        this.brokers = brokers;
    }

    /**
     * Fetches the next messages. The broker may return fewer than it has.
     *
     * @param tags {@code *}, or tags joined by {@code ||}
     * @param hold how long the broker may wait for a message; zero to respond at once
     */
    public CompletableFuture<PullResult> pull(
            String group, TopicQueue queue, long offset, int maxMessages, String tags, Duration hold) {
        return pull(
                queue, PullRequest.of(group, queue.topic(), queue.id(), offset, maxMessages, hold.toMillis(), tags));
    }

    /** Reads up to {@code maxMessages} from the offset, without a consumer group. Blocks. */
    public List<StoredMessage> read(TopicQueue queue, long offset, int maxMessages) throws IOException {
        long end = Futures.await(new OffsetClient(brokers).end(queue));
        List<StoredMessage> messages = new ArrayList<>();
        for (long next = offset; next < end && messages.size() < maxMessages; ) {
            PullResult pulled = Futures.await(pull(
                    PullRequest.TOOLS_GROUP,
                    queue,
                    next,
                    maxMessages - messages.size(),
                    Subscription.ALL,
                    Duration.ZERO));
            messages.addAll(pulled.messages());
            next = pulled.nextOffset() > next ? pulled.nextOffset() : end;
        }
        return messages;
    }

    /** The request must carry its filter expression. */
    public CompletableFuture<PullResult> pull(TopicQueue queue, PullRequest request) {
        Duration wait = request.holdMillis() == 0 ? Duration.ZERO : HOLD_SLACK.plusMillis(request.holdMillis());
        Set<String> tags = request.expressionType().equals(Subscription.TAG)
                ? Subscription.tagsOf(Objects.requireNonNull(request.expression()))
                : Set.of();
        return brokers.call(queue.broker(), request.encode(), wait, response -> read(queue, tags, response));
    }

    private PullResult read(TopicQueue queue, Set<String> tags, Frame response) throws ClientException {
        List<StoredMessage> messages =
                switch (response.code()) {
                    case ResponseCode.SUCCESS -> decode(queue, tags, response.body());
                    case ResponseCode.PULL_AT_END, ResponseCode.PULL_NO_MATCH, ResponseCode.PULL_OFFSET_MOVED ->
                        List.of();
                    default -> throw new ErrorResponseException("read " + queue, response);
                };
        boolean moved = response.code() == ResponseCode.PULL_OFFSET_MOVED;
        PullResponse offsets = PullResponse.decode(response);
        return new PullResult(
                messages,
                offsets.nextOffset(),
                moved,
                moved && PullResponse.RESET.equals(response.remark()),
                response.code() == ResponseCode.PULL_AT_END && offsets.nextOffset() < offsets.maxOffset());
    }

    /** The broker compares only the tags' hashes, so the tags are compared again here. */
    private List<StoredMessage> decode(TopicQueue queue, Set<String> tags, byte[] records) throws ClientException {
        List<StoredMessage> messages = StoredMessage.decode(queue.broker(), records, brokers.maxInflatedBytes());
        if (!tags.isEmpty()) {
            messages.removeIf(message -> !tags.contains(message.tag().orElse("")));
        }
        return messages;
    }
}

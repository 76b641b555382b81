package io.keelmq.client.internal.pull;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.RefusedException;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Subscription;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PullResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Reads a queue from an offset. It joins no group and commits nothing. Any thread. */
public final class Puller {
    /** The group for a reader that has none. RocketMQ's own tools use it, so its brokers always have it. */
    public static final String TOOLS_GROUP = "TOOLS_CONSUMER";
    /** RocketMQ ends a hold up to this much late. */
    private static final Duration HOLD_SLACK = Duration.ofSeconds(5);

    private final Brokers brokers;

    public Puller(Brokers brokers) {
        this.brokers = brokers;
    }

    /**
     * Asks for the next messages; the broker may give fewer than it has.
     *
     * @param tags {@code *}, or tags joined by {@code ||}
     * @param hold how long the broker may wait for a message; zero for not at all
     */
    public CompletableFuture<Pulled> pull(
            String group, TopicQueue queue, long offset, int maxMessages, String tags, Duration hold) {
        Frame request = PullRequest.of(group, queue.topic(), queue.id(), offset, maxMessages, hold.toMillis(), tags)
                .encode();
        Duration wait = hold.isZero() ? hold : hold.plus(HOLD_SLACK);
        return brokers.ask(queue.broker(), request, wait, answer -> read(queue, Subscription.tagsOf(tags), answer));
    }

    private static Pulled read(TopicQueue queue, Set<String> tags, Frame answer) throws ClientException {
        List<ReceivedMessage> messages =
                switch (answer.code()) {
                    case ResponseCode.SUCCESS -> decode(queue, tags, answer.body());
                    case ResponseCode.PULL_AT_END, ResponseCode.PULL_NO_MATCH, ResponseCode.PULL_OFFSET_MOVED ->
                        List.of();
                    default -> throw new RefusedException("read " + queue, answer);
                };
        return new Pulled(
                messages, PullResponse.decode(answer).nextOffset(), answer.code() == ResponseCode.PULL_OFFSET_MOVED);
    }

    /** The broker compares only the tags' hashes, so the tags are compared again here. */
    private static List<ReceivedMessage> decode(TopicQueue queue, Set<String> tags, byte[] records)
            throws ClientException {
        List<ReceivedMessage> messages = new ArrayList<>();
        ByteBuffer buffer = ByteBuffer.wrap(records);
        RecordView record = new RecordView();
        for (int at = 0; at < records.length; at = record.end()) {
            if (!record.wrap(buffer, at, records.length)) {
                throw new ClientException(queue.broker() + " sent a malformed record from " + queue);
            }
            if (tags.isEmpty() || tags.contains(record.properties().value(PropertyName.TAGS))) {
                messages.add(ReceivedMessage.of(queue, record));
            }
        }
        return messages;
    }
}

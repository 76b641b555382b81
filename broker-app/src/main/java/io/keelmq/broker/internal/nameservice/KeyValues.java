package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.ValueKey;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The name service's table of values, which {@code mqadmin updateTopic -o true} fills. It is kept in the log, so a
 * follower passes a change on to its leader: tools send it to every name server, and fail if one refuses.
 *
 * @param leaderTls how a follower connects to its leader; null for a plain connection
 */
public record KeyValues(
        MetadataStore metadata, MetadataWriter writer, Directions directions, NameServers.@Nullable Trust leaderTls) {
    private static final String ORDERED_TOPICS = "ORDER_TOPIC_CONFIG";
    private static final int MAX_ENTRY_LENGTH = KeyQueues.MAX_LENGTH;
    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_TOTAL_LENGTH = 4 << 20;

    private static ValueKey keyIn(Request request) {
        return new ValueKey(request.frame().text("namespace"), request.frame().text("key"));
    }

    @Nullable
    String orderTopicConf(String topic) {
        return metadata.values().get(new ValueKey(ORDERED_TOPICS, topic));
    }

    public void put(Request request) {
        ValueKey key = keyIn(request);
        String value = request.frame().text("value").strip();
        // RocketMQ's producers would fail on any other form, in every send.
        if (key.namespace().equals(ORDERED_TOPICS)
                && !value.isEmpty()
                && (value.contains("/") || KeyQueues.parse(value).isEmpty())) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "the queues of an ordered topic must be like broker-a:4;broker-b:4");
        }
        change(request, () -> {
            requireRoom(key, value);
            metadata.putValue(key, value);
        });
    }

    private void requireRoom(ValueKey key, String value) {
        Map<ValueKey, String> values = new HashMap<>(metadata.values());
        values.put(key, value);
        if (lengthOf(key, value) > MAX_ENTRY_LENGTH
                || values.size() > MAX_ENTRIES
                || values.entrySet().stream()
                                .mapToInt(entry -> lengthOf(entry.getKey(), entry.getValue()))
                                .sum()
                        > MAX_TOTAL_LENGTH) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "the table takes %d entries of up to %d characters, and %d characters in all"
                            .formatted(MAX_ENTRIES, MAX_ENTRY_LENGTH, MAX_TOTAL_LENGTH));
        }
    }

    private static int lengthOf(ValueKey key, String value) {
        return key.namespace().length() + key.key().length() + value.length();
    }

    public void get(Request request) {
        String value = metadata.values().get(keyIn(request));
        request.answer(
                value == null
                        ? Frame.response(ResponseCode.NOT_FOUND).remark("there is no such key")
                        : Frame.success().field("value", value));
    }

    public void delete(Request request) {
        ValueKey key = keyIn(request);
        change(request, () -> metadata.putValue(key, ""));
    }

    private void change(Request request, MetadataWriter.Change change) {
        Endpoint leader = directions.otherLeader(request);
        Frame signed = request.frame().toFrame();
        request.answerWhen(
                writer.submit(leader == null ? change : () -> forward(signed, leader)),
                Weight.EXCLUSIVE,
                done -> Frame.success());
    }

    /** The request keeps its sender's signature, so the leader checks the same user. */
    private void forward(Frame request, Endpoint leader) throws IOException {
        try (NameServerLine line = new NameServerLine()) {
            line.connect(leader, new NameServers(List.of(), null, leaderTls));
            line.call(request);
        } catch (IOException e) {
            throw new IOException("the leader at " + leader + " has not stored the change: " + e.getMessage(), e);
        }
    }
}

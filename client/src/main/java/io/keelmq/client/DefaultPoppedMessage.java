package io.keelmq.client;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Implements {@link PoppedMessage}: acknowledges or extends a lease by its receipt handle, which changes with each
 * extension. Thread-safe.
 */
final class DefaultPoppedMessage implements PoppedMessage {
    private static final int RETRY_MARKER_INDEX = 4;

    private final BrokerClient brokers;
    private final String group;
    private final String topic;
    private final StoredMessage message;

    /**
     * The receipt handle's fields: first offset, pop time, invisible time, revive queue, retry marker, broker, queue,
     * offset. Guarded by this.
     */
    private final String[] handle;

    private DefaultPoppedMessage(
            BrokerClient brokers, String group, String topic, StoredMessage message, String handle) {
        this.brokers = brokers;
        this.group = group;
        this.topic = topic;
        this.message = message;
        this.handle = handle.split(" ", -1);
        if (this.handle.length < 8) {
            throw ProtocolException.invalidFormat("a popped message has a malformed receipt handle");
        }
    }

    /**
     * Decodes a pop response. A retried message carries its receipt handle; for the others it is built from the
     * response's fields.
     */
    static List<DefaultPoppedMessage> decode(
            BrokerClient brokers, BrokerEndpoint broker, String group, String topic, Frame response)
            throws ClientException {
        Map<String, String> firstOffsets = new HashMap<>();
        for (String start : response.text("startOffsetInfo", "").split(";", -1)) {
            int last = start.lastIndexOf(' ');
            firstOffsets.put(start.substring(0, Math.max(0, last)), start.substring(last + 1));
        }
        List<DefaultPoppedMessage> leased = new ArrayList<>();
        for (StoredMessage message : StoredMessage.decode(broker, response.body(), brokers.maxInflatedBytes())) {
            String holder = message.source().topic();
            String marker = holder.equals(topic) ? "0" : holder.contains("+") ? "2" : "1";
            String queue = Integer.toString(message.source().id());
            String offset = Long.toString(message.offset());
            String handle = message.property(PropertyName.POP_CK.text())
                    .orElse(String.join(
                            " ",
                            firstOffsets.getOrDefault(marker + " " + queue, offset),
                            response.text("popTime"),
                            response.text("invisibleTime"),
                            response.text("reviveQid"),
                            marker,
                            broker.name(),
                            queue,
                            offset));
            leased.add(new DefaultPoppedMessage(brokers, group, topic, message, handle));
        }
        return leased;
    }

    private LeaseRequest request() {
        String holder = PopSource.of(handle[RETRY_MARKER_INDEX]).topicFor(group, topic);
        return new LeaseRequest(group, holder, message.source().id(), message.offset(), String.join(" ", handle));
    }

    @Override
    public ReceivedMessage message() {
        return new DefaultReceivedMessage(message);
    }

    @Override
    public synchronized void ack() {
        ApiExceptions.run(() -> Futures.await(brokers.callExpectingSuccess(
                message.source().broker(), "acknowledge " + message, request().encodeAck())));
    }

    @Override
    public synchronized void extend(Duration invisible) {
        Frame change = request()
                .encodeChange(
                        Preconditions.positive("an invisible time", invisible).toMillis());
        List<String> renewed = ApiExceptions.unchecked(() ->
                Futures.await(brokers.call(message.source().broker(), change, response -> {
                    BrokerClient.requireSuccess("extend " + message, response);
                    return List.of(
                            Long.toString(message.offset()),
                            response.text("popTime"),
                            response.text("invisibleTime"),
                            response.text("reviveQid"));
                })));
        for (int i = 0; i < renewed.size(); i++) {
            handle[i] = renewed.get(i);
        }
    }

    @Override
    public String toString() {
        return message.toString();
    }
}

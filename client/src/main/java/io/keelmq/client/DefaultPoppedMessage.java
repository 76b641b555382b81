package io.keelmq.client;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.pop.AckAccumulator;
import io.keelmq.client.internal.pop.PendingAck;
import io.keelmq.client.internal.produce.CallbackExecutor;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.body.BatchAckBuilder;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link PoppedMessage}: acknowledges or extends a lease by its receipt handle, which changes with each
 * extension. Thread-safe.
 */
final class DefaultPoppedMessage implements PoppedMessage {
    private static final int RETRY_MARKER_INDEX = 4;

    /** Holds what all messages of one consumer share. */
    record Context(BrokerClient brokers, AckAccumulator acks, CallbackExecutor callbacks, String group, String topic) {}

    private final Context context;
    private final StoredMessage message;

    /**
     * The receipt handle's fields: first offset, pop time, invisible time, revive queue, retry marker, broker, queue,
     * offset. Guarded by this.
     */
    private final String[] handle;

    /** Guarded by this. */
    private @Nullable CompletableFuture<Void> lastAck;

    private DefaultPoppedMessage(Context context, StoredMessage message, String handle) {
        this.context = context;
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
    static List<DefaultPoppedMessage> decode(Context context, BrokerEndpoint broker, Frame response)
            throws ClientException {
        Map<String, String> firstOffsets = new HashMap<>();
        for (String start : response.text("startOffsetInfo", "").split(";", -1)) {
            int last = start.lastIndexOf(' ');
            firstOffsets.put(start.substring(0, Math.max(0, last)), start.substring(last + 1));
        }
        List<DefaultPoppedMessage> leased = new ArrayList<>();
        for (StoredMessage message :
                StoredMessage.decode(broker, response.body(), context.brokers().maxInflatedBytes())) {
            String holder = message.source().topic();
            String marker = holder.equals(context.topic()) ? "0" : holder.contains("+") ? "2" : "1";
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
            leased.add(new DefaultPoppedMessage(context, message, handle));
        }
        return leased;
    }

    private PopSource source() {
        return PopSource.of(handle[RETRY_MARKER_INDEX]);
    }

    private LeaseRequest request() {
        String holder = source().topicFor(context.group(), context.topic());
        return new LeaseRequest(
                context.group(), holder, message.source().id(), message.offset(), String.join(" ", handle));
    }

    @Override
    public ReceivedMessage message() {
        return new DefaultReceivedMessage(message);
    }

    @Override
    public void ack() {
        CompletableFuture<Void> result = new CompletableFuture<>();
        submit(result);
        ApiExceptions.run(() -> Futures.await(result));
    }

    @Override
    public CompletableFuture<Void> ackAsync() {
        CompletableFuture<Void> result = new CompletableFuture<>();
        CompletableFuture<Void> forCaller = new CompletableFuture<>();
        // Attached before the request leaves, so that closing the consumer cannot overtake the callback.
        var unused = result.whenCompleteAsync(
                (done, failure) -> {
                    if (failure == null) {
                        forCaller.complete(null);
                    } else {
                        forCaller.completeExceptionally(ApiExceptions.toKeelException(failure));
                    }
                },
                context.callbacks());
        try {
            submit(result);
        } catch (KeelException closed) {
            forCaller.completeExceptionally(closed);
        }
        return forCaller;
    }

    private synchronized void submit(CompletableFuture<Void> result) {
        var pop = new BatchAckBuilder.Pop(
                context.group(),
                context.topic(),
                source(),
                message.source().id(),
                numberAt(0),
                numberAt(1),
                numberAt(2),
                numberAt(3));
        if (!context.acks().add(new PendingAck(message, request(), pop, result))) {
            throw ApiExceptions.toKeelException(new NoResponseException("the consumer is closed", false));
        }
        lastAck = result;
    }

    private long numberAt(int index) {
        return Fields.parse("of a receipt handle", handle[index], Long.MIN_VALUE, Long.MAX_VALUE);
    }

    @Override
    public synchronized void extend(Duration invisible) {
        Frame change = request()
                .encodeChange(
                        Preconditions.positive("an invisible time", invisible).toMillis());
        CompletableFuture<Void> ack = lastAck;
        if (ack != null) { // an extension that overtook the acknowledgement would make its handle void
            ApiExceptions.run(() -> Futures.await(ack.exceptionally(failure -> null)));
        }
        List<String> renewed = ApiExceptions.unchecked(() ->
                Futures.await(context.brokers().call(message.source().broker(), change, response -> {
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

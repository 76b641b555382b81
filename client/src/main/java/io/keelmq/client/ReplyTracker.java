package io.keelmq.client;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.ServerListener;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.message.SystemProperties;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Matches the replies that brokers push to a producer with its pending requests, by correlation id. Thread-safe. */
final class ReplyTracker implements ServerListener {
    private record PendingReply(CompletableFuture<ReceivedMessage> reply, Runnable cancelTimer) {}

    private final NetworkThread thread;
    private final Executor callbacks;
    private final String clientId;
    private final Map<String, PendingReply> pending = new HashMap<>();

    private final int maxInflatedBytes;

    ReplyTracker(NetworkThread thread, Executor callbacks, String clientId, int maxInflatedBytes) {
        this.maxInflatedBytes = maxInflatedBytes;
        this.thread = thread;
        this.callbacks = callbacks;
        this.clientId = clientId;
    }

    Map<String, String> propertiesOfRequest(String correlationId, Duration timeout) {
        return Map.of(
                SystemProperties.CORRELATION_ID, correlationId,
                SystemProperties.REPLY_TO, clientId,
                SystemProperties.REQUEST_MILLIS, Long.toString(timeout.toMillis()));
    }

    static Map<String, String> propertiesOfReply(ReceivedMessage request) {
        Map<String, String> properties = new HashMap<>(Map.of(SystemProperties.TYPE, "reply"));
        for (String name :
                List.of(SystemProperties.CORRELATION_ID, SystemProperties.REPLY_TO, SystemProperties.REQUEST_MILLIS)) {
            properties.put(
                    name,
                    request.property(name)
                            .orElseThrow(() -> new IllegalArgumentException("this message is not a request")));
        }
        return properties;
    }

    synchronized CompletableFuture<ReceivedMessage> expect(String correlationId, String topic, Duration timeout) {
        CompletableFuture<ReceivedMessage> reply = new CompletableFuture<>();
        String late = "no reply came within " + timeout.toMillis() + " ms; check that a consumer of topic " + topic
                + " runs, and replies";
        Runnable expire = () -> fail(correlationId, new KeelException(late, true, null));
        pending.put(correlationId, new PendingReply(reply, thread.schedule(expire, timeout.toNanos())));
        return reply;
    }

    void fail(String correlationId, Throwable failure) {
        complete(correlationId, reply -> reply.completeExceptionally(failure));
    }

    private synchronized boolean complete(String correlationId, Consumer<CompletableFuture<ReceivedMessage>> outcome) {
        PendingReply request = pending.remove(correlationId);
        if (request != null) {
            request.cancelTimer().run();
            callbacks.execute(() -> outcome.accept(request.reply()));
        }
        return request != null;
    }

    @Override
    public @Nullable Frame onRequest(Address server, Frame request) {
        if (request.code() != RequestCode.PUSH_REPLY) {
            return null;
        }
        StoredMessage message =
                StoredMessage.ofReply(new BrokerEndpoint("", server.toString(), server), request, maxInflatedBytes);
        return complete(
                        message.property(SystemProperties.CORRELATION_ID).orElse(""),
                        reply -> reply.complete(new DefaultReceivedMessage(message)))
                ? Frame.success()
                : Frame.response(ResponseCode.SYSTEM_ERROR).remark("the request is no longer pending");
    }

    @Override
    public void onDisconnect(Address server) {}

    synchronized void close() {
        for (String correlationId : List.copyOf(pending.keySet())) {
            fail(correlationId, new KeelException("the producer was closed before a reply came", false, null));
        }
    }
}

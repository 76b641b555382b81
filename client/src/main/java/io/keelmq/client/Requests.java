package io.keelmq.client;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.PeerListener;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.message.SystemProperties;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.protocol.internal.Address;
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

/** Matches replies with the requests that wait for them. Any thread. */
final class Requests implements PeerListener {
    private record Waiting(CompletableFuture<ReceivedMessage> reply, Runnable cancelTimer) {}

    private final NetworkThread thread;
    private final Executor callbacks;
    private final String clientId;
    private final Map<String, Waiting> waiting = new HashMap<>();

    private final int maxInflatedBytes;

    Requests(NetworkThread thread, Executor callbacks, String clientId, int maxInflatedBytes) {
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
        waiting.put(correlationId, new Waiting(reply, thread.schedule(expire, timeout.toNanos())));
        return reply;
    }

    void fail(String correlationId, Throwable failure) {
        end(correlationId, reply -> reply.completeExceptionally(failure));
    }

    private synchronized boolean end(String correlationId, Consumer<CompletableFuture<ReceivedMessage>> outcome) {
        Waiting request = waiting.remove(correlationId);
        if (request != null) {
            request.cancelTimer().run();
            callbacks.execute(() -> outcome.accept(request.reply()));
        }
        return request != null;
    }

    @Override
    public @Nullable Frame onRequest(Address peer, Frame request) {
        if (request.code() != RequestCode.PUSH_REPLY) {
            return null;
        }
        StoredMessage message =
                StoredMessage.ofReply(new BrokerEndpoint("", peer.toString(), peer), request, maxInflatedBytes);
        return end(
                        message.property(SystemProperties.CORRELATION_ID).orElse(""),
                        reply -> reply.complete(new DefaultReceivedMessage(message)))
                ? Frame.success()
                : Frame.response(ResponseCode.SYSTEM_ERROR).remark("the request no longer waits");
    }

    @Override
    public void onDisconnect(Address peer) {}

    synchronized void close() {
        for (String correlationId : List.copyOf(waiting.keySet())) {
            fail(correlationId, new KeelException("the producer was closed before a reply came", false, null));
        }
    }
}

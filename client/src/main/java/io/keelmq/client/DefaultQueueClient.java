package io.keelmq.client;

import io.keelmq.client.internal.admin.StoredQueueFinder;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.client.internal.produce.CallbackExecutor;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.pull.PullClient;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.SendClient;
import io.keelmq.protocol.internal.request.PullRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Implements {@link QueueClient}, and owns the connections that it shares with its admin client. */
final class DefaultQueueClient implements QueueClient {
    private final ConnectionPool connections;
    private final NameServiceClient nameService;
    private final OffsetClient offsets;
    private final StoredQueueFinder storedQueues;
    private final PullClient pullClient;
    private final SendClient sender;
    private final CallbackExecutor callbacks = new CallbackExecutor();
    private volatile boolean closed;

    DefaultQueueClient(ConnectionPool connections, NameServiceClient nameService, BrokerClient brokers) {
        this.connections = connections;
        this.nameService = nameService;
        offsets = new OffsetClient(brokers);
        storedQueues = new StoredQueueFinder(nameService, brokers, offsets);
        pullClient = new PullClient(brokers);
        sender = new SendClient(nameService, brokers);
    }

    /** Runs a blocking request, unless the client is closed. */
    <T> T call(ApiExceptions.IoSupplier<T> request) {
        requireOpen();
        return ApiExceptions.unchecked(request);
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the admin client is closed");
        }
    }

    @Override
    public Optional<RouteInfo> route(String topic) {
        return call(() -> nameService.route(topic))
                .map(route -> new RouteInfo(
                        route.brokers().stream().map(BrokerInfo::of).toList(),
                        QueueId.listOf(route.readable()),
                        QueueId.listOf(route.writable())));
    }

    @Override
    public List<QueueId> storedQueues(String topic) {
        return QueueId.listOf(call(() -> storedQueues.of(Preconditions.topic(topic))));
    }

    @Override
    public List<QueueId> writableQueues(String topic) {
        return QueueId.listOf(call(() -> sender.queuesOf(Preconditions.topic(topic))));
    }

    @Override
    public Map<QueueId, Long> offsetsAt(Collection<QueueId> queues, StartPosition position) {
        return requestEach(queues, queue -> offsets.at(queue, position.time()));
    }

    @Override
    public Map<QueueId, Long> offsetsAfter(Collection<QueueId> queues, Instant time) {
        return requestEach(queues, queue -> offsets.after(queue, time));
    }

    @Override
    public Map<QueueId, Long> committedOffsets(String group, Collection<QueueId> queues) {
        Preconditions.group(group);
        Map<QueueId, Long> committed = new LinkedHashMap<>();
        requestEach(queues, queue -> offsets.committed(group, queue))
                .forEach((queue, offset) -> offset.ifPresent(value -> committed.put(queue, value)));
        return Collections.unmodifiableMap(committed);
    }

    @Override
    public void commitOffsets(String group, Map<QueueId, Long> positions) {
        Preconditions.group(group);
        positions.values().forEach(offset -> Preconditions.range("an offset", offset, 0, Long.MAX_VALUE));
        var unused = requestEach(
                positions.keySet(),
                queue -> offsets.commit(group, queue, Objects.requireNonNull(positions.get(QueueId.of(queue.key())))));
    }

    private <T> Map<QueueId, T> requestEach(
            Collection<QueueId> queues, Function<TopicQueue, CompletableFuture<T>> request) {
        List<QueueId> ordered = List.copyOf(queues);
        List<T> responses = call(() -> Futures.awaitEach(
                ordered, queue -> nameService.resolve(queue.key()).thenCompose(request)));
        Map<QueueId, T> byQueue = new LinkedHashMap<>();
        for (int i = 0; i < ordered.size(); i++) {
            byQueue.put(ordered.get(i), responses.get(i));
        }
        return Collections.unmodifiableMap(byQueue);
    }

    @Override
    public CompletableFuture<FetchResult> fetch(
            @Nullable String group, QueueId queue, long offset, int maxMessages, String tags, Duration maxWait) {
        String reader = group == null ? PullRequest.TOOLS_GROUP : Preconditions.group(group);
        Preconditions.range("an offset", offset, 0, Long.MAX_VALUE);
        Preconditions.range("maxMessages", maxMessages, 1, Integer.MAX_VALUE);
        Duration wait = Preconditions.notNegative("a wait", maxWait);
        return request(
                queue,
                target -> pullClient
                        .pull(reader, target, offset, maxMessages, tags, wait)
                        .thenApply(pulled -> new FetchResult(
                                DefaultReceivedMessage.listOf(pulled.messages()), pulled.nextOffset(), pulled.moved())),
                ApiExceptions::toKeelException);
    }

    @Override
    public CompletableFuture<SendResult> send(QueueId queue, RawMessage message) {
        return request(
                queue,
                target -> sender.send(target, message.encoded()).thenApply(DefaultSendResult::new),
                cause -> new SendException(
                        String.valueOf(cause.getMessage()),
                        cause.isTemporary(),
                        message.id(),
                        cause.mayHaveStored(),
                        cause));
    }

    /** Completes the result on the callback thread, so that the application's code never blocks the network thread. */
    private <T> CompletableFuture<T> request(
            QueueId queue,
            Function<TopicQueue, CompletableFuture<T>> request,
            Function<ClientException, KeelException> toException) {
        requireOpen();
        CompletableFuture<T> result = new CompletableFuture<>();
        var unused = nameService
                .resolve(queue.key())
                .thenCompose(request)
                .whenCompleteAsync(
                        (value, failure) -> {
                            if (failure == null) {
                                result.complete(value);
                            } else {
                                result.completeExceptionally(toException.apply(Futures.causeOf(failure)));
                            }
                        },
                        callbacks);
        if (closed) { // a concurrent close may have stopped the callback thread already
            result.completeExceptionally(toException.apply(new NoResponseException("the client is closed", true)));
        }
        return result;
    }

    void close() {
        closed = true;
        connections.close();
        callbacks.close();
    }
}

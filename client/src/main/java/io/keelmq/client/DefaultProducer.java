package io.keelmq.client;

import io.keelmq.client.internal.admin.TimerAdmin;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.MessageIds;
import io.keelmq.client.internal.produce.CallbackExecutor;
import io.keelmq.client.internal.produce.PendingSend;
import io.keelmq.client.internal.produce.ProducerHeartbeat;
import io.keelmq.client.internal.produce.SendAccumulator;
import io.keelmq.client.internal.produce.SendFailure;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.EncodedMessage;
import io.keelmq.client.internal.send.SendClient;
import io.keelmq.client.internal.send.SendReceipt;
import io.keelmq.common.internal.compression.Compressor;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.SysFlag;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Producer}: encodes each message on the caller's thread and passes it to the {@link
 * SendAccumulator}.
 */
final class DefaultProducer implements Producer {
    /** Completes the future that the application sees. */
    private record SendOutcome(String messageId, CompletableFuture<SendResult> future) implements PendingSend.Listener {
        @Override
        public void onStored(SendReceipt receipt) {
            future.complete(new DefaultSendResult(receipt));
        }

        @Override
        public void onFailure(SendFailure failure) {
            future.completeExceptionally(ApiExceptions.toSendException(failure));
        }
    }

    private final ConnectionPool connections;
    private final SendClient sender;
    private final TimerAdmin timers;
    private final MessageIds ids = new MessageIds();
    private final ProducerSettings settings;
    private final CallbackExecutor callbacks = new CallbackExecutor();
    private final SendAccumulator accumulator;
    private final ProducerHeartbeat heartbeat;
    private final ReplyTracker replies;
    private final @Nullable TransactionHandler transactions;
    private final AtomicBoolean closing = new AtomicBoolean();

    /** Takes ownership of the connections. */
    DefaultProducer(
            ConnectionPool connections,
            NameServiceClient nameService,
            BrokerClient brokers,
            String clientId,
            ProducerSettings settings) {
        this.connections = connections;
        sender = new SendClient(nameService, brokers);
        timers = new TimerAdmin(nameService, brokers);
        this.settings = settings;
        accumulator = new SendAccumulator(
                nameService, brokers, connections.thread(), callbacks, settings.group(), settings.bufferBytes());
        heartbeat = new ProducerHeartbeat(nameService, brokers, connections.thread(), clientId, settings.group());
        replies = new ReplyTracker(connections.thread(), callbacks, clientId, brokers.maxInflatedBytes());
        connections.listen(heartbeat);
        connections.listen(replies);
        ProducerSettings.Transactional transactional = settings.transactional();
        transactions = transactional == null ? null : new TransactionHandler(brokers, transactional);
        if (transactions != null) {
            connections.listen(transactions);
            var unused = heartbeat.ensureRegistered();
        }
    }

    @Override
    public SendResult send(Message message) {
        return await(submit(message, PendingSend.Mode.BLOCKING, Map.of(), 0));
    }

    @Override
    public CompletableFuture<SendResult> sendAsync(Message message) {
        return submit(message, PendingSend.Mode.ASYNC, Map.of(), 0).future();
    }

    @Override
    public void sendOneWay(Message message) {
        submit(message, PendingSend.Mode.ONE_WAY, Map.of(), 0);
    }

    private SendOutcome submit(Message message, PendingSend.Mode mode, Map<String, String> extra, int sysFlag) {
        long deadlineNanos = System.nanoTime() + settings.sendTimeout().toNanos();
        boolean unbatched =
                !extra.isEmpty() || isDelayed(message) || message.topic().startsWith(Names.RETRY_PREFIX);
        EncodedMessage encoded = encode(message, extra, sysFlag);
        SendOutcome outcome = new SendOutcome(encoded.id(), new CompletableFuture<>());
        try {
            accumulator.submit(new PendingSend(
                    message.topic(),
                    encoded,
                    message.orderingKey().orElse(null),
                    mode,
                    unbatched,
                    deadlineNanos,
                    outcome));
        } catch (SendFailure e) {
            throw ApiExceptions.toSendException(e);
        }
        return outcome;
    }

    private static boolean isDelayed(Message message) {
        return message.delay().isPresent() || message.deliverAt().isPresent();
    }

    private EncodedMessage encode(Message message, Map<String, String> extra, int sysFlag) {
        long nowMillis = System.currentTimeMillis();
        Map<String, String> properties = message.allProperties(message.id().orElseGet(() -> ids.next(nowMillis)));
        properties.putAll(extra);
        Compressor.Result packed = settings.compressor().compressIfSmaller(message.body());
        return EncodedMessage.of(properties, packed.body(), packed.sysFlag() | sysFlag, 0, nowMillis);
    }

    private static DefaultSendResult await(SendOutcome outcome) {
        try {
            return (DefaultSendResult) outcome.future().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ApiExceptions.toSendException(
                    new SendFailure(outcome.messageId(), "interrupted while waiting for the broker", true, true, null));
        } catch (ExecutionException e) {
            SendException failure = (SendException) Objects.requireNonNull(e.getCause());
            failure.fillInStackTrace(); // the caller's stack is more useful than the network thread's
            throw failure;
        }
    }

    @Override
    public void flush() {
        ApiExceptions.run(() -> Futures.await(accumulator.flush(false)));
    }

    @Override
    public Transaction prepare(Message message) {
        if (transactions == null) {
            throw new IllegalStateException(
                    "this producer has no transactions; name a group and a checker in its builder");
        }
        if (isDelayed(message)) {
            throw new IllegalArgumentException("a transaction's message cannot be delayed");
        }
        return transactions.open(await(submit(
                        message,
                        PendingSend.Mode.BLOCKING,
                        transactions.halfMessageProperties(),
                        SysFlag.TRANSACTION_PREPARED))
                .receipt());
    }

    @Override
    public CompletableFuture<ReceivedMessage> request(Message message, Duration timeout) {
        Duration limit = Preconditions.positive("a request's timeout", timeout);
        accumulator.requireOpen();
        ApiExceptions.run(() -> Futures.await(heartbeat.ensureRegistered()));
        String correlationId = UUID.randomUUID().toString();
        CompletableFuture<ReceivedMessage> reply = replies.expect(correlationId, message.topic(), limit);
        var unused = submit(message, PendingSend.Mode.BLOCKING, replies.propertiesOfRequest(correlationId, limit), 0)
                .future()
                .whenComplete((sent, failure) -> {
                    if (failure != null) {
                        replies.fail(correlationId, failure);
                    }
                });
        return reply;
    }

    /**
     * Sends the reply through the broker that stored the request, because the requester is certainly connected to that
     * broker.
     */
    @Override
    public void reply(ReceivedMessage request, byte[] body) {
        accumulator.requireOpen();
        Map<String, String> properties = ReplyTracker.propertiesOfReply(request);
        if (!(request instanceof DefaultReceivedMessage received)) {
            throw new IllegalArgumentException("this request did not come from a consumer");
        }
        BrokerEndpoint broker = received.stored().source().broker();
        String topic = request.property(PropertyName.CLUSTER.text()).orElse(broker.cluster()) + "_REPLY_TOPIC";
        EncodedMessage reply = encode(Message.of(topic, body), properties, 0);
        ApiExceptions.run(() -> Futures.await(sender.reply(new TopicQueue(broker, topic, 0), reply, settings.group())));
    }

    @Override
    public boolean recall(String handle) {
        accumulator.requireOpen();
        return ApiExceptions.unchecked(() -> timers.recall(handle));
    }

    @Override
    public void close() {
        accumulator.flush(true).join();
        if (!closing.getAndSet(true)) {
            if (transactions != null) {
                transactions.close();
            }
            replies.close();
            connections.close();
            callbacks.close();
        }
    }
}

package io.keelmq.client;

import io.keelmq.client.internal.admin.TimerAdmin;
import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.MessageIds;
import io.keelmq.client.internal.produce.Announcer;
import io.keelmq.client.internal.produce.Callbacks;
import io.keelmq.client.internal.produce.Outbox;
import io.keelmq.client.internal.produce.Pending;
import io.keelmq.client.internal.produce.SendFailure;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.Envelope;
import io.keelmq.client.internal.send.SendReceipt;
import io.keelmq.client.internal.send.Sender;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.compression.Compressor;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Encodes messages on their callers' threads, and hands them to the outbox. */
final class BatchingProducer implements Producer {
    /** Completes the future that the application sees. */
    private record SendOutcome(String messageId, CompletableFuture<SendResult> future) implements Pending.Listener {
        @Override
        public void onStored(SendReceipt receipt) {
            future.complete(new DefaultSendResult(receipt));
        }

        @Override
        public void onFailure(SendFailure failure) {
            future.completeExceptionally(Failures.toSendException(failure));
        }
    }

    private final Connections connections;
    private final Sender sender;
    private final TimerAdmin timers;
    private final MessageIds ids = new MessageIds();
    private final ProducerSettings settings;
    private final Callbacks callbacks = new Callbacks();
    private final Outbox outbox;
    private final Announcer announcer;
    private final Requests requests;
    private final @Nullable Transactions transactions;
    private final AtomicBoolean closing = new AtomicBoolean();

    /** Takes ownership of the connections. */
    BatchingProducer(
            Connections connections,
            NameService nameService,
            Brokers brokers,
            String clientId,
            ProducerSettings settings) {
        this.connections = connections;
        sender = new Sender(nameService, brokers);
        timers = new TimerAdmin(nameService, brokers);
        this.settings = settings;
        outbox = new Outbox(
                nameService, brokers, connections.thread(), callbacks, settings.group(), settings.bufferBytes());
        announcer = new Announcer(nameService, brokers, connections.thread(), clientId, settings.group());
        requests = new Requests(connections.thread(), callbacks, clientId, brokers.maxInflatedBytes());
        connections.listen(announcer);
        connections.listen(requests);
        ProducerSettings.Transactional transactional = settings.transactional();
        transactions = transactional == null ? null : new Transactions(brokers, transactional);
        if (transactions != null) {
            connections.listen(transactions);
            var unused = announcer.announced();
        }
    }

    @Override
    public SendResult send(Message message) {
        return await(submit(message, Pending.Mode.BLOCKING, Map.of(), 0));
    }

    @Override
    public CompletableFuture<SendResult> sendAsync(Message message) {
        return submit(message, Pending.Mode.ASYNC, Map.of(), 0).future();
    }

    @Override
    public void sendOneWay(Message message) {
        submit(message, Pending.Mode.ONE_WAY, Map.of(), 0);
    }

    private SendOutcome submit(Message message, Pending.Mode mode, Map<String, String> extra, int sysFlag) {
        long deadlineNanos = System.nanoTime() + settings.sendTimeout().toNanos();
        boolean unbatched =
                !extra.isEmpty() || isDelayed(message) || message.topic().startsWith(Names.RETRY_PREFIX);
        Envelope encoded = envelope(message, extra, sysFlag);
        SendOutcome outcome = new SendOutcome(encoded.id(), new CompletableFuture<>());
        try {
            outbox.submit(new Pending(
                    message.topic(),
                    encoded,
                    message.orderingKey().orElse(null),
                    mode,
                    unbatched,
                    deadlineNanos,
                    outcome));
        } catch (SendFailure e) {
            throw Failures.toSendException(e);
        }
        return outcome;
    }

    private static boolean isDelayed(Message message) {
        return message.delay().isPresent() || message.deliverAt().isPresent();
    }

    private Envelope envelope(Message message, Map<String, String> extra, int sysFlag) {
        long nowMillis = System.currentTimeMillis();
        Map<String, String> properties = message.allProperties(message.id().orElseGet(() -> ids.next(nowMillis)));
        properties.putAll(extra);
        Compressor.Packed packed = settings.compressor().pack(message.body());
        return Envelope.of(properties, packed.body(), packed.sysFlag() | sysFlag, 0, nowMillis);
    }

    private static DefaultSendResult await(SendOutcome outcome) {
        try {
            return (DefaultSendResult) outcome.future().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failures.toSendException(
                    new SendFailure(outcome.messageId(), "interrupted while waiting for the broker", true, true, null));
        } catch (ExecutionException e) {
            SendException failure = (SendException) Objects.requireNonNull(e.getCause());
            failure.fillInStackTrace(); // the caller's stack is more useful than the network thread's
            throw failure;
        }
    }

    @Override
    public void flush() {
        Failures.run(() -> Futures.await(outbox.flush(false)));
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
                        message, Pending.Mode.BLOCKING, transactions.propertiesOfHalf(), SysFlag.TRANSACTION_PREPARED))
                .receipt());
    }

    @Override
    public CompletableFuture<ReceivedMessage> request(Message message, Duration timeout) {
        Duration limit = Checks.positive("a request's timeout", timeout);
        outbox.requireOpen();
        Failures.run(() -> Futures.await(announcer.announced()));
        String correlationId = UUID.randomUUID().toString();
        CompletableFuture<ReceivedMessage> reply = requests.expect(correlationId, message.topic(), limit);
        var unused = submit(message, Pending.Mode.BLOCKING, requests.propertiesOfRequest(correlationId, limit), 0)
                .future()
                .whenComplete((sent, failure) -> {
                    if (failure != null) {
                        requests.fail(correlationId, failure);
                    }
                });
        return reply;
    }

    /** Through the broker that had the request, as that one is sure to know the requester. */
    @Override
    public void reply(ReceivedMessage request, byte[] body) {
        outbox.requireOpen();
        Map<String, String> properties = Requests.propertiesOfReply(request);
        if (!(request instanceof DefaultReceivedMessage received)) {
            throw new IllegalArgumentException("this request did not come from a consumer");
        }
        BrokerEndpoint broker = received.stored().source().broker();
        String topic = request.property(PropertyName.CLUSTER.text()).orElse(broker.cluster()) + "_REPLY_TOPIC";
        Envelope reply = envelope(Message.of(topic, body), properties, 0);
        Failures.run(() -> Futures.await(sender.reply(new TopicQueue(broker, topic, 0), reply, settings.group())));
    }

    @Override
    public boolean recall(String handle) {
        outbox.requireOpen();
        return Failures.unchecked(() -> timers.recall(handle));
    }

    @Override
    public void close() {
        outbox.flush(true).join();
        if (!closing.getAndSet(true)) {
            if (transactions != null) {
                transactions.close();
            }
            requests.close();
            connections.close();
            callbacks.close();
        }
    }
}

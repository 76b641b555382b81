package io.keelmq.client.internal.produce;

import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.SendException;
import io.keelmq.client.SendResult;
import io.keelmq.client.Transaction;
import io.keelmq.client.internal.Checks;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.connection.Failures;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.Compressor;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.message.SystemProperties;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.Envelope;
import io.keelmq.client.internal.send.SendReceipt;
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

/** Encodes messages on their callers' threads, and hands them to the outbox. */
public final class BatchingProducer implements Producer {
    private final Client client;
    private final ProducerSettings settings;
    private final Callbacks callbacks = new Callbacks();
    private final Outbox outbox;
    private final Announcer announcer;
    private final Requests requests;
    private final @Nullable Transactions transactions;
    private final AtomicBoolean closing = new AtomicBoolean();

    /** Takes the client over. */
    public BatchingProducer(Client client, ProducerSettings settings) {
        this.client = client;
        this.settings = settings;
        outbox = new Outbox(client, callbacks, settings.group(), settings.bufferBytes());
        announcer = new Announcer(client, settings.group());
        requests = new Requests(
                client.connections().thread(),
                callbacks,
                client.id(),
                client.brokers().maxInflatedBytes());
        client.connections().listen(announcer);
        client.connections().listen(requests);
        ProducerSettings.Transactional transactional = settings.transactional();
        transactions = transactional == null ? null : new Transactions(client.brokers(), transactional);
        if (transactions != null) {
            client.connections().listen(transactions);
            var unused = announcer.announced();
        }
    }

    @Override
    public SendResult send(Message message) {
        return await(submit(message, Pending.Mode.BLOCKING, Map.of(), 0));
    }

    @Override
    public CompletableFuture<SendResult> sendAsync(Message message) {
        return submit(message, Pending.Mode.ASYNC, Map.of(), 0).future;
    }

    @Override
    public void sendOneWay(Message message) {
        submit(message, Pending.Mode.ONE_WAY, Map.of(), 0);
    }

    private Pending submit(Message message, Pending.Mode mode, Map<String, String> extra, int sysFlag) {
        long deadlineNanos = System.nanoTime() + settings.sendTimeout().toNanos();
        boolean alone =
                !extra.isEmpty() || isDelayed(message) || message.topic().startsWith(Names.RETRY_PREFIX);
        Pending pending = new Pending(
                message.topic(),
                envelope(message, extra, sysFlag),
                message.orderingKey().orElse(null),
                mode,
                alone,
                deadlineNanos);
        outbox.submit(pending);
        return pending;
    }

    private static boolean isDelayed(Message message) {
        return message.delay().isPresent() || message.deliverAt().isPresent();
    }

    private Envelope envelope(Message message, Map<String, String> extra, int sysFlag) {
        long nowMillis = System.currentTimeMillis();
        Map<String, String> properties = SystemProperties.of(
                message, message.id().orElseGet(() -> client.sender().newId(nowMillis)));
        properties.putAll(extra);
        Compressor.Packed packed = settings.compressor().pack(message.body());
        return Envelope.of(properties, packed.body(), packed.sysFlag() | sysFlag, 0, nowMillis);
    }

    private static SendReceipt await(Pending message) {
        try {
            return (SendReceipt) message.future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw message.exception("interrupted while waiting for the broker", true, true, null);
        } catch (ExecutionException e) {
            SendException failure = Objects.requireNonNull(message.failure);
            failure.fillInStackTrace(); // the network thread's says nothing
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
        return transactions.open(await(
                submit(message, Pending.Mode.BLOCKING, transactions.propertiesOfHalf(), SysFlag.TRANSACTION_PREPARED)));
    }

    @Override
    public CompletableFuture<ReceivedMessage> request(Message message, Duration timeout) {
        Duration limit = Checks.positive("a request's timeout", timeout);
        outbox.requireOpen();
        Failures.run(() -> Futures.await(announcer.announced()));
        String correlationId = UUID.randomUUID().toString();
        CompletableFuture<ReceivedMessage> reply = requests.expect(correlationId, message.topic(), limit);
        var unused = submit(message, Pending.Mode.BLOCKING, requests.propertiesOfRequest(correlationId, limit), 0)
                .future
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
        if (!(request instanceof StoredMessage stored)) {
            throw new IllegalArgumentException("this request did not come from a consumer");
        }
        BrokerEndpoint broker = stored.source().broker();
        String topic = request.property(PropertyName.CLUSTER.text()).orElse(broker.cluster()) + "_REPLY_TOPIC";
        Envelope reply = envelope(Message.of(topic, body), properties, 0);
        Failures.run(
                () -> Futures.await(client.sender().reply(new TopicQueue(broker, topic, 0), reply, settings.group())));
    }

    @Override
    public boolean recall(String handle) {
        outbox.requireOpen();
        return Failures.unchecked(() -> client.timers().recall(handle));
    }

    @Override
    public void close() {
        outbox.flush(true).join();
        if (!closing.getAndSet(true)) {
            if (transactions != null) {
                transactions.close();
            }
            requests.close();
            client.close();
            callbacks.close();
        }
    }
}

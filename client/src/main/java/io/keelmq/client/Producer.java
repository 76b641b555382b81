package io.keelmq.client;

import io.keelmq.common.internal.compression.CompressionCodec;
import io.keelmq.common.internal.compression.Compressor;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages to any topic. Thread-safe; one producer can serve a whole application.
 *
 * <p>Messages that are pending for the same queue are sent as a batch, with no added delay. After a temporary failure a
 * send is retried until the send timeout, with the same id and ahead of later messages for that queue. If only the
 * response was lost, the retry stores the message twice, unless the topic de-duplicates. When an asynchronous send
 * fails permanently, the pending messages with the same ordering key fail too.
 */
public interface Producer extends AutoCloseable {
    /** Returns a builder. The name service is {@code host:port}, or several addresses joined by {@code ;}. */
    static Builder builder(String nameService) {
        return new Builder(nameService);
    }

    /**
     * Sends a message and waits until a broker has stored it. Throws {@link SendException} if no broker has
     * acknowledged it.
     */
    SendResult send(Message message);

    /**
     * Sends a message, blocking only while the buffer is full and at most for the send timeout. The futures complete
     * one at a time on a thread of the producer, so code that depends on one should be short and must not wait for
     * another.
     */
    CompletableFuture<SendResult> sendAsync(Message message);

    /**
     * Sends like {@link #sendAsync}, but the broker does not respond. A message that was written to the socket is never
     * retried.
     */
    void sendOneWay(Message message);

    /** Waits until every earlier send has succeeded or failed. Failures are reported through the futures, not here. */
    void flush();

    /**
     * Stores a half message, which is invisible until its transaction is committed. Needs {@link Builder#transactions}
     * and a message without a delay. Throws {@link SendException}.
     */
    Transaction prepare(Message message);

    /**
     * Sends a message as a request. The future completes with a consumer's {@link #reply}, or fails with {@link
     * KeelException} after the timeout.
     */
    CompletableFuture<ReceivedMessage> request(Message message, Duration timeout);

    /** Replies to a {@link #request}. Throws {@link KeelException} if the requester has disconnected. */
    void reply(ReceivedMessage request, byte[] body);

    /**
     * Cancels a delayed message by its {@link SendResult#recallHandle}. Returns false if the message was already due.
     * RocketMQ needs {@code recallMessageEnable=true}.
     */
    boolean recall(String handle);

    /** Flushes, then closes the connections. */
    @Override
    void close();

    /** Configures and creates a producer. */
    final class Builder extends ClientBuilder<Builder> {
        private Duration sendTimeout = Duration.ofSeconds(30);
        private int bufferBytes = 32 << 20;
        private Compressor compressor = new Compressor(null, 0);
        private ProducerSettings.@Nullable Transactional transactional;

        private Builder(String nameService) {
            super(nameService);
        }

        /**
         * Sets how long a send may be queued and retried. An attempt that is in flight at the timeout is still awaited.
         * Default: 30 s.
         */
        public Builder sendTimeout(Duration value) {
            sendTimeout = Preconditions.positive("the send timeout", value);
            return this;
        }

        /**
         * Sets the memory for messages that are not yet acknowledged. Sends block while it is full. Default: 32 MiB.
         */
        public Builder bufferBytes(int value) {
            bufferBytes = (int) Preconditions.range("the buffer's bytes", value, 1, Integer.MAX_VALUE);
            return this;
        }

        /** Compresses each body of at least {@code minBytes}, if that makes it smaller. Default: no compression. */
        public Builder compression(Compression kind, int minBytes) {
            compressor = new Compressor(kind == Compression.NONE ? null : CompressionCodec.valueOf(kind.name()), (int)
                    Preconditions.range("minBytes", minBytes, 0, Integer.MAX_VALUE));
            return this;
        }

        /**
         * Enables {@link Producer#prepare}. When a transaction stays open, a broker calls the checker of any running
         * producer in the same producer group.
         */
        public Builder transactions(String group, TransactionChecker checker) {
            transactional =
                    new ProducerSettings.Transactional(Preconditions.group(group), Objects.requireNonNull(checker));
            return this;
        }

        /** Creates the client, which connects on first use. */
        public Producer build() {
            return factory().producer(new ProducerSettings(sendTimeout, bufferBytes, compressor, transactional));
        }
    }
}

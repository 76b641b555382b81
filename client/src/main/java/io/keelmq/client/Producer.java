package io.keelmq.client;

import io.keelmq.protocol.internal.compression.CompressionCodec;
import io.keelmq.protocol.internal.compression.Compressor;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages to any topic. Any thread; one producer serves a whole application.
 *
 * <p>Messages that wait for the same queue travel as a batch, without any added delay. An attempt that fails for a
 * passing reason is repeated, with the same id and before any later message of that queue, until the send timeout is
 * over. If only the answer was lost, that stores the message twice, unless its topic de-duplicates. When an
 * asynchronous send fails for good, so do the messages that wait behind it with the same ordering key.
 */
public interface Producer extends AutoCloseable {
    /** Begins a producer. The name service is {@code host:port}, or several joined by {@code ;}. */
    static Builder builder(String nameService) {
        return new Builder(nameService);
    }

    /** Returns once a broker has stored the message. Throws {@link SendException} if none has said so. */
    SendResult send(Message message);

    /**
     * As {@link #send}, but it blocks only while the buffer is full, for the send timeout at most. The futures complete
     * one after another on one thread of the producer: keep what depends on them short, and let it wait for no other.
     */
    CompletableFuture<SendResult> sendAsync(Message message);

    /** As {@link #sendAsync}, but the broker does not answer. A message that has left is never sent again. */
    void sendOneWay(Message message);

    /** Waits until every send that began before has succeeded or failed. Failures show in their futures, not here. */
    void flush();

    /**
     * Stores a message that stays invisible until it is committed. Needs {@link Builder#transactions}, and a message
     * without a delay. Throws {@link SendException}.
     */
    Transaction prepare(Message message);

    /**
     * Sends a message and waits for a consumer to {@link #reply}. The future fails with {@link KeelException} if none
     * has within the timeout.
     */
    CompletableFuture<ReceivedMessage> request(Message message, Duration timeout);

    /** Answers a {@link #request}. Throws {@link KeelException} if the requester is gone. */
    void reply(ReceivedMessage request, byte[] body);

    /**
     * Withdraws a delayed message by its {@link SendResult#recallHandle}; false if it was due already. RocketMQ needs
     * {@code recallMessageEnable=true}.
     */
    boolean recall(String handle);

    /** Flushes, then closes the connections. */
    @Override
    void close();

    /** A producer's settings. */
    final class Builder extends ClientBuilder<Builder> {
        private Duration sendTimeout = Duration.ofSeconds(30);
        private int bufferBytes = 32 << 20;
        private Compressor compressor = new Compressor(null, 0);
        private ProducerSettings.@Nullable Transactional transactional;

        private Builder(String nameService) {
            super(nameService);
        }

        /** For how long a send may wait and be tried again. An attempt that is under way is still awaited. Default: 30 s. */
        public Builder sendTimeout(Duration value) {
            sendTimeout = Preconditions.positive("the send timeout", value);
            return this;
        }

        /** The memory for messages that are not acknowledged yet. When it is full, sends block. Default: 32 MiB. */
        public Builder bufferBytes(int value) {
            bufferBytes = (int) Preconditions.range("the buffer's bytes", value, 1, Integer.MAX_VALUE);
            return this;
        }

        /** Packs each body of at least {@code minBytes}, if that makes it smaller. Default: none. */
        public Builder compression(Compression kind, int minBytes) {
            compressor = new Compressor(kind == Compression.NONE ? null : CompressionCodec.valueOf(kind.name()), (int)
                    Preconditions.range("minBytes", minBytes, 0, Integer.MAX_VALUE));
            return this;
        }

        /**
         * Allows {@link Producer#prepare}. When a transaction stays undecided, a broker asks the checker of any running
         * producer of the same group.
         */
        public Builder transactions(String group, TransactionChecker checker) {
            transactional =
                    new ProducerSettings.Transactional(Preconditions.group(group), Objects.requireNonNull(checker));
            return this;
        }

        /** Does not wait for a connection. */
        public Producer build() {
            return factory().producer(new ProducerSettings(sendTimeout, bufferBytes, compressor, transactional));
        }
    }
}

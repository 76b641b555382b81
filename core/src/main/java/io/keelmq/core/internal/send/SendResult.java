package io.keelmq.core.internal.send;

import static java.util.Objects.requireNonNull;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.support.Refusal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reports where the messages of one send were stored, or why they were not. The core reuses these objects, so a listener
 * must not keep one.
 */
public final class SendResult {
    /** A longer message id is not reported, which bounds the memory of sends that wait for a flush. */
    private static final int MAX_ID_BYTES = 128;

    private long token;
    private boolean syncFlush;
    private int queueId;
    private long firstQueueOffset;
    private int messages;
    private long[] commitLogOffsets = new long[1];
    private byte[] messageId = new byte[32];
    private int messageIdBytes;
    private @Nullable ClientConnection connection;
    private @Nullable SendListener listener;
    private @Nullable List<DeduplicatedSend.Location> places;
    private @Nullable TimerId timerId;
    private @Nullable BrokerException error;
    private @Nullable Duration exceededFlushTimeout;

    SendResult begin(ClientConnection from, long sendToken, SendListener to, PropertyBuffer properties) {
        connection = from;
        token = sendToken;
        listener = to;
        messages = 0;
        messageIdBytes = 0;
        if (properties.has(PropertyName.UNIQ_KEY)) {
            int at = properties.valueFrom(PropertyName.UNIQ_KEY);
            int bytes = properties.valueTo(PropertyName.UNIQ_KEY) - at;
            messageIdBytes = bytes <= MAX_ID_BYTES ? bytes : 0;
            if (messageIdBytes > messageId.length) {
                messageId = new byte[messageIdBytes];
            }
            System.arraycopy(properties.bytes(), at, messageId, 0, messageIdBytes);
        }
        return this;
    }

    void setTarget(int targetQueueId, boolean waitsForFlush) {
        queueId = targetQueueId;
        syncFlush = waitsForFlush;
    }

    /** Copies the outcome of one request of a batch that has been appended. */
    void setOutcome(AppendBatch records, int request) {
        Refusal refusal = records.refusal(request);
        if (refusal != null) {
            error = BrokerException.of(refusal);
            return;
        }
        firstQueueOffset = records.queueOffset(request);
        messages = records.messages(request);
        if (messages > commitLogOffsets.length) {
            commitLogOffsets = new long[messages];
        }
        for (int message = 0; message < messages; message++) {
            commitLogOffsets[message] = records.position(request, message);
        }
    }

    void setOutcome(List<DeduplicatedSend.Location> stored) {
        places = stored;
        messages = stored.size();
    }

    void setTimerId(@Nullable TimerId id) {
        timerId = id;
    }

    /** An earlier error stays, because it is the more exact one. */
    void fail(BrokerException cause) {
        error = error == null ? cause : error;
    }

    void setFlushTimedOut(Duration timeout) {
        exceededFlushTimeout = timeout;
    }

    /** Drops all references, so that a pooled result keeps no closed connection alive. */
    void clear() {
        connection = null;
        listener = null;
        places = null;
        timerId = null;
        error = null;
        exceededFlushTimeout = null;
    }

    int offsetCapacity() {
        return commitLogOffsets.length;
    }

    SendListener listener() {
        return requireNonNull(listener);
    }

    public ClientConnection connection() {
        return requireNonNull(connection);
    }

    public long token() {
        return token;
    }

    /** Null if the messages were stored. Otherwise the methods that describe them mean nothing. */
    public @Nullable BrokerException error() {
        return error;
    }

    /** Not null if the messages were stored, but were not flushed within this time. */
    public @Nullable Duration exceededFlushTimeout() {
        return exceededFlushTimeout;
    }

    /** Whether the topic's sends wait for a flush, so that a success means that the messages are on disk. */
    public boolean isSyncFlush() {
        return syncFlush;
    }

    public int messages() {
        return messages;
    }

    /** Whether the messages are known to follow each other in one queue. De-duplication may point to earlier copies. */
    public boolean isConsecutive() {
        return places == null;
    }

    public int queueId(int message) {
        return places == null ? queueId : places.get(message).queueId();
    }

    public long queueOffset(int message) {
        return places == null ? firstQueueOffset + message : places.get(message).offset();
    }

    public long commitLogOffset(int message) {
        return places == null ? commitLogOffsets[message] : places.get(message).position();
    }

    /** Holds the id of the message, or of the batch, in its first {@link #messageIdBytes} bytes. */
    public byte[] messageId() {
        return messageId;
    }

    public int messageIdBytes() {
        return messageIdBytes;
    }

    /** Null unless the message is a timer that can be recalled. */
    public @Nullable TimerId timerId() {
        return timerId;
    }
}

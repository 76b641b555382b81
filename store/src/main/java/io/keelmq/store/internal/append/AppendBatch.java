package io.keelmq.store.internal.append;

import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stages send requests as serialized records, so that they are appended together, and then holds their results. A
 * request is one message or a client's batch, and is stored whole in one log file or not at all. Reusable, and not
 * thread-safe.
 */
public final class AppendBatch {
    private static final int INITIAL_BYTES = 64 << 10;
    private static final int KEPT_BYTES = 2 << 20;

    /** Instances are reused, so only the first {@link #requests} of them are meaningful. */
    static final class Request {
        Topic topic;

        /** The topic that the messages are finally delivered to. It differs from {@code topic} for pending records. */
        Topic destination;

        int queueId;
        int firstMessage;
        int messages;
        int start;
        int bytes;
        long queueOffset;
        long position;

        @Nullable
        Refusal refusal;

        Request(Topic topic) {
            this.topic = topic;
            this.destination = topic;
        }

        boolean isOrphaned() {
            return topic.isDeleted() || destination.isDeleted();
        }
    }

    final RecordWriter writer;

    /**
     * Whether the batch holds copies of accepted messages, such as retries, which may use the space reserved for them.
     */
    final boolean internal;

    private final List<Request> requests = new ArrayList<>();
    private ByteBuffer direct = ByteBuffer.allocateDirect(INITIAL_BYTES);
    private ByteBuffer records = direct;
    private int[] messageStarts = new int[256];
    private int requestCount;
    private int messageCount;
    private int bytes;

    AppendBatch(Host storeHost, boolean internal) {
        this.internal = internal;
        writer = new RecordWriter(storeHost);
    }

    /** Starts a request and returns its index. */
    public int begin(Topic topic, int queueId) {
        return begin(topic, queueId, topic);
    }

    /**
     * Starts a request for pending records. They get the destination's flush mode, and are refused if it is deleted.
     */
    public int begin(Topic topic, int queueId, Topic destination) {
        Objects.checkIndex(queueId, TopicConfig.MAX_QUEUES);
        if (requestCount == requests.size()) {
            requests.add(new Request(topic));
        }
        Request request = requests.get(requestCount);
        request.topic = topic;
        request.destination = destination;
        request.queueId = queueId;
        request.firstMessage = messageCount;
        request.messages = 0;
        request.start = bytes;
        request.bytes = 0;
        request.refusal = null;
        return requestCount++;
    }

    /** Copies a message into the current request. */
    public void add(MessageDraft message) {
        if (!SysFlag.isQueued(message.sysFlag())) {
            throw new IllegalArgumentException("a prepared or rolled-back message cannot be appended to a queue");
        }
        Request request = requests.get(requestCount - 1);
        byte[] topic = request.topic.encodedName();
        reserve(writer.sizeOf(topic, message));
        int size = writer.write(records, bytes, topic, request.queueId, message);
        if (messageCount == messageStarts.length) {
            messageStarts = Arrays.copyOf(messageStarts, 2 * messageCount);
        }
        messageStarts[messageCount++] = bytes;
        bytes += size;
        request.messages++;
        request.bytes += size;
    }

    /**
     * Only garbage collection frees direct memory, and it may not run for a long time, so very large batches use the
     * heap.
     */
    private void reserve(int more) {
        if (more > records.capacity() - bytes) {
            int needed = Math.addExact(bytes, more);
            ByteBuffer larger;
            if (needed <= KEPT_BYTES) {
                direct = ByteBuffer.allocateDirect(Math.min(KEPT_BYTES, 4 * Integer.highestOneBit(needed)));
                larger = direct;
            } else {
                larger = ByteBuffer.allocate(Math.max(needed, bytes + bytes / 2));
            }
            records = larger.put(0, records, 0, bytes);
        }
    }

    /** Drops the current request. */
    public void abandon() {
        Request request = requests.get(--requestCount);
        bytes = request.start;
        messageCount = request.firstMessage;
    }

    public void clear() {
        requestCount = 0;
        messageCount = 0;
        bytes = 0;
        records = direct;
    }

    public int requests() {
        return requestCount;
    }

    public int bytes() {
        return bytes;
    }

    /** Returns why the request was refused, or null if it was stored. */
    public @Nullable Refusal refusal(int request) {
        return request(request).refusal;
    }

    /** Returns the queue offset of the request's first message. */
    public long queueOffset(int request) {
        return request(request).queueOffset;
    }

    public int messages(int request) {
        return request(request).messages;
    }

    public long position(int request, int message) {
        Request stored = request(request);
        return stored.position + messageStarts[stored.firstMessage + message] - stored.start;
    }

    Request request(int index) {
        return requests.get(index);
    }

    ByteBuffer records() {
        return records;
    }
}

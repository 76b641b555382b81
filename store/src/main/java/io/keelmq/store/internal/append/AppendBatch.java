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
 * Requests that are appended together, staged as the records that they will be, and afterwards their results. A
 * request is one message or a client's batch; it is stored whole, in one file, or not at all. Reusable; one thread.
 */
public final class AppendBatch {
    private static final int INITIAL_BYTES = 64 << 10;
    private static final int KEPT_BYTES = 2 << 20;

    /** Reused, so its fields mean something only for the first {@link #requests} of them. */
    static final class Request {
        Topic topic;

        /** Where the messages are bound in the end; another topic than theirs while they wait. */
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

    /** Whether it continues what the broker has already accepted, and so may use the room that is kept for that. */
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

    /** For messages that wait: they are as durable as the destination's, and refused if that is deleted. */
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
            throw new IllegalArgumentException("a prepared or rolled-back message has no place in a queue");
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

    /** Only the collector frees direct memory, and it may not run for long; so outsized batches go on the heap. */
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

    /** Null if the request was stored. */
    public @Nullable Refusal refusal(int request) {
        return request(request).refusal;
    }

    /** That of the request's first message. */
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

package io.keelmq.store.internal.dedup;

import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.DispatchHandler;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link TopicIds} of all topics with de-duplication within one memory budget, and adds the id of each message
 * that is dispatched to such a topic. A topic is tracked from its first send after the start. Thread-safe.
 */
public final class RecentIds implements DispatchHandler {
    /** What is known about an id that a producer has sent. */
    enum Verdict {
        NEW,
        MAYBE_DUPLICATE,
        /** It may be a duplicate too, and the caller must {@link RecentIdLoader load} the topic's ids. */
        NEEDS_LOAD
    }

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EXPIRY_INTERVAL_MILLIS = 1000;

    private final Map<String, TopicIds> topics = new ConcurrentHashMap<>();
    private final Time time;
    private long freeBytes;
    private long lastExpiryMillis;

    /** A topic that needs a generation of the smallest size may get it even beyond {@code maxBytes}. */
    public RecentIds(Time time, long maxBytes) {
        this.time = time;
        this.freeBytes = maxBytes;
    }

    /** The properties must have a message id. */
    static long hashOf(PropertyBuffer properties) {
        byte[] bytes = properties.bytes();
        int at = properties.valueFrom(PropertyName.UNIQ_KEY);
        int end = properties.valueTo(PropertyName.UNIQ_KEY);
        long hash = (long) end - at;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            hash = EntryFile.mix(EntryFile.mix(hash, (long) LONGS.get(bytes, at)), 0);
        }
        for (; at < end; at++) {
            hash = EntryFile.mix(hash, bytes[at]);
        }
        return EntryFile.mix(hash, 0);
    }

    /** Adds the id. Of several calls with one id, only the first can return {@link Verdict#NEW}. */
    synchronized Verdict checkAndAdd(Topic topic, long hash, long nowMillis) {
        TopicIds ids = idsOf(topic);
        boolean isNew = !ids.mayContain(hash);
        add(ids, hash, nowMillis);
        if (ids.isComplete(nowMillis)) {
            return isNew ? Verdict.NEW : Verdict.MAYBE_DUPLICATE;
        }
        return ids.loading ? Verdict.MAYBE_DUPLICATE : Verdict.NEEDS_LOAD;
    }

    long nowMillis() {
        return time.epochMillis();
    }

    /** A topic that was deleted and created again continues with no ids. */
    private TopicIds idsOf(Topic topic) {
        TopicIds ids = topics.get(topic.name());
        if (ids == null || ids.topic.isDeleted()) {
            freeBytes += ids == null ? 0 : ids.bytes();
            ids = new TopicIds(topic);
            topics.put(topic.name(), ids);
        }
        return ids;
    }

    /** Returns the topic's ids and the store time from which to read them, or null if a load has begun already. */
    synchronized RecentIdLoader.@Nullable Request beginLoad(Topic topic) {
        TopicIds ids = idsOf(topic);
        return ids.loading ? null : new RecentIdLoader.Request(ids, ids.beginLoad(time.epochMillis()));
    }

    synchronized void endLoad(RecentIdLoader.Request load, boolean succeeded) {
        load.ids().loading = false;
        if (succeeded) {
            load.ids().markLoaded(load.fromMillis());
        }
    }

    /** Returns the topic whose window a record's id belongs to. For a delayed or half message, it is the destination. */
    static String destinationOf(RecordView record) {
        return record.queueId() != PendingRecord.LEASES && record.topic().equals(Names.PENDING_TOPIC)
                ? PendingRecord.topicOf(record)
                : record.topic();
    }

    @Override
    public void apply(RecordView message) {
        if (topics.isEmpty()) {
            return;
        }
        String topic = destinationOf(message);
        if (topics.containsKey(topic) && message.properties().has(PropertyName.UNIQ_KEY)) {
            boolean isPending = message.topic().equals(Names.PENDING_TOPIC);
            addStored(topic, hashOf(message.properties()), message.storeTimeMillis(), isPending);
        }
    }

    private synchronized void addStored(String topic, long hash, long storeTimeMillis, boolean isPending) {
        TopicIds ids = topics.get(topic);
        if (ids != null) {
            add(ids, hash, storeTimeMillis);
            if (isPending) {
                ids.lastPendingMillis = Math.max(ids.lastPendingMillis, storeTimeMillis);
            }
        }
    }

    /** Returns false only if no delayed or half message for the topic has been dispatched within its window. */
    public synchronized boolean mayHavePending(Topic topic) {
        long nowMillis = time.epochMillis();
        TopicIds ids = topics.get(topic.name());
        return ids == null
                || ids.topic.isDeleted()
                || !ids.isComplete(nowMillis)
                || ids.lastPendingMillis >= nowMillis - topic.dedupWindowMillis();
    }

    private void add(TopicIds ids, long hash, long timeMillis) {
        long before = ids.bytes();
        ids.add(hash, timeMillis, freeBytes);
        freeBytes -= ids.bytes() - before;
    }

    @Override
    public void endRound() {
        if (!topics.isEmpty()) {
            dropExpired(time.epochMillis());
        }
    }

    private synchronized void dropExpired(long nowMillis) {
        if (Math.abs(nowMillis - lastExpiryMillis) < EXPIRY_INTERVAL_MILLIS) {
            return;
        }
        lastExpiryMillis = nowMillis;
        for (TopicIds ids : List.copyOf(topics.values())) {
            freeBytes += ids.bytes();
            if (ids.topic.isDeleted() || ids.topic.dedupWindowMillis() == 0) {
                topics.remove(ids.topic.name());
            } else {
                ids.dropExpired(nowMillis);
                freeBytes -= ids.bytes();
            }
        }
    }

    /** The part of the budget that no generation takes. */
    synchronized long freeBytes() {
        return freeBytes;
    }
}

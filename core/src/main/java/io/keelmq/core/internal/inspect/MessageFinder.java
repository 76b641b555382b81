package io.keelmq.core.internal.inspect;

import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.KeyQuery;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.TimeSearch;
import java.util.List;

/**
 * Reads stored messages for operators by key, id, offset or time, including those whose time to live has expired. It
 * blocks.
 */
public record MessageFinder(MessageReader reader) {
    private static final int MAX_BY_KEY = 64;

    /** Newest first. The key may be a message's id. */
    public List<RecordView> byKey(String topic, String key) {
        return byKey(topic, key, 0, Long.MAX_VALUE);
    }

    public List<RecordView> byKey(String topic, String key, long sinceMillis, long untilMillis) {
        return find(new KeyQuery(topic, KeyQuery.Kind.KEY, key, sinceMillis, untilMillis, MAX_BY_KEY));
    }

    /** Newest first. */
    public List<RecordView> byId(String topic, String id) {
        return find(new KeyQuery(topic, KeyQuery.Kind.UNIQUE_KEY, id, 0, Long.MAX_VALUE, MAX_BY_KEY));
    }

    private List<RecordView> find(KeyQuery query) {
        if (reader.totalMessages(query.topic()) == 0) {
            return List.of();
        }
        return views(AdminExecutor.await(reader.byKey(query)).records());
    }

    /** Returns up to {@code max} messages and about 4 MiB. The list is empty only at the end of the queue. */
    public List<RecordView> from(String topic, int queueId, long offset, int max) {
        return views(AdminExecutor.await(reader.copyRecords(topic, queueId, offset, max)));
    }

    public List<TimeSearch.SortedRange> offsetsBetween(String topic, int queueId, long fromMillis, long toMillis) {
        return AdminExecutor.await(reader.offsetsBetween(topic, queueId, fromMillis, toMillis));
    }

    /** -1 if there is no message at or after the offset. */
    public long storeTimeAt(String topic, int queueId, long offset) {
        return AdminExecutor.await(reader.storeTimeAt(topic, queueId, offset));
    }

    private static List<RecordView> views(List<byte[]> records) {
        return records.stream().map(RecordView::of).toList();
    }
}

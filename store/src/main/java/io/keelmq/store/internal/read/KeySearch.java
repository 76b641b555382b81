package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.indexfile.internal.IndexState;
import io.keelmq.indexfile.internal.KeyBatch;
import io.keelmq.indexfile.internal.KeyCursor;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Runs one {@link KeyQuery} in short steps, so that other look-ups can take turns with it. Not thread-safe. */
final class KeySearch {
    /** With one more message of the largest size, a response still fits in a frame. */
    private static final int MAX_RESULT_BYTES = 8 << 20;

    private static final int ENTRIES_PER_STEP = 512;

    private final KeyQuery query;
    private final CheckedLogReader log;
    private final KeyIndex index;
    private final Predicate<RecordView> isVisible;
    private final KeyCursor cursor;
    private final List<byte[]> records = new ArrayList<>();
    private long lastPosition = Long.MAX_VALUE;
    private long bytes;
    private boolean truncated;

    KeySearch(KeyQuery query, CheckedLogReader log, KeyIndex index, Predicate<RecordView> isVisible) {
        this.query = query;
        this.log = log;
        this.index = index;
        this.isVisible = isVisible;
        int hash =
                switch (query.kind()) {
                    case KEY, UNIQUE_KEY -> KeyBatch.hashOfKey(query.topic(), query.key());
                    case TAG -> KeyBatch.hashOfTag(query.topic(), query.key());
                    case BINARY_KEY -> KeyBatch.hashOfBinaryKey(query.topic(), query.key());
                };
        cursor = new KeyCursor(index, hash, query.fromMillis(), query.toMillis());
    }

    /** Returns whether another step is needed. It may block on the disk, and can be repeated after an exception. */
    @SuppressWarnings("ThreadPriorityCheck") // only latency depends on the yield
    boolean step() throws IOException {
        Thread.yield(); // on a busy CPU, a pull would otherwise wait for the end of this thread's time slice
        try (LogReader reader = log.newReader()) {
            return cursor.step(ENTRIES_PER_STEP, position -> offer(reader, position));
        }
    }

    KeyResult result() {
        List<IndexFile> files = index.files();
        IndexState newest = files.isEmpty() ? null : files.get(files.size() - 1).state();
        return new KeyResult(
                records,
                truncated,
                newest == null ? 0 : newest.lastTimeMillis(),
                newest == null ? 0 : newest.lastPosition());
    }

    private boolean offer(LogReader reader, long position) throws IOException {
        if (position >= lastPosition) {
            return true;
        }
        reader.release();
        RecordView record = reader.record();
        if (!log.tryRead(reader, position)) {
            log.reportUnlessExpired(position, "a record found by key");
        } else if (matches(record) && isVisible.test(record)) {
            truncated =
                    records.size() >= query.maxMessages() || (bytes > 0 && bytes + record.size() > MAX_RESULT_BYTES);
            if (!truncated) {
                records.add(record.copy());
                bytes += record.size();
            }
        }
        lastPosition = position;
        return !truncated;
    }

    private boolean matches(RecordView record) {
        if (!record.topic().equals(query.topic())
                || record.storeTimeMillis() < query.fromMillis()
                || record.storeTimeMillis() > query.toMillis()) {
            return false;
        }
        PropertyBuffer properties = record.properties();
        boolean isUniqueKey = query.key().equals(properties.value(PropertyName.UNIQ_KEY));
        String keys = properties.value(PropertyName.KEYS);
        return switch (query.kind()) {
            case KEY ->
                isUniqueKey || (keys != null && List.of(keys.split(" ", -1)).contains(query.key()));
            case UNIQUE_KEY -> isUniqueKey;
            case BINARY_KEY -> query.key().equals(properties.value(PropertyName.BINARY_KEY));
            case TAG -> query.key().equals(properties.value(PropertyName.TAGS));
        };
    }
}

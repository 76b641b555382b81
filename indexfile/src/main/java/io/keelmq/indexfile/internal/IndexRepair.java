package io.keelmq.indexfile.internal;

import io.keelmq.message.internal.RecordView;
import java.io.IOException;

/** Rebuilds a damaged IndexFile from the CommitLog records in [{@link #scanFrom}, {@link #scanTo}). Not thread-safe. */
public final class IndexRepair {
    private final IndexState old;
    private final IndexFile fresh;
    private final Runnable install;
    private final KeyBatch keys = new KeyBatch();

    IndexRepair(IndexState old, IndexFile fresh, Runnable install) {
        this.old = old;
        this.fresh = fresh;
        this.install = install;
    }

    public long scanFrom() {
        return old.firstPosition();
    }

    /** Returns the position just after the start of the last record. */
    public long scanTo() {
        return old.lastPosition() + 1;
    }

    /** Accepts a message of the range. Messages must come in log order. */
    public void offer(RecordView record) {
        keys.add(record);
        if (keys.isLarge()) {
            enter();
        }
    }

    private void enter() {
        int from = 0;
        while (from < keys.size()
                && keys.position(from) == old.firstPosition()
                && keys.keyNumber(from) < old.firstKey()) {
            from++;
        }
        fresh.add(keys, from, keys.size());
        keys.clear();
    }

    /** Replaces the damaged file with the rebuilt one. The next checkpoint flushes it. */
    public void finish() throws IOException {
        enter();
        fresh.close();
        fresh.write(true);
        install.run();
    }
}

package io.keelmq.indexfile.internal;

import io.keelmq.message.internal.RecordView;
import java.io.IOException;

/** Writes an index file anew from the records in [{@link #scanFrom}, {@link #scanTo}). One thread. */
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

    /** Just behind the start of the last record. */
    public long scanTo() {
        return old.lastPosition() + 1;
    }

    /** Takes the messages of the range, in log order. */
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

    /** Puts the new file in service. The next checkpoint forces it. */
    public void finish() throws IOException {
        enter();
        fresh.close();
        fresh.write(true);
        install.run();
    }
}

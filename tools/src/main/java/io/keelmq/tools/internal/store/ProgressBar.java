package io.keelmq.tools.internal.store;

import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Units;

/** Shows the store's progress on the terminal. */
final class ProgressBar implements ProgressListener, AutoCloseable {
    private final ProgressLine line;
    private boolean ended;

    ProgressBar(Terminal terminal) {
        line = new ProgressLine(terminal);
    }

    @Override
    public void report(String activity, long doneBytes, long totalBytes) {
        if (ended) {
            return;
        }
        line.update(
                (double) doneBytes / Math.max(1, totalBytes),
                () -> activity + ": " + Units.bytes(doneBytes) + " of " + Units.bytes(totalBytes));
    }

    void clear() {
        line.clear();
    }

    /** Shows no more progress: buffered output that is under way would be mixed with it. */
    @Override
    public void close() {
        ended = true;
        line.close();
    }
}

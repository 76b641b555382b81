package io.keelmq.tools.internal.store;

import io.keelmq.store.internal.support.ProgressListener;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Units;

/** Shows the progress of a store command on the terminal. */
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

    /** Stops showing progress, which would otherwise mix with buffered output. */
    @Override
    public void close() {
        ended = true;
        line.close();
    }
}

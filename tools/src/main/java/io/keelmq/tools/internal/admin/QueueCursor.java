package io.keelmq.tools.internal.admin;

import io.keelmq.client.QueueId;

/** Tracks the position of {@code consume} or {@code export} in one queue. */
final class QueueCursor {
    static final long NEVER_COMMITTED = -1;

    final QueueId queue;
    /** The queue's end offset when reading began. */
    final long end;
    /** Everything below this offset was printed or filtered out. */
    long next;
    /** The offset that needs no commit, usually the last committed one. */
    long committed;

    QueueCursor(QueueId queue, long next, long end, long committed) {
        this.queue = queue;
        this.next = next;
        this.end = end;
        this.committed = committed;
    }
}

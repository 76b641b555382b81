package io.keelmq.tools.internal.admin;

import io.keelmq.client.QueueId;

/** A reader's place in one queue. */
final class QueueCursor {
    static final long NEVER_COMMITTED = -1;

    final QueueId queue;
    /** Where the queue ended when reading began. */
    final long end;
    /** Everything below this offset was printed or filtered out. */
    long next;
    /** What needs no commit. */
    long committed;

    QueueCursor(QueueId queue, long next, long end, long committed) {
        this.queue = queue;
        this.next = next;
        this.end = end;
        this.committed = committed;
    }
}

package io.keelmq.core.internal.stats;

import io.keelmq.store.internal.support.LatencyHistogram;
import java.util.concurrent.atomic.LongAdder;

/** Counts the messages and bytes that the broker has received and delivered since its start. Thread-safe. */
public final class TrafficCounters {
    public final LongAdder messagesIn = new LongAdder();
    public final LongAdder messagesOut = new LongAdder();
    public final LongAdder bytesOut = new LongAdder();

    /** The time from reading a send until its response is ready. */
    public final LatencyHistogram sendLatency = new LatencyHistogram();

    public void delivered(int messages, long bytes) {
        if (messages > 0) {
            messagesOut.add(messages);
            bytesOut.add(bytes);
        }
    }
}

package io.keelmq.core.internal.stats;

import io.keelmq.store.internal.support.LatencyHistogram;
import java.util.concurrent.atomic.LongAdder;

/** The running totals of this run. Any thread. */
public final class TrafficCounters {
    public final LongAdder messagesIn = new LongAdder();
    public final LongAdder messagesOut = new LongAdder();
    public final LongAdder bytesOut = new LongAdder();

    /** From the reading of a send until its answer is ready. */
    public final LatencyHistogram sendLatency = new LatencyHistogram();

    public void delivered(int messages, long bytes) {
        if (messages > 0) {
            messagesOut.add(messages);
            bytesOut.add(bytes);
        }
    }
}

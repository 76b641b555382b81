package io.keelmq.transport.internal;

import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;

/**
 * Counts the response bytes that the sockets of one event loop have not taken yet. Each connection has its own bound,
 * but thousands that stop reading add up. So above the limit, responses are kept small and connections pause sooner.
 */
final class UnsentBytes {
    private static final WriteBufferWaterMark TIGHT = new WriteBufferWaterMark(2 << 10, 4 << 10);

    private final long limitBytes;
    /** Only the event loop writes it. */
    private volatile long bytes;

    /** For responses that are being prepared. Guarded by this. */
    private long reservedBytes;

    UnsentBytes(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    boolean isOverLimit() {
        return bytes > limitBytes;
    }

    int largestResponseBytes() {
        return largestWith(bytes);
    }

    private int largestWith(long usedBytes) {
        return usedBytes > 3 * limitBytes ? 4 << 10 : usedBytes > limitBytes ? 64 << 10 : Integer.MAX_VALUE;
    }

    /** How many more bytes a response may take that has already reserved {@code ownBytes}. Callable from any thread. */
    synchronized int availableTo(int ownBytes) {
        return largestWith(bytes + reservedBytes - ownBytes) - ownBytes;
    }

    /** Callable from any thread. */
    synchronized boolean tryReserve(int ownBytes, int moreBytes) {
        boolean fits = moreBytes <= availableTo(ownBytes);
        reservedBytes += fits ? moreBytes : 0;
        return fits;
    }

    synchronized void release(int ownBytes) {
        reservedBytes -= ownBytes;
    }

    /** Replaces what was last counted for the channel, and returns its new count. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    long recount(Channel channel, long counted) {
        WriteBufferWaterMark mark = channel.config().getWriteBufferWaterMark();
        long pending = 0;
        if (channel.isActive()) { // Netty only reports the distance to the next water mark
            pending = channel.isWritable()
                    ? Math.max(0, mark.high() - channel.bytesBeforeUnwritable())
                    : mark.low() + channel.bytesBeforeWritable();
        }
        bytes += pending - counted;
        WriteBufferWaterMark wanted = isOverLimit() ? TIGHT : WriteBufferWaterMark.DEFAULT;
        if (mark.high() != wanted.high()) {
            channel.config().setWriteBufferWaterMark(wanted);
        }
        return pending;
    }
}

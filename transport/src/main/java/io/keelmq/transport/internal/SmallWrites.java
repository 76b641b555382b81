package io.keelmq.transport.internal;

import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/**
 * Joins the small responses that one connection writes in a row, because a buffer for each would cost more than its bytes.
 * All connections of an event loop share it.
 */
final class SmallWrites {

    static final int MAX_WRITE_BYTES = 1 << 10;

    private final byte[] bytes = new byte[16 << 10];
    private @Nullable Channel channel;
    private int length;

    void add(Channel target, byte[] frames, int count) {
        if (!target.equals(channel) || count > bytes.length - length) {
            passOn();
            channel = target;
        }
        System.arraycopy(frames, 0, bytes, length, count);
        length += count;
    }

    /** Hands this channel's bytes to Netty. Call it before any other write to the channel, and before a flush. */
    void passOn(Channel target) {
        if (target.equals(channel)) {
            passOn();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a failed write reaches the pipeline, which closes the channel
    private void passOn() {
        Channel target = channel;
        int count = length;
        channel = null;
        length = 0;
        if (target != null && target.isActive()) {
            target.write(target.alloc().directBuffer(count).writeBytes(bytes, 0, count), target.voidPromise());
        }
    }
}

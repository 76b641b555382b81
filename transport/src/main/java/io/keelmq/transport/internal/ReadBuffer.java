package io.keelmq.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;

/**
 * Provides the one buffer that all connections of an event loop read into. So reads are large, the buffer stays in the
 * CPU's cache, and an idle connection needs none. Bytes that a read leaves unhandled must be copied out before the next
 * read.
 */
final class ReadBuffer {
    static final int SMALL_READ_BYTES = 4 << 10;
    private static final int FULL_READ_BYTES = 256 << 10;
    private static final int READS_PER_TURN = 4;

    private final ByteBuffer bytes = ByteBuffer.allocateDirect(FULL_READ_BYTES);
    private final ByteBuf full = lend(FULL_READ_BYTES);
    private final ByteBuf small = lend(SMALL_READ_BYTES);

    private ByteBuf lend(int capacity) {
        return Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(bytes.slice(0, capacity)));
    }

    /** The last read starts at index 0. */
    ByteBuffer bytes() {
        return bytes;
    }

    RecvByteBufAllocator allocator(BooleanSupplier mayReadFully) {
        return new DefaultMaxMessagesRecvByteBufAllocator(READS_PER_TURN) {
            @Override
            @SuppressWarnings("deprecation") // Netty's own interface returns the deprecated type
            public Handle newHandle() {
                return new MaxMessageHandle() {
                    @Override
                    public ByteBuf allocate(ByteBufAllocator unused) {
                        return (mayReadFully.getAsBoolean() ? full : small).clear();
                    }

                    @Override
                    public int guess() {
                        return FULL_READ_BYTES;
                    }
                };
            }
        };
    }
}

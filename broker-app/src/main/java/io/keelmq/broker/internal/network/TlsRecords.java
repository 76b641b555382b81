package io.keelmq.broker.internal.network;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import java.util.concurrent.Future;
import javax.net.ssl.SSLException;

/**
 * Hands the TLS engine whole records only. It would keep a part of one in the buffer that it came in, which all connections
 * share; here that part is copied, and counted like a part of a frame.
 */
final class TlsRecords extends ChannelInboundHandlerAdapter {
    private static final int HEAD_BYTES = 5;
    private static final int LENGTH_AT = 3;
    private static final int MAX_RECORD_BYTES = HEAD_BYTES + (16 << 10) + 2048;

    private final FrameReader reader;
    private final Future<?> handshake;
    private final Backlog part;

    TlsRecords(FrameReader reader, Future<?> handshake, MemoryBudget budget) {
        this.reader = reader;
        this.handshake = handshake;
        part = new Backlog(budget);
    }

    boolean isUnfinished() {
        return part.size() > 0 || !handshake.isDone();
    }

    void drop() {
        part.dropUpTo(part.to());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        if (reader.connection().isClosing()) {
            return;
        }
        reader.beforeRead();
        ByteBuf bytes = (ByteBuf) read;
        ByteBuf all = context.alloc().directBuffer(part.size() + bytes.readableBytes());
        all.writeBytes(part.bytes().slice(part.from(), part.size())).writeBytes(bytes);
        drop();
        int whole = endOfWholeRecords(all);
        int rest = all.readableBytes() - whole;
        part.append(all.nioBuffer(whole, rest), 0, rest, rest);
        context.fireChannelRead(all.writerIndex(whole));
        reader.afterRead();
    }

    private static int endOfWholeRecords(ByteBuf all) {
        int end = all.readableBytes();
        int at = 0;
        while (end - at >= HEAD_BYTES) {
            int recordBytes = HEAD_BYTES + all.getUnsignedShort(at + LENGTH_AT);
            if (recordBytes > MAX_RECORD_BYTES) {
                all.release();
                throw new DecoderException(new SSLException("a record claims " + recordBytes + " bytes"));
            }
            if (recordBytes > end - at) {
                break;
            }
            at += recordBytes;
        }
        return at;
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        drop();
        context.fireChannelInactive();
    }
}

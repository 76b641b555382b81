package io.keelmq.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import javax.net.ssl.SSLException;

/**
 * Passes the TLS engine one whole record at a time. Otherwise the engine would keep a partial record in the read
 * buffer, which all connections share. Here the partial record is copied, and counted like a partial frame.
 */
final class TlsRecordSplitter extends ChannelInboundHandlerAdapter {
    private static final int HEAD_BYTES = 5;
    private static final int LENGTH_AT = 3;
    private static final int MAX_RECORD_BYTES = HEAD_BYTES + (16 << 10) + 2048;

    /** A handshake takes a dozen. Key updates and renegotiations cost work and responses that no other limit counts. */
    private static final int MAX_RECORDS_WITHOUT_DATA = 256;

    private final SslHandler engine;
    private final InputBuffer part;
    private final Runnable beforeRead;
    private final Runnable afterRead;
    private int recordsWithoutData;
    private boolean hadData;

    TlsRecordSplitter(SslHandler engine, MemoryBudget budget, Runnable beforeRead, Runnable afterRead) {
        this.engine = engine;
        this.beforeRead = beforeRead;
        this.afterRead = afterRead;
        part = new InputBuffer(budget);
    }

    /** Returns this handler, the engine, and a handler that notices when the engine yields data. */
    List<ChannelHandler> handlers() {
        return List.of(this, engine, new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object data) {
                hadData = true;
                context.fireChannelRead(data);
            }
        });
    }

    boolean isUnfinished() {
        return part.size() > 0 || !engine.handshakeFuture().isDone();
    }

    void drop() {
        part.dropUpTo(part.to());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) throws SSLException {
        beforeRead.run();
        ByteBuf bytes = (ByteBuf) read;
        ByteBuf all = context.alloc().directBuffer(part.size() + bytes.readableBytes());
        try {
            all.writeBytes(part.bytes().slice(part.from(), part.size())).writeBytes(bytes);
            drop();
            feed(context, all);
            part.append(all.nioBuffer(), 0, all.readableBytes(), all.readableBytes());
        } finally {
            all.release();
            bytes.release();
        }
        afterRead.run();
    }

    private void feed(ChannelHandlerContext context, ByteBuf all) throws SSLException {
        while (all.readableBytes() >= HEAD_BYTES && context.channel().isActive()) {
            int recordBytes = HEAD_BYTES + all.getUnsignedShort(all.readerIndex() + LENGTH_AT);
            if (recordBytes > MAX_RECORD_BYTES) {
                throw new SSLException("a record claims " + recordBytes + " bytes");
            }
            if (recordsWithoutData > MAX_RECORDS_WITHOUT_DATA) {
                throw new SSLException("over " + MAX_RECORDS_WITHOUT_DATA + " records have held no data");
            }
            if (recordBytes > all.readableBytes()) {
                return;
            }
            hadData = false;
            context.fireChannelRead(all.readRetainedSlice(recordBytes));
            recordsWithoutData += hadData ? 0 : 1;
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        drop();
        context.fireChannelInactive();
    }
}

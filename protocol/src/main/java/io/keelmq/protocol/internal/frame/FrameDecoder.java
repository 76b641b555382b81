package io.keelmq.protocol.internal.frame;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a Netty channel's bytes into {@link Frame}s. After a {@link MalformedFrameException} the channel must be
 * closed.
 */
public final class FrameDecoder extends ByteToMessageDecoder {
    private final FrameView view = new FrameView();

    /** The frame being received. Its body is filled as bytes arrive, so that a large body is copied only once. */
    private @Nullable Frame unfinished;

    private int filled;

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        Frame frame = unfinished != null ? unfinished : readHeader(in);
        if (frame != null) {
            int bytes = Math.min(in.readableBytes(), frame.body().length - filled);
            in.readBytes(frame.body(), filled, bytes);
            filled += bytes;
            unfinished = frame;
            if (filled == frame.body().length) {
                unfinished = null;
                filled = 0;
                out.add(frame);
            }
        }
    }

    /** Returns null until the whole header has arrived. */
    private @Nullable Frame readHeader(ByteBuf in) {
        if (in.readableBytes() < FrameLayout.PREFIX_BYTES) {
            return null;
        }
        ByteBuffer bytes = in.nioBuffer();
        try {
            int frameBytes = FrameLayout.frameBytes(bytes, bytes.position());
            int headBytes = FrameLayout.PREFIX_BYTES + FrameLayout.headerBytes(bytes, bytes.position());
            if (headBytes > in.readableBytes()) {
                return null;
            }
            Frame frame = view.wrap(bytes, bytes.position(), headBytes).toFrame();
            in.skipBytes(headBytes);
            return frame.body(new byte[frameBytes - headBytes]);
        } catch (MalformedFrameException e) {
            in.skipBytes(in.readableBytes());
            throw e;
        }
    }
}

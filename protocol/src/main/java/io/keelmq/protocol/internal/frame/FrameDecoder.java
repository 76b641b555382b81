package io.keelmq.protocol.internal.frame;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.util.List;

/** Turns a channel's bytes into {@link Frame}s. After a {@link MalformedFrameException} the channel must be closed. */
public final class FrameDecoder extends ByteToMessageDecoder {
    private final FrameView view = new FrameView();

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (in.readableBytes() < FrameLayout.PREFIX_BYTES) {
            return;
        }
        ByteBuffer bytes = in.nioBuffer();
        try {
            int frameBytes = FrameLayout.frameBytes(bytes, bytes.position());
            if (frameBytes <= in.readableBytes()) {
                out.add(view.wrap(bytes, bytes.position(), frameBytes).toFrame());
                in.skipBytes(frameBytes);
            }
        } catch (MalformedFrameException e) {
            in.skipBytes(in.readableBytes());
            throw e;
        }
    }
}

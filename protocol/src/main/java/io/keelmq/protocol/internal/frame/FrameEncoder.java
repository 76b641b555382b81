package io.keelmq.protocol.internal.frame;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToByteEncoder;

/** Encodes {@link Frame}s into a Netty channel's bytes. Each channel needs its own instance. */
public final class FrameEncoder extends MessageToByteEncoder<Frame> {
    private final ByteSink head = new ByteSink();
    private final HeaderEncoding encoding;

    public FrameEncoder(HeaderEncoding encoding) {
        super(Frame.class);
        this.encoding = encoding;
    }

    @Override
    protected void encode(ChannelHandlerContext context, Frame frame, ByteBuf out) {
        FrameWriter.writeHeader(frame, encoding, head.clear());
        out.ensureWritable(head.length() + frame.body().length);
        out.writeBytes(head.bytes(), 0, head.length()).writeBytes(frame.body());
    }
}

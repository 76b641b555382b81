package io.keelmq.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameDecoder;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import java.util.ArrayList;
import java.util.List;

/**
 * Fuzzes the frame decoder: it must give the same frames however the reads split the stream. The first byte is the read
 * size.
 */
final class FrameTarget implements FuzzTarget {
    @Override
    public List<byte[]> seeds() {
        ByteSink stream = new ByteSink().int8(7);
        for (HeaderEncoding encoding : HeaderEncoding.values()) {
            HeaderTarget.samples().forEach(frame -> stream.put(FrameWriter.encode(frame, encoding)));
        }
        return List.of(stream.toArray());
    }

    @Override
    public void test(byte[] input) {
        if (input.length > 1) {
            assertThat(decode(input, 1 + (input[0] & 0xFF))).isEqualTo(decode(input, input.length));
        }
    }

    private static List<Object> decode(byte[] input, int readBytes) {
        EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder());
        List<Object> seen = new ArrayList<>();
        try {
            for (int at = 1; at < input.length; at += readBytes) {
                channel.writeInbound(Unpooled.copiedBuffer(input, at, Math.min(readBytes, input.length - at)));
            }
        } catch (DecoderException e) {
            assertThat(e).hasCauseInstanceOf(MalformedFrameException.class);
            seen.add("malformed");
        }
        channel.inboundMessages().forEach(frame -> seen.add(HeaderTarget.contentOf((Frame) frame)));
        channel.finishAndReleaseAll();
        return seen;
    }
}

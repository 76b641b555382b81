package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONWriter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FramePropertiesTest {
    private static final int[] AWKWARD =
            "\"\\/\0\1\2\n\37 {}:,u0é中💰".codePoints().toArray();

    private final FrameView reused = new FrameView();

    private static String text(Random random, int maxLength) {
        StringBuilder text = new StringBuilder();
        int oneAwkwardIn = 1 + random.nextInt(20);
        for (int left = 1 + random.nextInt(maxLength); left > 0; left--) {
            text.appendCodePoint(
                    random.nextInt(oneAwkwardIn) == 0
                            ? AWKWARD[random.nextInt(AWKWARD.length)]
                            : 'a' + random.nextInt(26));
        }
        return text.toString();
    }

    private static Frame frame(Random random) {
        byte[] body = new byte[random.nextInt(50)];
        random.nextBytes(body);
        Frame frame = new Frame((short) random.nextInt(), random.nextInt(4))
                .opaque(random.nextInt())
                .body(body);
        for (int left = random.nextInt(12); left > 0; left--) {
            frame.field(text(random, 3), text(random, random.nextInt(30) == 0 ? 5000 : 80));
        }
        return frame.remark(random.nextBoolean() ? text(random, 40) : null);
    }

    @Property(seed = "1", tries = 500)
    void aFrameRoundTripsInEitherEncodingAndAnyChunks(@ForAll long seed, @ForAll HeaderEncoding encoding) {
        Random random = new Random(seed);
        List<Frame> sent = List.of(frame(random), frame(random), frame(random));
        EmbeddedChannel channel = new EmbeddedChannel(new FrameEncoder(encoding), new FrameDecoder());

        for (Frame frame : sent) {
            channel.writeOutbound(frame);
            ByteBuf bytes = channel.readOutbound();
            while (bytes.isReadable()) {
                channel.writeInbound(bytes.readRetainedSlice(1 + random.nextInt(bytes.readableBytes())));
            }
            bytes.release();
        }

        assertThat(List.copyOf(channel.inboundMessages()))
                .usingRecursiveComparison()
                .isEqualTo(sent);
    }

    @Property(seed = "2", tries = 1000)
    void agreesWithAJsonLibraryInBothDirections(@ForAll long seed) {
        Frame frame = frame(new Random(seed)).body(new byte[0]);
        byte[] ours = FrameWriter.encode(frame, HeaderEncoding.JSON);
        JSONObject parsed = JSON.parseObject(new String(ours, 8, ours.length - 8, UTF_8));
        assertThat(parsed.get("extFields")).isEqualTo(frame.fields());

        String theirs = seed % 2 == 0
                ? JSON.toJSONString(parsed, JSONWriter.Feature.EscapeNoneAscii)
                : JSON.toJSONString(parsed, JSONWriter.Feature.PrettyFormat);
        Frame read = Frames.read(Frames.withHeader(0, theirs.getBytes(UTF_8)));

        assertThat(read.fields()).isEqualTo(frame.fields());
        assertThat(read.remark()).isEqualTo(frame.remark());
        assertThat(read.opaque()).isEqualTo(frame.opaque());
    }

    @Property(seed = "3", tries = 5000)
    void aDamagedHeaderIsReadOrRefusedAndHarmsNoLaterOne(@ForAll long seed, @ForAll HeaderEncoding encoding) {
        Random random = new Random(seed);
        Frame frame = frame(random).body(new byte[0]);
        byte[] valid = FrameWriter.encode(frame, encoding);
        byte[] header = Arrays.copyOfRange(
                valid, 8, random.nextBoolean() ? valid.length : 9 + random.nextInt(valid.length - 8));
        for (int left = random.nextInt(4); left > 0; left--) {
            header[random.nextInt(header.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : AWKWARD[random.nextInt(AWKWARD.length)]);
        }
        byte[] damaged = Frames.withHeader(valid[4], header);

        try {
            reused.wrap(ByteBuffer.wrap(damaged), 0, damaged.length).toFrame();
        } catch (MalformedFrameException refused) {
            assertThat(refused).hasMessageContaining("header");
        }

        assertThat(reused.wrap(ByteBuffer.wrap(valid), 0, valid.length)
                        .toFrame()
                        .fields())
                .isEqualTo(frame.fields());
    }

    @Property(seed = "4", tries = 5000)
    void numbersAreWrittenAsTheJdkWritesThem(@ForAll long seed) {
        Random random = new Random(seed);
        long value = random.nextLong() >> random.nextInt(64);

        assertThat(new ByteSink().decimal(value).int8(' ').hex(value).toArray())
                .asString(US_ASCII)
                .isEqualTo(value + " " + HexFormat.of().withUpperCase().toHexDigits(value));
    }

    @Test
    void everyGroupOfFourDigitsIsWrittenRightInEveryPlace() {
        for (long digits = 0; digits < 10_000; digits++) {
            long everywhere = digits * 1_0001_0001_0001L;
            assertThat(new ByteSink()
                            .decimal(digits)
                            .int8(' ')
                            .decimal(everywhere)
                            .toArray())
                    .asString(US_ASCII)
                    .isEqualTo(digits + " " + everywhere);
        }
    }
}

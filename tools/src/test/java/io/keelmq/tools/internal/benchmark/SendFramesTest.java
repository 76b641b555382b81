package io.keelmq.tools.internal.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendFramesTest {
    @ParameterizedTest
    @CsvSource({"JSON,false", "JSON,true", "BINARY,false", "BINARY,true"})
    void patchedFramesAreValidAndEachHasItsOwnKey(HeaderEncoding encoding, boolean shuffled) {
        var frames = new SendFrames(
                "T", 10_000, new RequestPattern(20, 1, 3, 1, 0, new HeaderStyle(encoding, shuffled)), 42);
        Set<List<String>> fieldOrders = new HashSet<>();
        for (int i = 0; i < 10_000; i += 9) {
            ByteBuffer out = ByteBuffer.allocate(1024);
            frames.write(out, i % 7, i + 5, i, 1234);
            FrameView send = new FrameView().wrap(out, 0, out.position());

            assertThat(FrameLayout.frameBytes(out, 0)).isEqualTo(out.position());
            assertThat(PreparedRequest.idOf(send)).isEqualTo(i + 5);
            assertThat(send.text("e")).isEqualTo(Integer.toString(i));
            String serial = String.format(Locale.ROOT, "%012d", i / 9 + 1);
            assertThat(send.text("i"))
                    .isEqualTo("KEYS\1order-" + serial + "\2UNIQ_KEY\0017F00000000000000002A" + serial
                            + "\2WAIT\1true\2TAGS\1paid\2");
            assertThat(send.bodyBytes()).isEqualTo(20);
            assertThat(out.getLong(send.bodyAt() + Long.BYTES)).isEqualTo(1234);
            assertThat(out.get(Integer.BYTES) == 1).isEqualTo(encoding == HeaderEncoding.BINARY);
            fieldOrders.add(List.copyOf(send.toFrame().fields().keySet()));
        }
        assertThat(fieldOrders).hasSize(shuffled ? 7 : 1);
    }
}

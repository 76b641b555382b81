package io.keelmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.frame.ByteSink;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Fuzzes batch bodies: the entries must fill the body exactly, and their properties must match a simple split. */
final class BatchTarget implements FuzzTarget {
    private final BatchBody entries = new BatchBody();
    private final PropertyBuffer properties = new PropertyBuffer();

    @Override
    public List<byte[]> seeds() {
        ByteSink body = new ByteSink();
        BatchBody.write(body, 1, new byte[5], "KEYS\1a b\2TAGS\1né\2DELAY\0013\2DELAY\0014");
        BatchBody.write(body, 2, new byte[1], "UNIQ_KEY\1AB\2__CRC32#\0011\2POP_CK\1x\2");
        return List.of(body.toArray());
    }

    @Override
    public void test(byte[] body) {
        FuzzTarget.mayRefuse(() -> {
            int covered = 0;
            for (entries.wrap(ByteBuffer.wrap(body), 0, body.length); entries.next(); ) {
                covered += BatchBody.entryBytes(entries.bodyBytes(), entries.propertiesBytes());
                checkProperties(body, entries.propertiesAt(), entries.propertiesBytes());
            }
            assertThat(covered).isEqualTo(body.length);
        });
    }

    private void checkProperties(byte[] body, int at, int count) {
        Map<String, String> expected = new HashMap<>();
        for (String pair : new String(body, at, count, UTF_8).split("\2", -1)) {
            int nameEnd = pair.indexOf('\1');
            if (nameEnd > 0 && nameEnd + 1 < pair.length()) {
                expected.put(pair.substring(0, nameEnd), pair.substring(nameEnd + 1));
            }
        }
        expected.keySet().removeAll(List.of("__CRC32#", "POP_CK", "DELAY"));
        properties.clear().addAll(body, at, count).remove("DELAY");
        assertThat(properties.toMap()).isEqualTo(expected);
        for (PropertyName name : PropertyName.values()) {
            assertThat(properties.value(name)).isEqualTo(expected.get(name.text()));
        }
        assertThat(properties.tagHash())
                .isEqualTo(expected.getOrDefault("TAGS", "").hashCode());
    }
}

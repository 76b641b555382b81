package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Tests parsing, encoding and hashing of message properties. */
class PropertyBufferTest {
    private static PropertyBuffer parse(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return new PropertyBuffer().addAll(bytes, 0, bytes.length);
    }

    private static String stored(PropertyBuffer properties) {
        return new String(properties.bytes(), 0, properties.length(), UTF_8);
    }

    @Test
    void addsTheLastSeparatorThatOldClientsLeaveOut() {
        assertThat(stored(parse("KEYS\1k\2TAGS\1t"))).isEqualTo("KEYS\1k\2TAGS\1t\2");
    }

    @Test
    void dropsEmptyPairsChecksumsAndPopHandles() {
        PropertyBuffer properties = parse("\2\1v\2a\1\2__CRC32#\1" + "0123456789\2loose\2POP_CK\1x\2TAGS\1paid\2");

        assertThat(stored(properties)).isEqualTo("TAGS\1paid\2");
        assertThat(properties.value(PropertyName.TAGS)).isEqualTo("paid");
    }

    @Test
    void theLastOfARepeatedNameCounts() {
        PropertyBuffer properties = parse("TAGS\1a\2KEYS\1k").addAll(parse("x\1y\2TAGS\1b"));

        assertThat(properties.value(PropertyName.TAGS)).isEqualTo("b");
        assertThat(properties.value(PropertyName.KEYS)).isEqualTo("k");
        assertThat(properties.toMap()).isEqualTo(Map.of("TAGS", "b", "KEYS", "k", "x", "y"));
    }

    @Property(tries = 300, seed = "4")
    void putsAndRemovesAsAMapDoes(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> names = List.of("TAGS", "KEYS", "TAG", "TAGS2", "a", "é", "éa", "b");
        Map<String, String> expected = new HashMap<>();
        PropertyBuffer properties = new PropertyBuffer();
        for (int step = 0; step < 60; step++) {
            String name = names.get(random.nextInt(names.size()));
            String value = "v".repeat(random.nextInt(12)) + step;
            expected.put(name, value);
            switch (random.nextInt(5)) {
                case 0 -> properties.put(name, value);
                case 1 -> {
                    properties.remove(name);
                    expected.remove(name);
                }
                case 2 -> properties.addAll(parse(name + "\1" + value));
                default -> properties.addAll(Map.of(name, value));
            }
            names.forEach(each -> assertThat(properties.value(each)).isEqualTo(expected.get(each)));
            assertThat(properties.value(PropertyName.TAGS)).isEqualTo(expected.get("TAGS"));
            assertThat(properties.value(PropertyName.KEYS)).isEqualTo(expected.get("KEYS"));
        }
        assertThat(properties.toMap()).isEqualTo(expected);
    }

    @Property(tries = 2000, seed = "5")
    void aUsedBufferParsesAsANewOneDoes(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> texts = List.of(
                "KEYS\1order-17\2WAIT\1true\2TAGS\1paid",
                "TAGS\1first\2KEYS\1order-17\2TAGS\1last\2__CRC32#\1abcdefghij\2",
                "POP_CK\1handle\2TAGS\1paid\2empty\1\2KEYS\1order-17\2",
                "KEYS\1order-17\2no value\2\1no name");
        byte[] usual = texts.get(random.nextInt(texts.size())).getBytes(UTF_8);
        PropertyBuffer used = new PropertyBuffer();
        for (int step = 0; step < 40; step++) {
            byte[] text = usual.clone();
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                text[random.nextInt(text.length)] = (byte) "\1\2aS".charAt(random.nextInt(4));
            }
            PropertyBuffer expected = new PropertyBuffer().addAll(text, 0, text.length);

            used.clear().addAll(text, 0, text.length);

            assertThat(used.text()).isEqualTo(expected.text());
            assertThat(used.value(PropertyName.KEYS)).isEqualTo(expected.value(PropertyName.KEYS));
            assertThat(used.value(PropertyName.TAGS)).isEqualTo(expected.value(PropertyName.TAGS));
            used.remove("KEYS").put("TAGS", "changed after parsing");
        }
    }

    @Test
    void refusesToEncodeASeparator() {
        assertThatThrownBy(() -> PropertyBuffer.encode(Map.of("a", "b\2TAGS\1c")))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Property(tries = 500, seed = "2")
    void hashesATagAsJavaDoes(@ForAll String text, @ForAll boolean ascii) {
        String tag = "t" + text.replaceAll(ascii ? "[^ -~]" : "[\\x01\\x02\\p{Cs}]", "x");

        assertThat(parse("TAGS\1" + tag).tagHash()).isEqualTo(tag.hashCode());
    }

    @Property(tries = 500, seed = "3")
    void findsAByteWhereALoopWould(@ForAll byte[] bytes, @ForAll byte wanted, @ForAll long seed) {
        Random random = new Random(seed);
        int to = random.nextInt(bytes.length + 1);
        int from = random.nextInt(to + 1);

        int expected = IntStream.range(from, to)
                .filter(i -> bytes[i] == wanted)
                .findFirst()
                .orElse(to);
        assertThat(ByteSearch.indexOf(bytes, from, to, wanted)).isEqualTo(expected);
    }
}

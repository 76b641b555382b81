package io.keelmq.tools.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SafeTextTest {
    @Test
    void controlsAreSpelledOutAndTextIsKept() {
        assertThat(SafeText.line("订单 é 😀 \033[2J\r\n\t" + (char) 0x9B + (char) 0x202E))
                .isEqualTo("订单 é 😀 \\x1b[2J\\r\\n\\t\\u009b\\u202e");
    }

    @Test
    void bytesThatAreNotUtf8AreShownInHex() {
        assertThat(SafeText.line(new byte[] {'a', (byte) 0xFF, (byte) 0xC3, (byte) 0xA9, (byte) 0xE8, (byte) 0xAE}))
                .isEqualTo("a\\xffé\\xe8\\xae");
    }

    @Property(tries = 300, seed = "1")
    void noBytesYieldAControlCharacter(@ForAll byte[] bytes) {
        assertThat(SafeText.line(bytes).chars()).noneMatch(Character::isISOControl);
    }

    @Test
    void jsonKeepsItsMeaning() {
        String text = "a\033\177\n" + (char) 0x9B + (char) 0x2028;
        String json = SafeText.json(JSONObject.of("body", text).toString());

        assertThat(json).matches("[ -~]+");
        assertThat(JSON.parseObject(json).getString("body")).isEqualTo(text);
    }
}

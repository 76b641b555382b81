package io.keelmq.common.internal.compression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.message.internal.SysFlag;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageBodyTest {
    private static final int LIMIT = MessageBody.DEFAULT_MAX_INFLATED_BYTES;
    private static final int ZLIB = SysFlag.COMPRESSED | SysFlag.COMPRESSION_ZLIB;

    @ParameterizedTest
    @ValueSource(ints = {ZLIB, SysFlag.COMPRESSED})
    void zlibIsInflatedUpToTheLimit(int sysFlag) throws IOException {
        byte[] plain = new byte[LIMIT];
        plain[plain.length - 1] = 7;

        assertThat(Arrays.mismatch(new MessageBody(deflate(plain), sysFlag, LIMIT).decompressed(), plain))
                .isEqualTo(-1);
    }

    @Test
    void aBodyThatInflatesFurtherIsRefused() throws IOException {
        MessageBody body = new MessageBody(deflate(new byte[LIMIT + 1]), ZLIB, LIMIT);

        assertThatThrownBy(body::decompressed)
                .hasMessage("the body inflates to more than 16777216 bytes (maxInflatedBytes)");
    }

    @Test
    void aTruncatedStreamIsNotTakenForAShortBody() throws IOException {
        byte[] whole = deflate("some text".getBytes(UTF_8));

        assertThatThrownBy(new MessageBody(Arrays.copyOf(whole, whole.length - 5), ZLIB, LIMIT)::decompressed)
                .hasMessageStartingWith("the body is marked as zlib but is not");
    }

    @ParameterizedTest
    @CsvSource({"257,LZ4", "513,zstd"})
    void otherCompressionsAreNamed(int sysFlag, String name) {
        assertThatThrownBy(new MessageBody(new byte[1], sysFlag, LIMIT)::decompressed)
                .hasMessageContaining(name);
    }

    private static byte[] deflate(byte[] plain) throws IOException {
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        try (var deflater = new DeflaterOutputStream(stored)) {
            deflater.write(plain);
        }
        return stored.toByteArray();
    }
}

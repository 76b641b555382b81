package io.keelmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.ProtocolException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Describes how to fuzz one parser: the seed inputs, and the check for each input. */
interface FuzzTarget {
    /** Valid inputs to start from. */
    List<byte[]> seeds() throws IOException;

    /** Returns normally if the parser read the input correctly, or rejected it in the way that its callers expect. */
    void test(byte[] input) throws Exception;

    static List<byte[]> utf8(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
    }

    static void mayRefuse(Runnable parse) {
        try {
            parse.run();
        } catch (ProtocolException refused) {
            assertThat(refused.remark()).isNotBlank();
        }
    }
}

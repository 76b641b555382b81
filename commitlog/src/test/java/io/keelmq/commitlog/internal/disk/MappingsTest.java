package io.keelmq.commitlog.internal.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that a memory-mapped file can be checksummed and unmapped on this JVM. */
class MappingsTest {
    /** Java 22 to 24 refuse this for the buffer of a shared arena. */
    @Test
    void aMappedFileCanBeChecksummed(@TempDir Path folder) throws IOException {
        byte[] content = "some bytes of a record".getBytes(UTF_8);
        try (FileChannel channel = FileChannel.open(Files.write(folder.resolve("file"), content))) {
            DiskFile.Mapping mapping = Mappings.readOnly(channel, content.length);
            for (Checksum sum : List.of(new CRC32(), new CRC32C())) {
                sum.update(content);
                long expected = sum.getValue();
                sum.reset();
                sum.update(mapping.bytes().duplicate());
                assertThat(sum.getValue()).isEqualTo(expected);
            }
            mapping.unmap();
        }
    }
}

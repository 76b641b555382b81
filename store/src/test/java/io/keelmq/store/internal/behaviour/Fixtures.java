package io.keelmq.store.internal.behaviour;

import io.keelmq.store.internal.offline.SizeOverrides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Stores that released versions of RocketMQ wrote and stopped cleanly, less the files {@code timerwheel} and
 * {@code keel/headroom} and RocksDB's logs and options. They have log files of 8,192 bytes, queue files of 400, and index
 * files of 16 slots and 100 entries. Each message's body is {@code <topic>-<queue id>-<offset>}, and is one of its keys.
 */
final class Fixtures {
    static final SizeOverrides SIZES = new SizeOverrides(null, null, 16, 100);

    private Fixtures() {}

    static void unpack(String name, Path root) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(Fixtures.class.getResourceAsStream("/stores/" + name + ".zip"))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                Path file = root.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }
}

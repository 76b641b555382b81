package io.keelmq.store.internal.behaviour;

import io.keelmq.store.internal.offline.SizeOverrides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Unpacks stores that released brokers wrote, without {@code timerwheel}, {@code keel/headroom} and RocksDB's logs and
 * options. RocketMQ's have log files of 8,192 bytes, queue files of 400 bytes, and index files of 16 slots and 100
 * entries. Each message's body is {@code <topic>-<queue id>-<offset>}, which is also one of its keys.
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

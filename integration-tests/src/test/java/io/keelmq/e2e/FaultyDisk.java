package io.keelmq.e2e;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Set;

/**
 * Makes the disk of one broker process fail, through a library that the process preloads. The two share a mapped file,
 * which holds the faults that are on and counts the calls that have failed.
 */
@SuppressWarnings("EnumOrdinal") // the enums have the order of their counterparts in faulty-disk.c
final class FaultyDisk {
    enum Area {
        RAFT_LOG,
        COMMIT_LOG,
        OTHER_FILES
    }

    enum Failure {
        /** Every fsync fails with EIO. */
        FSYNC,
        /** The disk reports no free space, and a write that needs a new block fails with ENOSPC. */
        FULL
    }

    private static final int FLAGS = Failure.values().length;
    private static final int AREAS = Area.values().length;

    private final Map<String, String> variables;
    private final ByteBuffer control;

    /** The store's path must have no symbolic link in it. */
    FaultyDisk(Path library, Path store) throws IOException {
        Path file = Files.write(Path.of(store + ".faults"), new byte[Integer.BYTES * (FLAGS + FLAGS * AREAS)]);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            control = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size())
                    .order(ByteOrder.nativeOrder());
        }
        variables = Map.of(
                "LD_PRELOAD",
                library.toString(),
                "FAULTY_DISK_STORE",
                store.toString(),
                "FAULTY_DISK_CONTROL",
                file.toString());
    }

    /** Compiles the library into this folder, with the C compiler {@code cc}. */
    static Path compileLibrary(Path folder) throws IOException, InterruptedException {
        Path library = folder.resolve("faulty-disk.so");
        Path source = Installation.CHECKOUT.resolve("integration-tests/src/test/c/faulty-disk.c");
        var command = new ProcessBuilder(
                "cc", "-shared", "-fPIC", "-Wall", "-o", library.toString(), source.toString(), "-ldl");
        try (ChildProcess compiler = new ChildProcess(command, folder.resolve("cc.out"))) {
            compiler.awaitExit(0);
        }
        return library;
    }

    /** The environment that puts a process on this disk. */
    Map<String, String> variables() {
        return variables;
    }

    synchronized void fail(Failure failure, Set<Area> areas) {
        control.putInt(
                Integer.BYTES * failure.ordinal(),
                areas.stream().mapToInt(area -> 1 << area.ordinal()).sum());
    }

    void repair() {
        for (Failure failure : Failure.values()) {
            fail(failure, Set.of());
        }
    }

    /** Counts the system calls that this failure has hit, over all restarts of the process. */
    synchronized int failedCalls(Failure failure, Area area) {
        return control.getInt(Integer.BYTES * (FLAGS + failure.ordinal() * AREAS + area.ordinal()));
    }
}

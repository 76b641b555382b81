package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Memory-maps files so that they can be unmapped on demand: with an arena from Java 25 on, and with the buffer's
 * cleaner before.
 */
final class Mappings {
    /** Java 22 to 24 have arenas too, but their checksums and zlib reject the buffers of shared ones (JDK-8357145). */
    private static final boolean USES_ARENAS = Runtime.version().feature() >= 25;

    private record Mapped(ByteBuffer bytes, AutoCloseable release) implements DiskFile.Mapping {
        @Override
        public void unmap() {
            try {
                release.close();
            } catch (Exception e) {
                throw new IllegalStateException("cannot unmap a file", e);
            }
        }
    }

    private Mappings() {}

    static DiskFile.Mapping readOnly(FileChannel channel, int sizeBytes) throws IOException {
        try {
            return USES_ARENAS ? withArena(channel, sizeBytes) : withCleaner(channel, sizeBytes);
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw new LinkageError("this JVM offers no way to unmap a file", e);
        }
    }

    private static Mapped withArena(FileChannel channel, int sizeBytes) throws ReflectiveOperationException {
        Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
        AutoCloseable arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
        Object segment = FileChannel.class
                .getMethod("map", FileChannel.MapMode.class, long.class, long.class, arenaType)
                .invoke(channel, FileChannel.MapMode.READ_ONLY, 0L, (long) sizeBytes, arena);
        Object bytes = Class.forName("java.lang.foreign.MemorySegment")
                .getMethod("asByteBuffer")
                .invoke(segment);
        return new Mapped((ByteBuffer) bytes, arena);
    }

    private static Mapped withCleaner(FileChannel channel, int sizeBytes)
            throws ReflectiveOperationException, IOException {
        Class<?> unsafeType = Class.forName("sun.misc.Unsafe");
        var instance = unsafeType.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        var invokeCleaner = unsafeType.getMethod("invokeCleaner", ByteBuffer.class);
        ByteBuffer bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, sizeBytes);
        return new Mapped(bytes, () -> invokeCleaner.invoke(unsafe, bytes));
    }
}

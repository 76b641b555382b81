package io.keelmq.store.internal.behaviour;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Wraps the real disk so that a test can fake its free space, fill it, or make flushes fail. It skips the real fsync.
 */
final class FaultyDisk {
    volatile Disk.Space space = new Disk.Space(1L << 40, 1L << 39);
    volatile boolean full;
    volatile boolean flushesFail;

    /** Makes names match in any letter case and keep their first spelling, as on macOS and Windows. */
    volatile boolean ignoresCase;

    /** Runs once, at the start of the next flush. */
    volatile Runnable beforeNextFlush = () -> {};

    /** Runs once, at the start of the next write. */
    volatile Runnable beforeNextWrite = () -> {};

    final Disk disk = around(Disk.class, SystemDisk.INSTANCE);

    private static Path existingSpelling(Path path) throws IOException {
        if (Files.exists(path)) {
            return path;
        }
        Path parent = existingSpelling(path.getParent());
        String name = path.getFileName().toString();
        return parent.resolve(SystemDisk.INSTANCE.list(parent).stream()
                .filter(name::equalsIgnoreCase)
                .findAny()
                .orElse(name));
    }

    private <T> T around(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("space")) {
                        return space;
                    }
                    if (method.getName().equals("flush") && flushesFail) {
                        throw new FlushFailedException(Path.of("file"), new IOException("Input/output error"));
                    }
                    if (method.getName().startsWith("flush")) {
                        Runnable action = beforeNextFlush;
                        beforeNextFlush = () -> {};
                        action.run();
                        return null; // these tests never simulate a power loss; the simulation does
                    }
                    if (method.getName().equals("write")) {
                        Runnable action = beforeNextWrite;
                        beforeNextWrite = () -> {};
                        action.run();
                    }
                    if (method.getName().equals("write") && full) {
                        ByteBuffer bytes = (ByteBuffer) arguments[0];
                        ((DiskFile) real)
                                .write(bytes.slice(bytes.position(), bytes.remaining() * 3 / 4), (Long) arguments[1]);
                        throw new IOException("No space left on device");
                    }
                    for (int i = 0; ignoresCase && arguments != null && i < arguments.length; i++) {
                        arguments[i] = arguments[i] instanceof Path path ? existingSpelling(path) : arguments[i];
                    }
                    try {
                        Object result = method.invoke(real, arguments);
                        return result instanceof DiskFile file ? around(DiskFile.class, file) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}

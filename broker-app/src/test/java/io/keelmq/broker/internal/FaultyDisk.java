package io.keelmq.broker.internal;

import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiPredicate;

/** Wraps the real disk so that a test can make it report another size, fail a flush, or block a thread. */
final class FaultyDisk {
    volatile Disk.Space space = new Disk.Space(1L << 40, 1L << 39);
    volatile boolean flushesFail;
    final Disk disk = around(Disk.class, SystemDisk.INSTANCE, "");

    private final CountDownLatch arrived = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);
    private volatile BiPredicate<String, String> held = (method, path) -> false;

    /** Calls that match, by method and path, wait until {@link #release}. */
    void hold(BiPredicate<String, String> calls) {
        held = calls;
    }

    void awaitHeldCall() {
        await().until(() -> arrived.getCount() == 0);
    }

    void release() {
        released.countDown();
    }

    private <T> T around(Class<T> type, T real, String file) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    String path = arguments != null && arguments[0] instanceof Path named ? named.toString() : file;
                    if (held.test(method.getName(), path)) {
                        arrived.countDown();
                        released.await();
                    }
                    if (method.getName().equals("space")) {
                        return space;
                    }
                    if (method.getName().equals("flush") && flushesFail) {
                        throw new FlushFailedException(Path.of(path), new IOException("Input/output error"));
                    }
                    try {
                        Object result = method.invoke(real, arguments);
                        return result instanceof DiskFile opened ? around(DiskFile.class, opened, path) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}

package io.keelmq.core.internal.security;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.users.UsersFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns the audit log, and the thread that writes it and reloads the users file and the certificate when they change. The
 * thread does not start on a broker that has neither.
 */
public final class SecurityFiles implements AutoCloseable {
    private static final long POLL_MILLIS = 500;

    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, work -> {
        Thread named = new Thread(work, "keel-security");
        named.setDaemon(true);
        return named;
    });
    private final List<FileReloader> reloaders = new CopyOnWriteArrayList<>();
    private volatile @Nullable AuditLog audit;

    /** Loads the users, if there is a config for them. An exception's message is meant for the operator. */
    public Authenticator openUsers(@Nullable AuthenticationConfig config, Time time) throws IOException {
        if (config == null) {
            return new Authenticator(null);
        }
        AuditLog log = new AuditLog(new AuditFile(config.auditLog()), thread, time);
        audit = log;
        Accounts accounts = new Accounts(log, config.sendRate(), time);
        watch(
                "users",
                () -> List.of(ByteBuffer.wrap(PrivateFile.read(config.file()))),
                contents -> accounts.replace(
                        UsersFile.parse(config.file(), contents.get(0).array()).users()));
        return new Authenticator(accounts);
    }

    /** Loads the files now, and again after each change. {@code what} names them in the log. */
    @SuppressWarnings("FutureReturnValueIgnored") // the task ends with the thread
    public void watch(String what, FileReloader.Source source, FileReloader.Target target) throws IOException {
        FileReloader reloader = new FileReloader(what, source, target);
        reloaders.add(reloader);
        thread.scheduleWithFixedDelay(reloader::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Describes each file that cannot be loaded or written at present. */
    public List<String> problems() {
        AuditLog log = audit;
        return Stream.concat(
                        reloaders.stream().map(FileReloader::problem), Stream.of(log == null ? null : log.problem()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Writes the rest of the audit log, and stops the thread. */
    @Override
    public void close() {
        thread.shutdown();
        try {
            var unused = thread.awaitTermination(10, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        AuditLog log = audit;
        if (log != null) {
            log.close();
        }
    }
}

package io.keelmq.broker.internal.security;

import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Gate;
import io.keelmq.broker.internal.network.Tls;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.file.SmallFile;
import io.keelmq.common.internal.tls.Identity;
import io.keelmq.common.internal.users.UsersFile;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broker's users, audit log and certificate, and the one thread that keeps up with their files. It has none if all is off. */
public final class Security implements AutoCloseable {
    private static final long POLL_MILLIS = 500;

    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, work -> {
        Thread named = new Thread(work, "keel-security");
        named.setDaemon(true);
        return named;
    });
    private final List<Reloader> reloaders = new ArrayList<>();
    private final @Nullable AuditLog audit;
    private final @Nullable Accounts accounts;
    private final Tls tls;
    private volatile @Nullable Served served;

    private record Served(SslContext context, Instant validUntil) {}

    /** A failure's message is fit for the operator. */
    @SuppressWarnings("FutureReturnValueIgnored") // it ends with the thread
    public Security(SecurityConfig config, Time time) throws IOException {
        SecurityConfig.Users users = config.users();
        SecurityConfig.Certificate certificate = config.certificate();
        tls = certificate == null
                ? Tls.OFF
                : new Tls(
                        certificate.mode(), () -> Objects.requireNonNull(served).context());
        audit = users == null ? null : new AuditLog(new AuditFile(users.auditLog()), thread, time);
        accounts = users == null || audit == null ? null : new Accounts(audit, users.sendRate(), time);
        try {
            if (users != null && accounts != null) {
                reloaders.add(reloaderOf(users.file(), accounts));
            }
            if (certificate != null) {
                reloaders.add(reloaderOf(certificate));
            }
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
        reloaders.forEach(reloader ->
                thread.scheduleWithFixedDelay(reloader::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS));
    }

    private static Reloader reloaderOf(Path file, Accounts accounts) throws IOException {
        return new Reloader(
                "users",
                () -> List.of(ByteBuffer.wrap(PrivateFile.read(file))),
                contents -> accounts.replace(
                        UsersFile.parse(file, contents.get(0).array()).users()));
    }

    private Reloader reloaderOf(SecurityConfig.Certificate certificate) throws IOException {
        return new Reloader(
                "certificate",
                () -> {
                    List<ByteBuffer> contents = new ArrayList<>();
                    for (Path file : List.of(
                            certificate.file(),
                            certificate.keyFile(),
                            Objects.requireNonNullElse(certificate.authorities(), certificate.file()))) {
                        contents.add(ByteBuffer.wrap(SmallFile.read(file)));
                    }
                    return contents;
                },
                contents -> {
                    Identity identity = certificate.readIdentity();
                    served = new Served(
                            certificate.contextFor(identity),
                            identity.certificate().getNotAfter().toInstant());
                });
    }

    public Tls tls() {
        return tls;
    }

    /** For one event loop. */
    public Gate newGate() {
        return accounts == null ? Gate.OPEN : new SignatureGate(accounts);
    }

    /** For a request that brings the secret itself, or with a null name nothing. Throws {@link ProtocolException}. */
    public Caller signIn(@Nullable String name, String secret, Origin origin) {
        return accounts == null ? Caller.ANYONE : accounts.signIn(name, secret, origin);
    }

    public boolean hasUsers() {
        return accounts != null;
    }

    public Optional<Instant> certificateValidUntil() {
        return Optional.ofNullable(served).map(Served::validUntil);
    }

    /** What is wrong with the files. */
    public List<String> problems() {
        return Stream.concat(
                        reloaders.stream().map(Reloader::problem), Stream.of(audit == null ? null : audit.problem()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Writes what is left of the audit log. */
    @Override
    public void close() {
        thread.shutdown();
        try {
            var unused = thread.awaitTermination(10, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (audit != null) {
            audit.close();
        }
    }
}

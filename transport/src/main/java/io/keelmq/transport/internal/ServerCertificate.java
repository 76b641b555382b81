package io.keelmq.transport.internal;

import static java.util.Objects.requireNonNull;

import io.keelmq.common.internal.file.SmallFile;
import io.keelmq.common.internal.tls.TlsIdentity;
import io.keelmq.core.internal.security.SecurityFiles;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the broker's TLS certificate loaded, and switches to a new one when its files change. Thread-safe. */
public final class ServerCertificate {
    private record Loaded(SslContext context, Instant validUntil) {}

    private final TlsDetector tls;
    private volatile @Nullable Loaded loaded;

    /** Without a config, TLS is off. An exception's message is meant for the operator. */
    public ServerCertificate(@Nullable CertificateConfig config, SecurityFiles files) throws IOException {
        tls = config == null
                ? TlsDetector.OFF
                : new TlsDetector(config.mode(), () -> requireNonNull(loaded).context());
        if (config != null) {
            files.watch("certificate", () -> read(config), contents -> load(config));
        }
    }

    private static List<ByteBuffer> read(CertificateConfig config) throws IOException {
        List<ByteBuffer> contents = new ArrayList<>();
        for (Path file : List.of(
                config.file(), config.keyFile(), Objects.requireNonNullElse(config.authorities(), config.file()))) {
            contents.add(ByteBuffer.wrap(SmallFile.read(file)));
        }
        return contents;
    }

    private void load(CertificateConfig config) throws IOException {
        TlsIdentity identity = config.readIdentity();
        loaded = new Loaded(
                config.contextFor(identity),
                identity.certificate().getNotAfter().toInstant());
    }

    public TlsDetector tls() {
        return tls;
    }

    /** Empty without TLS. */
    public Optional<Instant> validUntil() {
        return Optional.ofNullable(loaded).map(Loaded::validUntil);
    }
}

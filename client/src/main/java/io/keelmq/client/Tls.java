package io.keelmq.client;

import io.keelmq.client.internal.connection.TlsFiles;
import java.nio.file.Path;
import java.util.Objects;

/**
 * How a client speaks TLS, to the name service and to brokers alike. Files are PEM. They are read again for each new
 * connection, so they can be renewed while the client runs. Immutable.
 */
public final class Tls {
    private final TlsFiles files;

    private Tls(TlsFiles files) {
        this.files = files;
    }

    /** Accepts a certificate that is for the host that the client connects to, from an authority that the JVM trusts. */
    public static Tls verified() {
        return new Tls(new TlsFiles(true, null, null, null));
    }

    /** As {@link #verified}, but trusts only the certificates in this file: authorities', or the broker's own. */
    public static Tls trusting(Path certificates) {
        return new Tls(new TlsFiles(true, Objects.requireNonNull(certificates), null, null));
    }

    /** Accepts any certificate, so whoever sits between client and broker can read and change everything. */
    public static Tls unverified() {
        return new Tls(new TlsFiles(false, null, null, null));
    }

    /** Also shows this certificate to a broker that asks for one. The key is not encrypted, and may be in the same file. */
    public Tls withCertificate(Path certificate, Path key) {
        return new Tls(new TlsFiles(
                files.verifies(),
                files.authorities(),
                Objects.requireNonNull(certificate),
                Objects.requireNonNull(key)));
    }

    TlsFiles files() {
        return files;
    }
}

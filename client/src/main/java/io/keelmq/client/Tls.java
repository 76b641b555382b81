package io.keelmq.client;

import io.keelmq.client.internal.connection.TlsFiles;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Configures TLS for a client's connections to name services and brokers. The PEM files are read again for each new
 * connection, so they can be renewed while the client runs. Immutable.
 */
public final class Tls {
    private final TlsFiles files;

    private Tls(TlsFiles files) {
        this.files = files;
    }

    /** Verifies the server's host name, and trusts the certificate authorities that the JVM trusts. */
    public static Tls verified() {
        return new Tls(new TlsFiles(true, null, null, null));
    }

    /**
     * Verifies like {@link #verified}, but trusts only the certificates in this file: those of authorities, or the
     * broker's own.
     */
    public static Tls trusting(Path certificates) {
        return new Tls(new TlsFiles(true, Objects.requireNonNull(certificates), null, null));
    }

    /** Accepts any certificate, so a man in the middle can read and change all traffic. */
    public static Tls unverified() {
        return new Tls(new TlsFiles(false, null, null, null));
    }

    /**
     * Adds a client certificate, for a broker that asks for one. The key must be unencrypted, and may be in the same
     * file.
     */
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

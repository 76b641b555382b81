package io.keelmq.client.internal.connection;

import io.keelmq.common.internal.tls.TlsContexts;
import io.keelmq.common.internal.tls.TlsIdentity;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Names the PEM files from which a client builds its TLS context. Without {@code authorities}, the JVM's trust store is
 * used.
 */
public record TlsFiles(
        boolean verifies,
        @Nullable Path authorities,
        @Nullable Path certificate,
        @Nullable Path key) {
    SslContext read() throws IOException {
        TlsIdentity identity = certificate == null || key == null ? null : TlsIdentity.read(certificate, key);
        return verifies ? TlsContexts.forClient(authorities, identity) : TlsContexts.forTrustingClient(identity);
    }
}

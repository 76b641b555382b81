package io.keelmq.client.internal.connection;

import io.keelmq.common.internal.tls.Contexts;
import io.keelmq.common.internal.tls.Identity;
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
        Identity identity = certificate == null || key == null ? null : Identity.read(certificate, key);
        return verifies ? Contexts.forClient(authorities, identity) : Contexts.forTrustingClient(identity);
    }
}

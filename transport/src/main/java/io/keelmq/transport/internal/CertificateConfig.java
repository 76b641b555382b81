package io.keelmq.transport.internal;

import io.keelmq.common.internal.tls.Contexts;
import io.keelmq.common.internal.tls.Identity;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Holds the TLS settings of the broker's ports.
 *
 * @param authorities those that clients' certificates must come from, or null
 */
public record CertificateConfig(
        Tls.Mode mode,
        Path file,
        Path keyFile,
        ClientAuth clients,
        @Nullable Path authorities) {
    public Identity readIdentity() throws IOException {
        return Identity.read(file, keyFile);
    }

    public SslContext contextFor(Identity identity) throws IOException {
        return Contexts.forServer(identity, clients, authorities);
    }
}

package io.keelmq.transport.internal;

import io.keelmq.common.internal.tls.TlsContexts;
import io.keelmq.common.internal.tls.TlsIdentity;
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
        TlsDetector.Mode mode,
        Path file,
        Path keyFile,
        ClientAuth clients,
        @Nullable Path authorities) {
    public TlsIdentity readIdentity() throws IOException {
        return TlsIdentity.read(file, keyFile);
    }

    public SslContext contextFor(TlsIdentity identity) throws IOException {
        return TlsContexts.forServer(identity, clients, authorities);
    }
}

package io.keelmq.client.internal.connection;

import io.keelmq.common.internal.tls.Contexts;
import io.keelmq.common.internal.tls.Identity;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What a client's TLS is made from. With no {@code authorities}, it trusts those that the JVM does. */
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

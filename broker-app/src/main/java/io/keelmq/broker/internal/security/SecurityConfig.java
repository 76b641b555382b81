package io.keelmq.broker.internal.security;

import io.keelmq.broker.internal.network.Tls;
import io.keelmq.common.internal.tls.Contexts;
import io.keelmq.common.internal.tls.Identity;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** {@code users} is null without authentication, and {@code certificate} without TLS. */
public record SecurityConfig(
        @Nullable Users users, @Nullable Certificate certificate) {
    public static final SecurityConfig OFF = new SecurityConfig(null, null);

    /** {@code sendRate} is for users that have none of their own; 0 for no limit. */
    public record Users(Path file, Path auditLog, int sendRate) {}

    /** {@code authorities} are those of clients' certificates. */
    public record Certificate(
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
}

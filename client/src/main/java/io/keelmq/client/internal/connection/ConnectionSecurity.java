package io.keelmq.client.internal.connection;

import io.keelmq.common.internal.net.Address;
import io.keelmq.common.internal.tls.TlsContexts;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Signs a client's requests and adds TLS to its connections. Network thread only, after construction. */
final class ConnectionSecurity {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionSecurity.class);

    private final @Nullable RequestSigner signer;
    private final @Nullable TlsFiles tls;
    private @Nullable SslContext context;

    /** Throws {@link UncheckedIOException} if the TLS files are unusable. */
    ConnectionSecurity(SecuritySettings settings) {
        SecuritySettings.Credentials user = settings.user();
        signer = user == null ? null : new RequestSigner(user.name(), user.secret());
        tls = settings.tls();
        try {
            context = tls == null ? null : tls.read();
        } catch (IOException e) {
            throw new UncheckedIOException("could not set up TLS: " + e.getMessage(), e);
        }
    }

    Frame sign(Frame request) {
        return signer == null ? request : signer.sign(request);
    }

    /** Returns null if TLS is off. Reads the TLS files again, so that renewed certificates take effect. */
    @Nullable
    SslHandler newSslHandler(ByteBufAllocator allocator, Address server) {
        if (tls == null || context == null) {
            return null;
        }
        try {
            context = tls.read();
        } catch (IOException e) {
            LOG.warn("Could not reload the TLS files, so the previous ones stay in use: {}", e.getMessage());
        }
        return TlsContexts.connecting(context, allocator, server.host(), server.port(), tls.verifies());
    }
}

package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.common.internal.tls.TlsContexts;
import io.keelmq.common.internal.tls.TlsIdentity;
import io.keelmq.common.internal.users.UsersFile;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.netty.handler.ssl.JdkSslContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Lists the other name servers that a broker registers with, and how it connects to them.
 *
 * @param user signs the requests; null for unsigned ones
 * @param tls null for plain connections
 */
public record NameServerConfig(
        List<Endpoint> addresses,
        @Nullable SignedAs user,
        @Nullable Trust tls) {
    public static final NameServerConfig NONE = new NameServerConfig(List.of(), null, null);

    /** The secret is looked up for each connection, so that it can change. */
    public record SignedAs(String name, Path usersFile) {
        public RequestSigner signer() throws IOException {
            return new RequestSigner(
                    name,
                    UsersFile.read(usersFile)
                            .find(name)
                            .orElseThrow(() -> new IOException(usersFile + " has no user " + name))
                            .secret());
        }
    }

    /**
     * Without {@code authorities}, it trusts those that the JVM trusts. The broker presents its own certificate when
     * asked.
     */
    public record Trust(@Nullable Path authorities, Path certificate, Path key) {
        public SSLContext context() throws IOException {
            return ((JdkSslContext) TlsContexts.forClient(authorities, TlsIdentity.read(certificate, key))).context();
        }
    }
}

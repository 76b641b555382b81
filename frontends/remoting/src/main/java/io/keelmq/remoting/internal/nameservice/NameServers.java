package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.common.internal.tls.Contexts;
import io.keelmq.common.internal.tls.Identity;
import io.keelmq.common.internal.users.UsersFile;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.netty.handler.ssl.JdkSslContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The other name servers that a broker registers with.
 *
 * @param user signs its requests; null for unsigned ones
 * @param tls null for plain connections
 */
public record NameServers(
        List<Endpoint> addresses,
        @Nullable SignedAs user,
        @Nullable Trust tls) {
    public static final NameServers NONE = new NameServers(List.of(), null, null);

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

    /** With no {@code authorities}, those that the JVM trusts. The broker shows its own certificate if it is asked to. */
    public record Trust(@Nullable Path authorities, Path certificate, Path key) {
        public SSLContext context() throws IOException {
            return ((JdkSslContext) Contexts.forClient(authorities, Identity.read(certificate, key))).context();
        }
    }
}

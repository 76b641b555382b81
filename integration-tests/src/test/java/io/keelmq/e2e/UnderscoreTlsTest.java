package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.common.internal.tls.TlsContexts;
import io.keelmq.common.internal.tls.TlsIdentity;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests TLS host name checks for names with underscores, through Netty (the SDK) and through a socket (broker
 * registration).
 */
class UnderscoreTlsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "shop_mq_1, shop_mq_1, true,",
        "mq_1.example.com, *.example.com, true,",
        "shop_mq_1, shop_mq_2, true, no subject alternative name",
        "shop_mq_1, shop_mq_1, false, PKIX",
        "mq1, mq2, true, mq1"
    })
    void theChainAndTheNameAreChecked(String host, String certified, boolean trusted, String refusal) throws Throwable {
        TestCertificateAuthority issuer = new TestCertificateAuthority(folder.resolve("issuer"));
        TestCertificateAuthority.Issued issued = issuer.issue(certified);
        SslContext server =
                TlsContexts.forServer(TlsIdentity.read(issued.certificate(), issued.key()), ClientAuth.NONE, null);
        SslContext client = TlsContexts.forClient(
                (trusted ? issuer : new TestCertificateAuthority(folder.resolve("other"))).file(), null);

        ThrowingCallable[] handshakes = {() -> withNetty(server, client, host), () -> withSocket(server, client, host)};
        for (ThrowingCallable handshake : handshakes) {
            if (refusal == null) {
                handshake.call();
            } else {
                assertThatThrownBy(handshake).hasMessageContaining(refusal);
            }
        }
    }

    private static void withNetty(SslContext server, SslContext client, String host) {
        SslHandler handler = TlsContexts.connecting(client, ByteBufAllocator.DEFAULT, host, 1, true);
        EmbeddedChannel accepting = new EmbeddedChannel(server.newHandler(ByteBufAllocator.DEFAULT));
        EmbeddedChannel connecting = new EmbeddedChannel(handler);
        while (!handler.handshakeFuture().isSuccess()) {
            accepting.writeInbound(connecting.outboundMessages().remove());
            while (!accepting.outboundMessages().isEmpty()) {
                connecting.writeInbound(accepting.outboundMessages().remove());
            }
        }
    }

    private static void withSocket(SslContext server, SslContext client, String host) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket listener = ((JdkSslContext) server)
                        .context()
                        .getServerSocketFactory()
                        .createServerSocket(0, 1, loopback);
                Socket plain = new Socket(loopback, listener.getLocalPort());
                SSLSocket accepted = (SSLSocket) listener.accept();
                SSLSocket socket = (SSLSocket)
                        ((JdkSslContext) client).context().getSocketFactory().createSocket(plain, host, 1, true)) {
            var unused = CompletableFuture.runAsync(accepted::getSession, task -> new Thread(task).start());
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.startHandshake();
        }
    }
}

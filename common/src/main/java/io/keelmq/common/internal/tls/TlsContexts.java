package io.keelmq.common.internal.tls;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Builds the TLS 1.3 and 1.2 contexts of servers and clients, on the JDK's implementation. */
public final class TlsContexts {
    private static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");

    /** Each cached session takes a few kilobytes of heap, and clients seldom reconnect. */
    private static final int CACHED_SESSIONS = 256;

    private TlsContexts() {}

    /** {@code authorities} are those of clients' certificates. */
    public static SslContext forServer(TlsIdentity identity, ClientAuth clients, @Nullable Path authorities)
            throws IOException {
        return build(
                SslContextBuilder.forServer(identity.key(), identity.chain()).clientAuth(clients), authorities);
    }

    /** Without {@code authorities}, it trusts those that the JVM trusts. */
    public static SslContext forClient(@Nullable Path authorities, @Nullable TlsIdentity identity) throws IOException {
        X509ExtendedTrustManager jdk = jdkTrustManager(authorities == null ? null : certificatesIn(authorities));
        return build(client(identity).trustManager(new HostTrustManager(() -> jdk)), null);
    }

    /** Trusts these certificates and those that they issue or, for null, the JVM's authorities. */
    public static X509ExtendedTrustManager jdkTrustManager(@Nullable List<X509Certificate> trusted) throws IOException {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(trusted == null ? null : keyStoreOf(trusted));
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException e) {
            throw new IOException("the trusted certificates are not usable: " + e.getMessage(), e);
        }
    }

    private static KeyStore keyStoreOf(List<X509Certificate> certificates)
            throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (X509Certificate certificate : certificates) {
            store.setCertificateEntry(Integer.toString(store.size()), certificate);
        }
        return store;
    }

    public static List<X509Certificate> certificatesIn(Path file) throws IOException {
        return new PemFile(file).certificates();
    }

    /** The context does not verify the server's certificate. */
    public static SslContext forTrustingClient(@Nullable TlsIdentity identity) throws IOException {
        return build(client(identity).trustManager(InsecureTrustManagerFactory.INSTANCE), null);
    }

    private static SslContextBuilder client(@Nullable TlsIdentity identity) {
        SslContextBuilder builder = SslContextBuilder.forClient();
        return identity == null ? builder : builder.keyManager(identity.key(), identity.chain());
    }

    private static SslContext build(SslContextBuilder builder, @Nullable Path authorities) throws IOException {
        if (authorities != null) {
            builder.trustManager(new PemFile(authorities).certificates());
        }
        return builder.sslProvider(SslProvider.JDK)
                .protocols(PROTOCOLS)
                .sessionCacheSize(CACHED_SESSIONS)
                .build();
    }

    /** Host name verification is always set explicitly, because Netty's default differs between 4.1 and 4.2. */
    public static SslHandler connecting(
            SslContext context, ByteBufAllocator allocator, String host, int port, boolean checksHost) {
        SSLEngine engine = context.newEngine(allocator, host, port);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm(checksHost ? "HTTPS" : "");
        engine.setSSLParameters(parameters);
        return new SslHandler(engine);
    }
}

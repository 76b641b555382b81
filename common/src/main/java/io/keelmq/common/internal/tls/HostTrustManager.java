package io.keelmq.common.internal.tls;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Checks a server's certificate. The JDK rejects a host name with an underscore, such as Docker Compose's, before it looks at the
 * certificate, so for such a host the JDK checks the chain, and this class the name. Any thread.
 */
public final class HostTrustManager extends X509ExtendedTrustManager {
    private static final int DNS_NAME = 2;

    private final Supplier<X509ExtendedTrustManager> jdk;

    /** {@code jdk} is asked for each handshake, so the trusted certificates can change. */
    public HostTrustManager(Supplier<X509ExtendedTrustManager> jdk) {
        this.jdk = jdk;
    }

    /** Throws unless a subject alternative name matches the host. */
    private static void requireName(X509Certificate certificate, String host) throws CertificateException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        if (names == null
                || names.stream()
                        .noneMatch(name -> name.get(0).equals(DNS_NAME) && covers((String) name.get(1), host))) {
            throw new CertificateException("the certificate has no subject alternative name that matches " + host);
        }
    }

    /** A wildcard stands for the first label alone. */
    private static boolean covers(String name, String host) {
        int dot = host.indexOf('.');
        return name.equalsIgnoreCase(host) || (dot > 0 && name.equalsIgnoreCase("*" + host.substring(dot)));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        String host = engine.getPeerHost();
        if (host != null && host.contains("_")) {
            jdk.get().checkServerTrusted(chain, authType);
            requireName(chain[0], host);
        } else {
            jdk.get().checkServerTrusted(chain, authType, engine);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        String host = ((SSLSocket) socket).getHandshakeSession().getPeerHost();
        if (host != null && host.contains("_")) {
            jdk.get().checkServerTrusted(chain, authType);
            requireName(chain[0], host);
        } else {
            jdk.get().checkServerTrusted(chain, authType, socket);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        jdk.get().checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        jdk.get().checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        jdk.get().checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        jdk.get().checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return jdk.get().getAcceptedIssuers();
    }
}

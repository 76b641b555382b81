package io.keelmq.broker.internal.replication;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509TrustManager;

/**
 * Checks the other nodes' certificates. The JDK rejects a host name with an underscore before it looks at the certificate, so for
 * such a host the JDK checks the chain, and this class the name. Any thread.
 */
final class PeerTrustManager extends X509ExtendedTrustManager {
    private static final int DNS_NAME = 2;

    private final AdvancedTlsX509TrustManager chainAndName;
    private final AdvancedTlsX509TrustManager chainOnly;

    PeerTrustManager() throws CertificateException {
        chainAndName = AdvancedTlsX509TrustManager.newBuilder().build();
        chainOnly = AdvancedTlsX509TrustManager.newBuilder()
                .setVerification(AdvancedTlsX509TrustManager.Verification.CERTIFICATE_ONLY_VERIFICATION)
                .build();
    }

    void trust(X509Certificate[] certificates) throws IOException, GeneralSecurityException {
        chainAndName.updateTrustCredentials(certificates);
        chainOnly.updateTrustCredentials(certificates);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        String host = engine.getPeerHost();
        if (host == null || !host.contains("_")) {
            chainAndName.checkServerTrusted(chain, authType, engine);
            return;
        }
        chainOnly.checkServerTrusted(chain, authType, engine);
        Collection<List<?>> names = chain[0].getSubjectAlternativeNames();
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
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        chainAndName.checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        chainAndName.checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        chainAndName.checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        chainAndName.checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        chainAndName.checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return chainAndName.getAcceptedIssuers();
    }
}

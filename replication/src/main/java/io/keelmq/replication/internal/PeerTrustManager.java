package io.keelmq.replication.internal;

import io.keelmq.common.internal.tls.HostTrustManager;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509TrustManager;

/**
 * Checks the other nodes' certificates. A host name with an underscore is treated as in {@link HostTrustManager}.
 * Any thread.
 */
final class PeerTrustManager extends X509ExtendedTrustManager {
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
        HostTrustManager.requireName(chain[0], host);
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
